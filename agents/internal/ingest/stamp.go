package ingest

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/moot/moot/agents/internal/choose"
)

// stamp is a cell that is written as a date, before its column says in which order.
type stamp struct {
	fields    [3]int
	order     string // empty if the cell does not say
	seconds   int    // since midnight
	offset    int    // east of UTC, in seconds
	separator byte
	zoned     bool
	shortYear bool
	monthOnly bool
	named     bool // the month is a word
}

var months = func() map[string]int {
	byName := map[string]int{}
	for i, names := range []string{
		"january jan januar jänner janvier janv enero ene gennaio gen januari janeiro",
		"february feb februar février févr fév febrero febbraio februari fevereiro fev",
		"march mar märz mär mrz mars marzo maart mrt março",
		"april apr avril avr abril abr aprile",
		"may mai mayo maggio mag mei maio",
		"june jun juni juin junio giugno giu junho",
		"july jul juli juillet juil julio luglio lug julho",
		"august aug août agosto ago augustus",
		"september sep sept septembre septiembre settembre setembro set",
		"october oct oktober okt octobre octubre ottobre ott outubro out",
		"november nov novembre noviembre novembro",
		"december dec dezember dez décembre déc diciembre dic dicembre dezembro",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = i + 1
		}
	}
	return byName
}()

var (
	fillers = setOf(`monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun
		montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche
		st nd rd th er of de at t uhr 年 月 日`)
	zoneHours = map[string]int{"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9, "aest": 10, "aedt": 11,
		"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
)

func atoi(digits string) (n int) {
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

// cutWord gives the letters at the start in lower case, in the caller's room.
func cutWord(text string, room []byte) (word []byte, rest string) {
	for i, r := range text {
		if !unicode.IsLetter(r) {
			return room, text[i:]
		}
		room = utf8.AppendRune(room, unicode.ToLower(r))
	}
	return room, ""
}

func parseStamp(text string) (s stamp, ok bool) {
	if len(text) < 6 || len(text) > 64 {
		return s, false
	}
	if open := strings.IndexByte(text, '['); open > 0 && text[len(text)-1] == ']' {
		text = text[:open]
	}
	var room [32]byte
	var parts [3]string
	count, month, monthAt, timed := 0, 0, 0, false
	for rest := strings.TrimRight(text, "*†"); rest != ""; {
		digits := leadingDigits(rest)
		switch {
		case digits > 0 && digits < len(rest) && rest[digits] == ':' || digits == 6 && count == 3:
			if rest, ok = s.cutClock(rest); !ok || timed {
				return s, false
			}
			timed = true
		case digits == 8 && count == 0 && month == 0:
			parts, count, rest = [3]string{rest[:4], rest[4:6], rest[6:8]}, 3, rest[8:]
		case digits > 0:
			if count == 3 || digits == 3 || digits > 4 {
				return s, false
			}
			parts[count], rest = rest[:digits], rest[digits:]
			if count++; count == 1 && rest != "" {
				s.separator = rest[0]
			}
		case strings.IndexByte("-/., '\n", rest[0]) >= 0:
			rest = rest[1:]
		default:
			word, after := cutWord(rest, room[:0])
			if r, size := utf8.DecodeRuneInString(rest); unicode.IsSpace(r) || isMinus(r) {
				after = rest[size:]
			} else if m := months[string(word)]; m > 0 && month == 0 {
				month, monthAt = m, count
			} else if !fillers[string(word)] {
				return s, false
			}
			rest = after
		}
	}
	if month > 0 {
		return s, s.arrangeNamed(parts[:count], month, monthAt)
	}
	return s, s.arrange(parts[:count])
}

func (s *stamp) arrange(parts []string) bool {
	for i, part := range parts {
		s.fields[i] = atoi(part)
	}
	switch {
	case len(parts) == 2 && len(parts[0]) == 4 && len(parts[1]) == 2:
		s.order, s.monthOnly, s.fields[2] = YearFirst, true, 1
		return s.separator == '-' || s.separator == '/'
	case len(parts) == 2 && len(parts[0]) == 2 && len(parts[1]) == 4:
		s.order, s.monthOnly, s.fields = YearFirst, true, [3]int{s.fields[1], s.fields[0], 1}
		return s.separator == '-' || s.separator == '/'
	case len(parts) < 3 || len(parts[1]) > 2 || s.separator == ',':
		return false
	case len(parts[0]) == 4:
		s.order = YearFirst
		return len(parts[2]) <= 2
	}
	// 1.2.10 is a version, and 10-5-12 a team's record.
	s.shortYear = len(parts[2]) == 2
	return len(parts[2]) == 4 || s.shortYear && (s.separator == '/' || s.separator != ' ' && len(parts[0]) == 2 && len(parts[1]) == 2)
}

func (s *stamp) arrangeNamed(parts []string, month, monthAt int) bool {
	s.order, s.named = YearFirst, true
	year, day := "", "1"
	switch {
	case len(parts) == 1 && (monthAt == 0 && s.separator == 0 || len(parts[0]) == 4):
		year, s.monthOnly = parts[0], true
	case len(parts) == 2 && len(parts[0]) == 4:
		year, day = parts[0], parts[1]
	case len(parts) == 2 && monthAt < 2:
		year, day = parts[1], parts[0]
	}
	s.fields, s.shortYear = [3]int{atoi(year), month, atoi(day)}, len(year) == 2
	return len(year) > 1 && len(day) <= 2
}

// cutClock takes a time of day, with its half of the day and its zone. Parts of a second are dropped.
func (s *stamp) cutClock(text string) (rest string, ok bool) {
	var clock [3]int
	if leadingDigits(text) == 6 {
		clock, rest = [3]int{atoi(text[:2]), atoi(text[2:4]), atoi(text[4:6])}, text[6:]
	} else {
		rest = text
		for i := range clock {
			digits := leadingDigits(rest)
			if digits == 0 || digits > 2 {
				return "", false
			}
			if clock[i], rest = atoi(rest[:digits]), rest[digits:]; i == 2 || !strings.HasPrefix(rest, ":") {
				break
			}
			rest = rest[1:]
		}
	}
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') {
		rest = rest[1+leadingDigits(rest[1:]):]
	}
	var room [32]byte
	for numeric := false; rest != ""; {
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		word, after := cutWord(rest, room[:0])
		if len(word) == 1 && len(after) > 1 && strings.EqualFold(after[:2], ".m") {
			word, after = append(word, 'm'), strings.TrimPrefix(after[2:], ".")
		}
		hours, zone := zoneHours[string(word)]
		switch {
		case string(word) == "am" || string(word) == "pm":
			if clock[0] > 12 {
				return "", false
			}
			clock[0] = clock[0]%12 + choose.Either(word[0] == 'p', 12, 0)
		case zone:
			s.offset, s.zoned = choose.Either(numeric, s.offset, hours*3600), true
		case len(rest) > 1 && (rest[0] == '+' || rest[0] == '-') && isDigit(rest[1]):
			if after, ok = s.cutOffset(rest); !ok {
				return "", false
			}
			numeric = true
		default:
			return rest, s.setClock(clock)
		}
		rest = after
	}
	return "", s.setClock(clock)
}

func (s *stamp) setClock(clock [3]int) bool {
	s.seconds = clock[0]*3600 + clock[1]*60 + clock[2]
	return s.seconds <= secondsADay && clock[1] < 60 && clock[2] <= 60
}

func (s *stamp) cutOffset(text string) (rest string, ok bool) {
	digits := min(leadingDigits(text[1:]), 2)
	hours, minutes, rest := atoi(text[1:1+digits]), 0, strings.TrimPrefix(text[1+digits:], ":")
	if leadingDigits(rest) == 2 {
		minutes, rest = atoi(rest[:2]), rest[2:]
	}
	s.offset, s.zoned = choose.Either(text[0] == '-', -1, 1)*(hours*3600+minutes*60), true
	return rest, hours <= 14 && minutes < 60
}

const secondsADay = 24 * 60 * 60

// date gives the year, month and day under an order, if there is such a day.
func (s *stamp) date(order string, firstYear int) (year, month, day int, ok bool) {
	switch f := s.fields; {
	case s.order != "" || order == YearFirst:
		year, month, day = f[0], f[1], f[2]
	case order == DayFirst:
		year, month, day = f[2], f[1], f[0]
	default:
		year, month, day = f[2], f[0], f[1]
	}
	if s.shortYear {
		year = firstYear + (year+100-firstYear%100)%100
	}
	ok = year >= 1000 && month >= 1 && month <= 12 && day >= 1 &&
		(day <= 28 || day <= time.Date(year, time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day())
	return year, month, day, ok
}

// unix gives the time as written, as if in UTC.
func (s *stamp) unix(order string, firstYear int) (int64, bool) {
	year, month, day, ok := s.date(order, firstYear)
	return time.Date(year, time.Month(month), day, 0, 0, s.seconds, 0, time.UTC).Unix(), ok
}
