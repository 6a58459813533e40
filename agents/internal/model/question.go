package model

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moot/moot/agents/internal/sheet"
)

const maxPhraseWords = 8

// word is a word or a number of a question, with what it can stand for in a plan.
type word struct {
	text, stem string
	turn       int
	numbers    []string // as fractions in lowest terms
	month      int
	// needed says that a plan which leaves it out answers another question.
	needed, used bool
	// name says that it has a capital in the middle of a sentence.
	name bool
}

// question is what a plan is held against.
type question struct {
	words []*word
	// phrases has each run of words as it was typed, in lower case, with and without a plural's s.
	phrases map[string][]*word
	quoted  []string // of the last turn
	cased   bool     // whether the turn that is being read has capitals only where they mean something
	last    int      // that turn
}

var (
	wordPattern = regexp.MustCompile(`\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d{4}-(?:0[1-9]|1[0-2])\b|` +
		`\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\B\.\d+|[\pL\pM]+(?:['’]\pL+)?`)
	datePattern   = regexp.MustCompile(`^(\d+)[-/.](\d+)[-/.](\d+)$|^(\d+)-(\d+)$`)
	quotePattern  = regexp.MustCompile(`"([^"]+)"|“([^”]+)”|(?:^|\s)['‘]([^'’]+)['’]`)
	followPattern = regexp.MustCompile(`(?i)^\W*(and|but|now|only|just|also|then|(what|how) about|by|for|in|without|excluding)\b|\b(instead|the same for|of (those|these|them))\b`)

	cardinals = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty")
	tens      = strings.Fields("thirty forty fifty sixty seventy eighty ninety")
	ordinals  = strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth")
	scales    = map[string]int64{"dozen": 12, "hundred": 100, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
	// hints allow a number, and need none.
	hints = map[string][]string{
		"half": {"2", "1/2"}, "twice": {"2"}, "double": {"2"}, "triple": {"3"}, "once": {"1"}, "single": {"1"}, "multiple": {"1"}, "repeat": {"1"},
		"duplicate": {"1"}, "positive": {"0"}, "negative": {"0"}, "no": {"0"}, "any": {"0"}, "free": {"0"}, "decade": {"10"},
		"percent": {"100"}, "percentage": {"100"},
	}
	negations    = strings.Fields("not no non none never neither without except excluding exclude besides outside apart aside cannot")
	comparatives = strings.Fields("more less fewer later earlier greater higher lower over under above below before after exceed exceeding")
	// fillers are taken for a cell, such as the state IN or the grade A, only in capitals.
	fillers = strings.Fields(`a all an and any are as at average be by count did do does each first for from has have how i in is it last list
		many me mean more most much no none not number of on one or other per s show sum than that the to top total us was we what which who with yes`)
)

// followsOn reports whether a question is worded as building on an earlier one.
func followsOn(text string) bool { return followPattern.MatchString(text) }

func readQuestion(turns []string) *question {
	q := &question{phrases: map[string][]*word{}, last: len(turns) - 1}
	for turn, text := range turns {
		spans := wordPattern.FindAllStringIndex(text, -1)
		q.cased = slices.ContainsFunc(spans, func(span []int) bool { return text[span[0]] >= 'a' && text[span[0]] <= 'z' })
		starts := make([]int, len(spans))
		for i, span := range spans {
			starts[i] = len(q.words)
			q.add(turn, text[:span[0]], text[span[0]:span[1]], text[span[1]:])
			for from := max(i+1-maxPhraseWords, 0); from <= i; from++ {
				head, tail := strings.ToLower(text[spans[from][0]:span[0]]), strings.ToLower(text[span[0]:span[1]])
				for _, form := range slices.Compact([]string{head + tail, head + stemOf(tail)}) {
					q.phrases[form] = append(q.phrases[form], q.words[starts[from]:]...)
				}
			}
		}
	}
	for _, match := range quotePattern.FindAllStringSubmatch(turns[q.last], -1) {
		q.quoted = append(q.quoted, match[1]+match[2]+match[3])
	}
	return q
}

func (q *question) add(turn int, before, text, after string) {
	if parts := datePattern.FindStringSubmatch(text); parts != nil {
		q.addDate(turn, slices.DeleteFunc(parts[1:], func(part string) bool { return part == "" }))
		return
	}
	lower := strings.ToLower(text)
	w := &word{text: text, stem: stemOf(lower), turn: turn, numbers: hints[lower], month: monthOf(lower)}
	opening := strings.TrimRight(before, " \t\r\n\"'(")
	w.name = q.cased && len(text) > 1 && text != lower && opening != "" && !strings.ContainsAny(opening[len(opening)-1:], ".?!:")
	switch value, isNumber := valueOf(lower); {
	case isNumber:
		if strings.HasSuffix(" "+before, " -") || strings.HasSuffix(before, "−") || strings.HasSuffix(before, "minus ") {
			value.Neg(value)
		}
		w.numbers, w.needed = []string{value.RatString()}, lower != "one" && lower != "first"
		next := strings.ToLower(wordPattern.FindString(after))
		if scale := scales[next]; scale != 0 && strings.HasPrefix(strings.ToLower(strings.TrimSpace(after)), next) {
			scaled := new(big.Rat).Mul(value, big.NewRat(scale, 1)).RatString()
			if w.numbers = append(w.numbers, scaled); next != "m" { // which may be metres
				w.numbers = []string{scaled}
			}
		} else if strings.HasPrefix(strings.TrimSpace(after), "%") || next == "percent" {
			w.numbers = append(w.numbers, new(big.Rat).Quo(value, big.NewRat(100, 1)).RatString())
		}
	case w.month != 0:
		w.numbers, w.needed = []string{strconv.Itoa(w.month)}, text != "may"
	case len(lower) > 2 && scales[lower] != 0 && (len(q.words) == 0 || q.words[len(q.words)-1].numbers == nil):
		w.numbers, w.needed = []string{strconv.FormatInt(scales[lower], 10)}, true
	}
	q.words = append(q.words, w)
}

// addDate finds no month in a date that can be read both ways, so no plan can rest on a guess at it.
func (q *question) addDate(turn int, parts []string) {
	for i, part := range parts {
		n, _ := strconv.Atoi(part)
		w := &word{text: part, stem: part, turn: turn, numbers: []string{strconv.Itoa(n)}, needed: true}
		if len(parts[0]) == 4 {
			if i == 1 {
				w.month = n
			}
		} else if i < 2 {
			if other, _ := strconv.Atoi(parts[1-i]); other > 12 || other == n {
				w.month = n
			}
		}
		q.words = append(q.words, w)
	}
}

func valueOf(lower string) (*big.Rat, bool) {
	switch {
	case slices.Contains(cardinals, lower):
		return big.NewRat(int64(slices.Index(cardinals, lower)), 1), true
	case slices.Contains(tens, lower):
		return big.NewRat(int64(30+10*slices.Index(tens, lower)), 1), true
	case slices.Contains(ordinals, lower):
		return big.NewRat(int64(1+slices.Index(ordinals, lower)), 1), true
	}
	return decimal(strings.ReplaceAll(lower, ",", ""))
}

var decimalPattern = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$`)

// decimal takes no exponent that would be costly to write out.
func decimal(text string) (*big.Rat, bool) {
	if !decimalPattern.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

func monthOf(lower string) int {
	for m := time.January; m <= time.December; m++ {
		if name := strings.ToLower(m.String()); lower == name || lower == name[:3] || lower == "sept" && m == time.September {
			return int(m)
		}
	}
	return 0
}

func stemOf(lower string) string {
	lower = strings.TrimSuffix(strings.TrimSuffix(lower, "'s"), "’s")
	if words := sheet.Words(lower); len(words) == 1 && lower[0] != '.' {
		return words[0]
	}
	return lower
}

// stemsOf splits a name or a text as a question would be split.
func stemsOf(text string) (stems []string) {
	for _, found := range wordPattern.FindAllString(text, -1) {
		if datePattern.MatchString(found) {
			stems = append(stems, strings.FieldsFunc(found, func(r rune) bool { return r < '0' || r > '9' })...)
		} else {
			stems = append(stems, stemOf(strings.ToLower(found)))
		}
	}
	return stems
}

// find gives the words of each place where the question has a text, or nil.
func (q *question) find(text string) (found []*word) {
	for _, form := range slices.Compact([]string{text, strings.Join(sheet.Words(text), " ")}) {
		stems := stemsOf(form)
		for i := 0; len(stems) > 0 && i+len(stems) <= len(q.words); i++ {
			if run := q.words[i : i+len(stems)]; slices.EqualFunc(run, stems, func(w *word, stem string) bool { return w.stem == stem }) {
				found = append(found, run...)
			}
		}
	}
	return found
}

func (q *question) withNumber(value *big.Rat) (found []*word) {
	for _, w := range q.words {
		if slices.Contains(w.numbers, value.RatString()) {
			found = append(found, w)
		}
	}
	return found
}

// negations counts those that no name or value has used. "No more than" is a comparison.
func (q *question) negations() (n int) {
	for i, w := range q.words {
		lower, next := strings.ToLower(w.text), ""
		if i+1 < len(q.words) {
			next = strings.ToLower(q.words[i+1].text)
		}
		negates := slices.Contains(negations, lower) || strings.HasSuffix(lower, "n't") || strings.HasSuffix(lower, "n’t") || lower == "other" && next == "than"
		if negates && !w.used && !slices.Contains(comparatives, next) {
			n++
		}
	}
	return n
}

func use(words []*word) bool {
	for _, w := range words {
		w.used = true
	}
	return words != nil
}
