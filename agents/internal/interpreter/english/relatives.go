package english

import "strings"

// Relative is another word for a state, or one for its opposite.
type Relative struct {
	Word     string
	Opposite bool
}

// Each line has the words for a state, and after a bar those for its opposite.
const states = `pass passed | fail failed failing
	survived survivor survivors alive | died die death deaths dead deceased perished
	churned churn attrition left quit terminated exited | stayed retained
	present attended | absent
	approved accepted | rejected denied
	active | inactive
	complete completed | incomplete
	valid | invalid
	resolved resolution
	fraud fraudulent
	eligible | ineligible
	remote remotely | onsite
	successful succeeded success | unsuccessful
	smoker smokers smoke smokes smoking | nonsmoker nonsmokers`

// Relatives gives the words under which a table may have the state that a word names, the likeliest first.
func Relatives(t Token) (relatives []Relative) {
	for line := range strings.Lines(states) {
		these, those, _ := strings.Cut(line, "|")
		if Among(t.Word, those) {
			these, those = those, these
		} else if !Among(t.Word, these) {
			continue
		}
		for i, words := range []string{these, those} {
			for word := range strings.FieldsSeq(words) {
				relatives = append(relatives, Relative{word, i == 1})
			}
		}
	}
	if root := Root(t.Stem); root != t.Stem && !strings.HasSuffix(t.Stem, "r") {
		relatives = append(relatives, Relative{Word: root + "ed"}, Relative{Word: root + "ated"})
	}
	for _, prefix := range []string{"un", "non"} {
		if word, ok := strings.CutPrefix(t.Word, prefix); ok && len(word) > 3 {
			relatives = append(relatives, Relative{word, true})
		}
	}
	return relatives
}

// Decennium gives the first age of a word such as 30s or thirties, or else 0.
func Decennium(word string) int {
	for i, ten := range tens {
		if age := 20 + 10*i; word == strings.TrimSuffix(ten, "y")+"ies" || strings.HasSuffix(word, "s") && whole(word[:len(word)-1]) == age {
			return age
		}
	}
	return 0
}
