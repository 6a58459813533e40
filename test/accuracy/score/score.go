// Package score holds the measured questions, and tells right answers from wrong ones.
package score

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Question is one question with its right answer.
type Question struct {
	Text string
	// Table is the file that it is about, or empty if it is about any of the set.
	Table string
	// Want is nil if the tables cannot answer it.
	Want [][]string
	// Loose says that Want is one column as a person wrote it, in which a value stands once.
	Loose bool
}

// Verdict is what an answer was.
type Verdict string

// The verdicts.
const (
	Right    Verdict = "right"
	Wrong    Verdict = "wrong"
	Declined Verdict = "declined" // or asked back
)

// Judge compares the rows of an answer with the right ones, in any order. To
// decline is right where the tables cannot answer, and to answer there is wrong.
func (q Question) Judge(answered bool, rows [][]string) Verdict {
	switch {
	case q.Want == nil && !answered:
		return Right
	case !answered:
		return Declined
	case q.Want == nil || len(rows) == 0:
		return Wrong
	case q.Loose && sameItems(q.Want, rows), !q.Loose && sameRows(q.Want, rows):
		return Right
	default:
		return Wrong
	}
}

// sameRows compares the leading columns: a ranking may also show its measure.
func sameRows(want, got [][]string) bool {
	left := slices.Clone(got)
	for _, row := range want {
		i := slices.IndexFunc(left, func(other []string) bool {
			return len(other) >= len(row) && slices.EqualFunc(row, other[:len(row)], same)
		})
		if i < 0 {
			return false
		}
		left = slices.Delete(left, i, i+1)
	}
	return len(left) == 0
}

func same(want, got string) bool {
	a, errA := strconv.ParseFloat(want, 64)
	b, errB := strconv.ParseFloat(got, 64)
	return want == got || errA == nil && errB == nil && math.Abs(a-b) <= 1e-9*math.Abs(a)
}

// sameItems compares the first column, as a set.
func sameItems(want, got [][]string) bool {
	covers := func(these, those [][]string) bool {
		return !slices.ContainsFunc(these, func(a []string) bool {
			return !slices.ContainsFunc(those, func(b []string) bool { return same(plain(a[0]), plain(b[0])) })
		})
	}
	return covers(want, got) && covers(got, want)
}

var (
	remarks  = regexp.MustCompile(`(\[[^\]]*\]|[•♦†‡*#+]| \([^)]*\))+$`)
	quantity = regexp.MustCompile(`^[$£€]?(-?[0-9][0-9,]*(?:\.[0-9]+)?)(?:st|nd|rd|th|%| [a-z/]+)?$`)
	marks    = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-", "−", "-")
)

// plain takes from a value what people leave out or add when they copy it:
// case, accents, quotes, footnotes, a unit, and the spelling of a date.
func plain(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, marks.Replace(norm.NFKD.String(text)))
	text = strings.Join(strings.Fields(text), " ")
	if short := remarks.ReplaceAllString(text, ""); short != "" {
		text = short
	}
	text = strings.TrimSuffix(strings.Trim(text, `" `), ".")
	if day, ok := date(text); ok {
		return day
	}
	if parts := quantity.FindStringSubmatch(text); parts != nil {
		return strings.ReplaceAll(parts[1], ",", "")
	}
	return text
}

func date(text string) (string, bool) {
	for _, layout := range []string{"January 2, 2006", "2 January 2006", "Jan 2, 2006", "2 Jan 2006"} {
		if day, err := time.Parse(layout, text); err == nil {
			return day.Format(time.DateOnly), true
		}
	}
	return "", false
}
