package ingest

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// Not all of ISO 4217, in which TOP, ALL and CUP are currencies too.
var currencies = setOf(`USD EUR GBP JPY CNY RMB CHF CAD AUD NZD INR BRL MXN SEK NOK DKK PLN CZK HUF RUB UAH TRY ZAR KRW SGD HKD TWD
	THB IDR MYR PHP VND AED SAR ILS EGP NGN KES ARS CLP COP RON BGN ISK PKR BDT kr kr. Kr zł Kč Ft Rs Rs. Rp Fr. lei 円 元`)

// A word that is not here makes its cell text: "12 Main" and "1908 by-election" are no amounts.
var (
	symbols = setOf(`% ‰ ° °C °F ℃ pp mm cm m km µm nm in ft yd mi mg g kg Kg KG t lb oz ml mL cl l L gal cc ha m² km² cm² m³ m2 km2 m3 sqft sqm
		/km² /km2 ms s sec min h hr yr km/h kph mph m/s mpg rpm bpm kn W kW MW GW Wh kWh MWh GWh hp bhp PS V kV mA mAh Hz kHz MHz GHz
		kB KB MB GB TB KiB MiB GiB TiB kbps Mbps Gbps Pa hPa kPa bar psi Nm kJ kcal cal dB ppm px pt pc pcs mg/dL mmHg`)
	nouns = setOf(`second minute hour day week month year metre meter kilometre kilometer mile yard foot feet inch inches acre hectare gram kilogram
		pound ounce ton tonne litre liter gallon knot degree percent cent dollar euro point unit item piece lap seat vote goal byte people
		lb kg hr min sec yr pt`)
	sameUnits = map[string]string{"EUR": "€", "GBP": "£", "USD": "$", "US$": "$", "INR": "₹", "percent": "%", "feet": "ft", "foot": "ft",
		"km2": "km²", "m2": "m²", "m3": "m³", "Kg": "kg", "KG": "kg", "L": "l", "mL": "ml", "inches": "inch", "kr.": "kr", "Rs.": "Rs"}
)

// isCurrency knows a sign with up to two capitals before it, such as R$, and the usual codes.
func isCurrency(word string) bool {
	sign, size := utf8.DecodeLastRuneInString(word)
	if unicode.Is(unicode.Sc, sign) {
		country := word[:len(word)-size]
		return len(country) <= 2 && strings.TrimFunc(country, unicode.IsUpper) == ""
	}
	return currencies[word]
}

func unitOf(word string) (unit string, ok bool) {
	if symbols[word] || isCurrency(word) {
		return word, true
	}
	if word == "sq mi" || word == "sq ft" || word == "sq km" {
		return word, true
	}
	word = strings.ToLower(word)
	return word, nouns[word] || nouns[strings.TrimSuffix(word, "s")]
}

// unitKey is equal for two spellings of one unit.
func unitKey(unit string) string {
	if same, ok := sameUnits[unit]; ok {
		return same
	}
	if singular := strings.TrimSuffix(unit, "s"); nouns[singular] {
		return singular
	}
	return unit
}

// spells reports a unit that has a key, or that says which currency a shared sign means, as CAD does for $.
func spells(unit, key string) bool {
	return unitKey(unit) == key || (key == "$" || key == "¥" || key == "kr") && currencies[unit] && sameUnits[unit] == ""
}

// scaleOf gives the power of ten that a word stands for. A letter counts only with money: 5m is otherwise a length.
func scaleOf(word string, money bool) int32 {
	switch word = strings.ToLower(word); {
	case word == "thousand" || money && word == "k":
		return 3
	case word == "million" || word == "mio" || word == "mio." || money && (word == "m" || word == "mm" || word == "mn"):
		return 6
	case word == "billion" || word == "bn" || money && word == "b":
		return 9
	case word == "trillion":
		return 12
	}
	return 0
}
