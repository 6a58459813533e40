package english

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/moot/moot/agents/internal/lazy"
)

// Number is a number in a question.
type Number struct {
	Value   string // a plain decimal
	Ordinal bool
	Unit    string // as in [UnitOf]
	// Bare says that it is digits and nothing else, as a year or a code is.
	Bare bool
	// Suffix is the k, m or b that was read as a factor, and Unscaled the number without it: 5m may be metres.
	Suffix, Unscaled string
}

// Int gives the number if it is a whole one.
func (n Number) Int() (int, bool) {
	i, err := strconv.Atoi(n.Value)
	return i, err == nil
}

// Year reports whether the number could be a year.
func (n Number) Year() bool {
	i, ok := n.Int()
	return ok && n.Bare && i >= 1000 && i <= 2200
}

var (
	numberPattern  = lazy.Regexp(`^(-?(?:\d[\d,]{0,30}(?:\.\d{1,20})?|\.\d{1,20}))([a-z]*)$`)
	ordinalPattern = lazy.Regexp(`^0*(\d{1,9})(?:st|nd|rd|th)$`)
	cardinals      = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
	tens           = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	ordinals       = strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth")
	scales         = map[string]string{
		"hundred": "100", "k": "1e3", "thousand": "1e3", "m": "1e6", "mm": "1e6", "mn": "1e6", "mil": "1e6", "million": "1e6",
		"millions": "1e6", "b": "1e9", "bn": "1e9", "billion": "1e9", "trillion": "1e12", "dozen": "12",
	}
)

// ReadNumber reads a number at the start of the tokens, and says how many it took.
func ReadNumber(tokens []Token) (Number, int) {
	var n Number
	i := 0
	if w := wordAt(tokens, 0); Among(w, "$ € £ ¥") {
		n.Unit = UnitOf(w)
		i++
	}
	word := wordAt(tokens, i)
	i++
	if m := ordinalPattern().FindStringSubmatch(word); m != nil {
		return Number{Value: m[1], Ordinal: true}, i
	}
	if place := slices.Index(ordinals, word); place >= 0 {
		return Number{Value: strconv.Itoa(place + 1), Ordinal: true}, i
	}
	switch m := numberPattern().FindStringSubmatch(word); {
	case m != nil:
		n.Value, n.Bare = Scale(strings.ReplaceAll(m[1], ",", ""), "1", "1"), i == 1 && m[2] == "" && !strings.ContainsAny(m[1], ",.-")
		if factor := scales[m[2]]; factor != "" && (m[2] != "mm" || n.Unit != "") {
			n.Suffix, n.Unscaled, n.Value = m[2], n.Value, Scale(n.Value, factor, "1")
		} else if m[2] != "" {
			if n.Unit = UnitOf(m[2]); n.Unit == "" || m[2] == "s" && len(m[1]) != 1 {
				return Number{}, 0
			}
		}
	case slices.Contains(cardinals, word):
		n.Value = strconv.Itoa(slices.Index(cardinals, word))
	case slices.Contains(tens, word):
		value := 20 + 10*slices.Index(tens, word)
		if ones := slices.Index(cardinals[:10], wordAt(tokens, i)); ones > 0 {
			value += ones
			i++
		}
		n.Value = strconv.Itoa(value)
	case word == "a" && len(wordAt(tokens, i)) > 4 && scales[wordAt(tokens, i)] != "":
		n.Value = "1"
	case word == "half":
		n.Value = "0.5"
		if wordAt(tokens, i) == "a" {
			i++
		}
	case word == "once":
		return Number{Value: "1", Unit: "times"}, i
	case word == "twice":
		return Number{Value: "2", Unit: "times"}, i
	default:
		return Number{}, 0
	}
	for w := wordAt(tokens, i); scales[w] != "" && (UnitOf(w) == "" || n.Unit != ""); w = wordAt(tokens, i) {
		n.Value, n.Bare = Scale(n.Value, scales[w], "1"), false
		i++
	}
	if Among(wordAt(tokens, i), "% percent") {
		n.Unit, n.Bare = "%", false
		i++
	}
	return n, i
}

func wordAt(tokens []Token, i int) string {
	if i >= len(tokens) {
		return ""
	}
	return tokens[i].Word
}

// Scale multiplies a decimal by one factor and divides it by another.
func Scale(value, times, over string) string {
	var v, t, o apd.Decimal
	// All three come from this package's patterns and tables, so they parse and the divisor is not zero.
	_, _, _ = v.SetString(value)
	_, _, _ = t.SetString(times)
	_, _, _ = o.SetString(over)
	exact := apd.BaseContext.WithPrecision(34)
	_, _ = exact.Mul(&v, &v, &t)
	_, _ = exact.Quo(&v, &v, &o)
	v.Reduce(&v)
	return v.Text('f')
}
