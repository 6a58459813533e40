package sheet

import (
	"strings"
	"unicode"
)

// Words splits a name such as orderIDs or unit_price into words, in lower case
// and roughly in the singular. They are for comparing names with each other.
func Words(name string) (words []string) {
	for _, field := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		runes, start := []rune(field), 0
		for i := 1; i <= len(runes); i++ {
			if i == len(runes) || startsWord(runes, i) {
				words, start = append(words, singular(strings.ToLower(string(runes[start:i])))), i
			}
		}
	}
	return words
}

func startsWord(runes []rune, i int) bool {
	before, here, rest := runes[i-1], runes[i], runes[i+1:]
	if unicode.IsDigit(before) != unicode.IsDigit(here) {
		return true
	}
	endsAcronym := len(rest) > 0 && unicode.IsLower(rest[0]) && string(rest) != "s"
	return unicode.IsUpper(here) && (unicode.IsLower(before) || endsAcronym)
}

// singular need not give a real word, only the same one for both numbers.
func singular(word string) string {
	switch word {
	case "people":
		return "person"
	case "ids":
		return "id"
	}
	if len(word) <= 3 {
		return word
	}
	for _, rule := range [][2]string{
		{"ies", "y"}, {"ie", "y"}, {"sses", "ss"}, {"tuses", "tus"}, {"xes", "x"}, {"ches", "ch"}, {"shes", "sh"}, {"ss", "ss"}, {"tus", "tus"}, {"s", ""},
	} {
		if stem, ok := strings.CutSuffix(word, rule[0]); ok {
			return stem + rule[1]
		}
	}
	return word
}
