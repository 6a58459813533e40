package english

import "strings"

var irregular = pairs(`men:man women:woman people:person children:child feet:foot won:win lost:lose losses:lose loss:lose
	written:write wrote:write sold:sell bought:buy paid:pay spent:spend built:build born:birth died:death die:death dies:death dead:death
	drawn:draw drew:draw tied:tie ties:tie driven:drive drove:drive ran:run sent:send flew:fly flown:fly taught:teach sang:sing sung:sing
	weigh:weight weighs:weight weighed:weight weighing:weight aged:age series:series species:species news:news movies:movie
	indices:index statuses:status buses:bus bonuses:bonus campuses:campus ids:id began:begin
	admitted:admission readmitted:readmission diagnosed:diagnosis delivery:deliver deliveries:deliver`)

// Stem is the same for the plural and the verb forms of a word.
func Stem(word string) string {
	if word == "" {
		return ""
	}
	if digit(rune(word[0])) {
		if m := ordinalPattern().FindStringSubmatch(word); m != nil {
			return m[1]
		}
		return word
	}
	if base, ok := irregular[word]; ok {
		word = base
	} else if word = singular(word); len(word) > 5 && strings.HasSuffix(word, "ing") {
		word = word[:len(word)-3]
	} else if len(word) > 4 && strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed") {
		word = word[:len(word)-2]
	}
	return trimEnd(word)
}

func singular(word string) string {
	if len(word) > 3 && Plural(word) {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

// trimEnd removes what changes when an ending is added: rate and rating, city and cities, ship and shipped.
func trimEnd(word string) string {
	n := len(word)
	switch {
	case n <= 3:
		return word
	case word[n-1] == 'y':
		return word[:n-1] + "i"
	case strings.HasSuffix(word, "sse"):
		return word[:n-2]
	case word[n-1] == 'e', word[n-1] == word[n-2]:
		return word[:n-1]
	}
	return word
}

// Root is the same for a verb and the nouns made of it: directed and director, located and location.
func Root(stem string) string {
	for _, ending := range []string{"ment", "ation", "ator", "at", "ion", "anc", "er", "or", "al", "ur"} {
		if root, ok := strings.CutSuffix(stem, ending); ok && len(root) >= 4 {
			return trimEnd(root)
		}
	}
	return stem
}

// Plural reports whether a noun looks like a plural.
func Plural(word string) bool {
	return Among(word, "people men women children") ||
		len(word) > 2 && strings.HasSuffix(word, "s") && !Among(word[len(word)-2:], "ss us is")
}

// VerbForm reports whether a word looks like a participle or a past tense.
func VerbForm(word string) bool {
	return len(word) > 4 && (strings.HasSuffix(word, "ed") || strings.HasSuffix(word, "ing")) ||
		Among(word, "won win lost lose written wrote sold bought paid spent built born died sent drove ran")
}

// Among reports whether a word is in a list that is separated by spaces.
func Among(word, list string) bool {
	for w := range strings.FieldsSeq(list) {
		if w == word {
			return true
		}
	}
	return false
}

// Mistyped reports whether typed is a slip of the finger for meant. The first
// letter must stand, and a letter may be exchanged only where that seldom gives
// another word: Iceland is not Ireland, nor Mario Maria.
func Mistyped(typed, meant string) bool {
	if len(typed) < 4 || len(meant) < 5 || typed == meant || typed[0] != meant[0] || strings.ContainsAny(typed+meant, "0123456789") {
		return false
	}
	i := 0
	for i < len(typed) && i < len(meant) && typed[i] == meant[i] {
		i++
	}
	a, b := typed[i:], meant[i:]
	switch len(a) - len(b) {
	case 1:
		return a[1:] == b && (b != "" || typed[i] == typed[i-1])
	case -1:
		return a == b[1:] && a != "" && len(typed) > 4
	case 0:
		if len(a) < 2 {
			return false
		}
		swapped := a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]
		return swapped || a[1:] == b[1:] && len(typed) > 6 && strings.ContainsAny(a[:1], "aeiouy") && strings.ContainsAny(b[:1], "aeiouy")
	}
	return false
}

func pairs(list string) map[string]string {
	all := map[string]string{}
	for pair := range strings.FieldsSeq(list) {
		from, to, _ := strings.Cut(pair, ":")
		all[from] = to
	}
	return all
}
