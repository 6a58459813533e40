package english

// unit is a multiple of the first unit of its dimension.
type unit struct{ name, dimension, size, spellings string }

var units = []unit{
	{"g", "weight", "1", "g gram grams"},
	{"mg", "weight", "0.001", "mg milligram milligrams"},
	{"kg", "weight", "1000", "kg kgs kilo kilos kilogram kilograms"},
	{"lb", "weight", "453.59237", "lb lbs pound pounds"},
	{"t", "weight", "1000000", "tonne tonnes ton tons"},
	{"m", "length", "1", "m meter meters metre metres"},
	{"mm", "length", "0.001", "mm millimeter millimeters millimetre millimetres"},
	{"cm", "length", "0.01", "cm centimeter centimeters centimetre centimetres"},
	{"km", "length", "1000", "km kms kilometer kilometers kilometre kilometres"},
	{"in", "length", "0.0254", "inch inches"},
	{"ft", "length", "0.3048", "ft foot feet"},
	{"mi", "length", "1609.344", "mi mile miles"},
	{"s", "duration", "1", "s sec secs second seconds"},
	{"ms", "duration", "0.001", "ms millisecond milliseconds"},
	{"min", "duration", "60", "min mins minute minutes"},
	{"h", "duration", "3600", "h hr hrs hour hours"},
	{"d", "duration", "86400", "day days"},
	{"wk", "duration", "604800", "week weeks"},
	{"yr", "age", "12", "yr yrs year years"},
	{"mo", "age", "1", "month months"},
	{"kmh", "speed", "1", "kmh kph"},
	{"mph", "speed", "1.609344", "mph"},
	{"c", "temperature", "", "c °c celsius"},
	{"f", "temperature", "", "f °f fahrenheit"},
	{"degrees", "temperature", "", "degree degrees"},
	{"$", "money", "", "$ usd dollar dollars bucks"},
	{"€", "money", "", "€ eur euro euros"},
	{"£", "money", "", "£ gbp"},
	{"¥", "money", "", "¥ jpy yen"},
	{"%", "share", "1", "% percent pct"},
}

func findUnit(word string) unit {
	for _, u := range units {
		if Among(word, u.spellings) {
			return u
		}
	}
	return unit{}
}

func namedUnit(name string) unit {
	for _, u := range units {
		if u.name == name {
			return u
		}
	}
	return unit{}
}

// UnitOf gives the short name of the unit that a word spells, or nothing.
func UnitOf(word string) string { return findUnit(word).name }

// Dimension says what a unit measures, as a key for [Measures].
func Dimension(unit string) string { return namedUnit(unit).dimension }

// Convert gives a value in another unit, if there is a fixed factor between the two.
func Convert(value, from, to string) (string, bool) {
	a, b := namedUnit(from), namedUnit(to)
	switch {
	case from == to, from == "degrees" && b.dimension == a.dimension:
		return value, true
	case a.dimension != b.dimension || a.size == "":
		return "", false
	}
	return Scale(value, a.size, b.size), true
}
