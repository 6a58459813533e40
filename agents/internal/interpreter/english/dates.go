package english

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/moot/moot/agents/internal/lazy"
)

// Date is a stretch of the calendar. Parts that were not given are zero.
type Date struct {
	Year, Month, Day int
	Months           int // how many months from Month, if more than one
	Years            int // how many years from Year, if more than one
	Weekdays         []string
}

// Bounds gives the first day, and the day after the last, of a date with a year.
func (d Date) Bounds() (from, until time.Time) {
	from = time.Date(d.Year, time.Month(max(d.Month, 1)), max(d.Day, 1), 0, 0, 0, 0, time.UTC)
	switch {
	case d.Day != 0:
		return from, from.AddDate(0, 0, 1)
	case d.Month != 0:
		return from, from.AddDate(0, max(d.Months, 1), 0)
	}
	return from, from.AddDate(max(d.Years, 1), 0, 0)
}

var (
	isoPattern     = lazy.Regexp(`^(\d{4})[-/](\d\d?)(?:[-/](\d\d?))?$`)
	slashedPattern = lazy.Regexp(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4})$`)
	yearsPattern   = lazy.Regexp(`^([12]\d{3})-([12]\d{3})$`)
	decadePattern  = lazy.Regexp(`^([12]\d)?(\d0)s$`)
	partPattern    = lazy.Regexp(`^([qh])([1-4])$`)
	decades        = pairs("fifties:50s sixties:60s seventies:70s eighties:80s nineties:90s")
	weekdays       = strings.Fields("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
)

// ReadDate reads a date at the start of the tokens, and says how many it took.
// A year alone is left to [ReadNumber]. So is 3/4/2024, which could be either of two days.
func ReadDate(tokens []Token) (Date, int) {
	d, n := readSpelledDate(tokens)
	if n == 0 {
		d, n = readDigitDate(wordAt(tokens, 0)), 1
		if wordAt(tokens, 1) == "s" && d.Year == 0 {
			d, n = readDigitDate(wordAt(tokens, 0)+"s"), 2
		}
	}
	if d.Year == 0 && d.Month == 0 && d.Weekdays == nil || d.Month > 12 {
		return Date{}, 0
	}
	if d.Day != 0 {
		// Without a year, take a leap year, in which every day exists.
		year := d.Year
		if year == 0 {
			year = 2000
		}
		if time.Date(year, time.Month(d.Month), d.Day, 0, 0, 0, 0, time.UTC).Day() != d.Day {
			return Date{}, 0
		}
	}
	return d, n
}

func readDigitDate(word string) Date {
	if decade, ok := decades[word]; ok {
		word = decade
	}
	if m := isoPattern().FindStringSubmatch(word); m != nil && whole(m[2]) > 0 {
		return Date{Year: whole(m[1]), Month: whole(m[2]), Day: whole(m[3])}
	}
	if m := slashedPattern().FindStringSubmatch(word); m != nil {
		if a, b := whole(m[1]), whole(m[2]); min(a, b) > 0 && (a == b || max(a, b) > 12) {
			return Date{Year: whole(m[3]), Month: min(a, b), Day: max(a, b)}
		}
	}
	if m := yearsPattern().FindStringSubmatch(word); m != nil && m[2] > m[1] {
		return Date{Year: whole(m[1]), Years: whole(m[2]) - whole(m[1]) + 1}
	}
	if m := decadePattern().FindStringSubmatch(word); m != nil && (m[1] != "" || whole(m[2]) >= 30) {
		return Date{Year: whole(cmp.Or(m[1], "19") + m[2]), Years: 10}
	}
	return Date{}
}

func readSpelledDate(tokens []Token) (Date, int) {
	first, second := wordAt(tokens, 0), wordAt(tokens, 1)
	for _, day := range weekdays {
		if strings.EqualFold(strings.TrimSuffix(first, "s"), day) {
			return Date{Weekdays: []string{day}}, 1
		}
	}
	if Among(first, "weekend weekends") {
		return Date{Weekdays: weekdays[5:]}, 1
	}
	if first == "weekdays" {
		return Date{Weekdays: weekdays[:5]}, 1
	}
	var d Date
	n := 1
	number, _ := ReadNumber(tokens)
	place, _ := number.Int()
	switch m := partPattern().FindStringSubmatch(first); {
	case m != nil:
		d = partOfYear(m[1], whole(m[2]))
	case number.Ordinal && Among(second, "quarter half") && place >= 1 && place <= 4:
		d, n = partOfYear(second[:1], place), 2
	case Among(first, "last final") && Among(second, "quarter half") && wordAt(tokens, 2) == "of" && whole(wordAt(tokens, 3)) > 0:
		d, n = partOfYear(second[:1], map[string]int{"quarter": 4, "half": 2}[second]), 2
	case month(first) != 0:
		d.Month = month(first)
		if d.Day = day(second); d.Day != 0 {
			n++
		}
	case day(first) != 0 && month(second) != 0:
		d, n = Date{Day: day(first), Month: month(second)}, 2
	case day(first) != 0 && second == "of" && month(wordAt(tokens, 2)) != 0:
		d, n = Date{Day: day(first), Month: month(wordAt(tokens, 2))}, 3
	case number.Year() && partPattern().MatchString(second):
		d = partOfYear(second[:1], whole(second[1:]))
		d.Year = place
		return d, 2
	default:
		return Date{}, 0
	}
	at := n
	if Among(wordAt(tokens, at), ", of in") {
		at++
	}
	if year, _ := ReadNumber(tokens[min(at, len(tokens)):]); year.Year() {
		d.Year, n = whole(year.Value), at+1
	}
	return d, n
}

func partOfYear(kind string, place int) Date {
	months := 3
	if kind == "h" {
		months = 6
	}
	return Date{Month: (place-1)*months + 1, Months: months}
}

func month(word string) int {
	for m := time.January; m <= time.December; m++ {
		if name := strings.ToLower(m.String()); word == name || word == name[:3] || word == "sept" && m == time.September {
			return int(m)
		}
	}
	return 0
}

func day(word string) int {
	if n := whole(Stem(word)); n >= 1 && n <= 31 {
		return n
	}
	return 0
}

func whole(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
