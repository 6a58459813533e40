package schemas

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// maxDigits bounds a number's digits and its exponent. Numbers are exact, so
// 1e999999999 would be written out. Every float64 fits.
const maxDigits = 400

var numberLimit = "has more than " + strconv.Itoa(maxDigits) + " digits, or an exponent beyond that: give it as a string"

// number is digits times ten to the exponent, in one spelling for each value.
type number struct {
	negative bool
	digits   string // empty for zero
	exponent int
}

func readNumber(text json.Number) (n number, ok bool) {
	mantissa := string(text)
	if at := strings.IndexAny(mantissa, "eE"); at >= 0 {
		var err error
		if n.exponent, err = strconv.Atoi(mantissa[at+1:]); err != nil || n.exponent > maxDigits || n.exponent < -maxDigits {
			return n, false
		}
		mantissa = mantissa[:at]
	}
	mantissa, n.negative = strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	if len(whole)+len(fraction) > maxDigits || len(text) > 2*maxDigits {
		return n, false
	}
	digits := strings.TrimLeft(whole+fraction, "0")
	if n.digits = strings.TrimRight(digits, "0"); n.digits == "" {
		return number{}, true
	}
	n.exponent += len(digits) - len(n.digits) - len(fraction)
	return n, true
}

// hugeNumber finds a number beyond the limit. Its path is innermost first.
func hugeNumber(v any) (path []string, found bool) {
	switch v := v.(type) {
	case json.Number:
		_, ok := readNumber(v)
		return nil, !ok
	case []any:
		for i, item := range v {
			if path, found := hugeNumber(item); found {
				return append(path, strconv.Itoa(i)), true
			}
		}
	case map[string]any:
		for name, member := range v {
			if path, found := hugeNumber(member); found {
				return append(path, name), true
			}
		}
	}
	return nil, false
}

// appendKey adds bytes that are equal for two values just if JSON Schema calls
// them equal. The library compares an enum's values one by one, and its hash for
// uniqueItems is the same for many lists, so that it compares all pairs.
func appendKey(key []byte, v any) []byte {
	switch v := v.(type) {
	case bool:
		return strconv.AppendBool(key, v)
	case string:
		return appendText(key, v)
	case json.Number:
		n, _ := readNumber(v) // survey or hugeNumber has seen it
		key = append(strconv.AppendBool(append(key, '#'), n.negative), n.digits...)
		return append(strconv.AppendInt(append(key, 'e'), int64(n.exponent), 10), ';')
	case []any:
		key = append(key, '[')
		for _, item := range v {
			key = appendKey(key, item)
		}
		return append(key, ']')
	case map[string]any:
		key = append(key, '{')
		for _, name := range slices.Sorted(maps.Keys(v)) {
			key = appendKey(appendText(key, name), v[name])
		}
		return append(key, '}')
	}
	return append(key, '0')
}

func appendText(key []byte, text string) []byte {
	return append(append(strconv.AppendInt(append(key, '"'), int64(len(text)), 10), ':'), text...)
}
