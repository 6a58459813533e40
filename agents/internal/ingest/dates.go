package ingest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/lazy"
	"github.com/moot/moot/agents/internal/sheet"
)

const defaultFirstYear = 1950

var (
	orders     = [3]string{DayFirst, MonthFirst, YearFirst}
	orderNames = map[string]string{DayFirst: "day", MonthFirst: "month", YearFirst: "year"}
	timeHeader = lazy.Regexp(`(?i)(^|[ _])(date|datum|fecha|timestamp|created|updated|joined)($|[ _])|[a-z]_at$|(?-i:[a-z]Date$)`)
	dateHeader = lazy.Regexp(`(?i)date|datum|fecha|(^|[ _])(day|dt|dob|born|created|updated)($|[ _])`)
)

// dateSurvey counts the rows of a column by how they are written as dates.
type dateSurvey struct {
	rows       int
	unordered  int    // rows that do not say their order
	fits       [3]int // those of them that are a date in each of the orders
	differs    bool   // some row is another date with day and month swapped
	separator  byte
	monthsOnly int
	seasons    int // such as 2010-11
	clipped    int // such as Sep-63 and May 12
	overDays   bool
	shortYears int
	midCentury bool // some year of two digits is read differently by different programs
	zoned      bool
	offset     int
	manyZones  bool
}

func (d *dateSurvey) add(s *stamp, rows int) bool {
	valid := false
	for i, order := range orders {
		if _, _, _, ok := s.date(order, defaultFirstYear); ok {
			if valid = true; s.order != "" {
				break
			}
			d.fits[i] += rows
		}
	}
	if !valid {
		return false
	}
	if d.rows += rows; s.order == "" {
		d.unordered += rows
		d.separator, d.differs = s.separator, d.differs || s.fields[0] != s.fields[1]
	}
	if s.monthOnly {
		if d.monthsOnly += rows; s.shortYear {
			d.clipped += rows
			d.overDays = d.overDays || s.fields[0] > 31
		} else if !s.named && (s.fields[0]+1)%100 == s.fields[1] {
			d.seasons += rows
		}
	}
	if s.shortYear {
		year := s.fields[choose.Either(s.order == "", 2, 0)]
		d.shortYears += rows
		d.midCentury = d.midCentury || year >= 30 && year < 69
	}
	if s.zoned {
		d.manyZones = d.manyZones || d.zoned && d.offset != s.offset
		d.zoned, d.offset = true, s.offset
	}
	return true
}

// shownOrder is the order that the column's own cells prove, if they do.
func (d *dateSurvey) shownOrder() string {
	switch day, month := d.fits[0], d.fits[1]; {
	case d.fits[2] > max(day, month):
		return YearFirst
	case day > month:
		return DayFirst
	case month > day:
		return MonthFirst
	}
	return ""
}

// dateOrder decides from the column, then from the other columns. It names the rival if it is not sure.
func (t *typing) dateOrder(file *habits) (order, rival string) {
	d := &t.dates
	order = d.shownOrder()
	swapped := func() string { return choose.Either(order == DayFirst, MonthFirst, DayFirst) }
	switch {
	case d.unordered == 0:
		return "", ""
	case order == YearFirst:
		return order, ""
	case order != "" && max(d.fits[0], d.fits[1]) < d.unordered, order == "" && d.fits[0] < d.unordered:
		order = cmp.Or(order, DayFirst)
		return order, swapped()
	case order != "":
	case d.separator == '.' || !d.differs:
		order = DayFirst
	case file.orders[DayFirst] != file.orders[MonthFirst]:
		order = choose.Either(file.orders[DayFirst], DayFirst, MonthFirst)
	default:
		order = choose.Either(file.semi || file.commas > 0 || d.separator != '/', DayFirst, MonthFirst)
		return order, swapped()
	}
	return order, choose.Either(d.fits[2] == d.unordered && d.separator == '-', YearFirst, "")
}

func (t *typing) asDates(file *habits, report *Report) *sheet.Column {
	d, c := &t.dates, t.column()
	order, rival := t.dateOrder(file)
	if given := t.given.DateOrder; given != "" {
		order, rival = given, choose.Either(rival == given, order, rival)
	}
	firstYear, zone := cmp.Or(t.given.FirstYear, defaultFirstYear), cmp.Or(t.given.Zone, choose.Either(d.manyZones, UTC, AsWritten))
	c.Times = make([]int64, len(c.Texts))
	movedDay := false
	for code, text := range c.Texts {
		if c.Cells[code] == sheet.Empty {
			continue
		}
		s, ok := parseStamp(text)
		at, valid := s.unix(order, firstYear)
		if serial, counted := countedTime(text); counted && (!ok || !valid) && t.given.Type != "" && t.numbers.rows > d.rows {
			c.Times[code] = serial
			continue
		}
		if !ok || !valid {
			c.Cells[code] = sheet.Odd
			continue
		}
		if zone == UTC {
			at -= int64(s.offset)
			movedDay = movedDay || s.seconds < s.offset || s.seconds-s.offset >= secondsADay
		}
		c.Times[code] = at
	}
	if t.found.DateOrder = order; rival != "" && t.given.DateOrder == "" {
		report.doubt(c, fmt.Sprintf("its dates may have the %s or the %s first, and are read with the %[1]s first", orderNames[order], orderNames[rival]),
			"date_order", order, rival)
	} else if d.unordered > 0 {
		report.note(c.Name, "its dates have the %s first", orderNames[order])
	}
	if d.shortYears > 0 {
		t.found.FirstYear = firstYear
		if text := fmt.Sprintf("its years of two digits are read as %d to %d", firstYear, firstYear+99); d.midCentury && t.given.FirstYear == 0 {
			report.doubt(c, text, "first_year")
		} else {
			report.note(c.Name, "%s", text)
		}
	}
	if d.zoned {
		if t.found.Zone = zone; movedDay && t.given.Zone == "" {
			report.doubt(c, "its times are in several zones and are moved to UTC, which puts some on another day", "zone", UTC, AsWritten)
		} else if zone == UTC {
			report.note(c.Name, "its times are moved to UTC")
		} else if d.manyZones || d.offset != 0 {
			report.note(c.Name, "its times stay as written, in their own zone")
		}
	}
	if d.clipped > 0 && !d.overDays && t.given.Type == "" {
		report.doubt(c, "the number after each month is read as a year, and may be a day", "type", "date", "text")
	}
	if d.monthsOnly > 0 {
		report.note(c.Name, "a month without a day counts as its first day, in %s", countOf(d.monthsOnly, "cell"))
	}
	return c
}

// countedTime reads a spreadsheet's count of days, or Unix seconds or milliseconds.
func countedTime(text string) (int64, bool) {
	const daysTo1970 = 25569
	switch digits := leadingDigits(text); {
	case digits == 5:
		days, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		return int64(math.Round((days - daysTo1970) * secondsADay)), err == nil && days < 1e5
	case digits == len(text) && (digits == 9 || digits == 10):
		return int64(atoi(text)), true
	case digits == len(text) && digits == 13:
		return int64(atoi(text[:10])), true
	}
	return 0, false
}

// mayCountTime reports a column of numbers that its name and its values show to be likely dates.
func (t *typing) mayCountTime() bool {
	const from, to = -631152000, 2524608000 // 1950 to 2050
	return timeHeader().MatchString(t.name) && !slices.ContainsFunc(t.texts, func(text string) bool {
		at, counted := countedTime(text)
		return text != "" && !isBlankWord(text) && (!counted || at < from || at > to)
	})
}
