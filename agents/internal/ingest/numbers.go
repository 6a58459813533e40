package ingest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/lazy"
	"github.com/moot/moot/agents/internal/sheet"
)

// numberSurvey counts the rows of a column by how they are written as numbers.
type numberSurvey struct {
	rows                 int
	points, commas       int // rows that make sense with only that decimal mark
	openPoint, openComma int // rows such as 1.234 and 1,234
	hundreds             int // whole numbers of three digits, which stand beside thousands and seldom beside fractions
	whole                int
	fractions, codes     int
	remarks, shortest    int
	units                map[string]int    // by unitKey
	spelling             map[string]string // of each unit, as first written
}

func (s *numberSurvey) add(n *numeral, rows int, native bool) {
	if s.rows == 0 || len(n.body) < s.shortest {
		s.shortest = len(n.body)
	}
	s.rows += rows
	switch {
	case !n.marked:
		if s.whole += rows; len(n.body) == 3 {
			s.hundreds += rows
		}
	case native:
	case n.fits == point:
		s.points += rows
	case n.fits == comma:
		s.commas += rows
	case strings.IndexByte(n.body, '.') >= 0:
		s.openPoint += rows
	default:
		s.openComma += rows
	}
	if n.marked || n.unit != "" {
		s.fractions += rows
	}
	if n.code {
		s.codes += rows
	}
	if n.remark {
		s.remarks += rows
	}
	if n.unit != "" {
		if s.units == nil {
			s.units, s.spelling = map[string]int{}, map[string]string{}
		}
		key := unitKey(n.unit)
		if s.units[key] += rows; s.spelling[key] == "" {
			s.spelling[key] = n.unit
		}
	}
}

var (
	phoneHeader = lazy.Regexp(`(?i)(phone|\btel|telefon|fax|mobile|isbn|\bean|\bupc|gtin|barcode|iban|\bssn)[ _.-]*(number|num|no|nr|#)?[ _.]*\d*$`)
	postHeader  = lazy.Regexp(`(?i)(zip|zip[ _-]?code|post(al)?[ _-]?code|\bplz)$`)
)

// areCodes reports that the column's digits are names, and no amounts.
func (s *numberSurvey) areCodes(name string) bool {
	return s.codes > s.fractions || s.fractions == 0 && (s.shortest >= 7 && phoneHeader().MatchString(name) || s.shortest >= 3 && postHeader().MatchString(name))
}

// decimalMark decides from the column, then from the other columns, then from the separator.
func (t *typing) decimalMark(file *habits) (mark string, sure bool) {
	s := &t.numbers
	open := s.openPoint + s.openComma
	switch {
	case s.points+s.commas > 0:
		return choose.Either(s.points >= s.commas, ".", ","), open == 0 || s.points == 0 || s.commas == 0
	case open == 0:
		return ".", true
	case file.commas > 0 && file.points == 0:
		return ",", true
	case file.points > 0 && file.commas == 0:
		// Among semicolons, another column's 1.5 may be a version or a section.
		return ".", !file.semi || s.hundreds == 0 || s.openPoint == 0
	case file.points > 0:
		return choose.Either(file.commas > file.points, ",", "."), false
	case file.semi:
		return ",", false
	case s.openPoint == 0 && s.units["$"]+s.units["£"] > 0:
		return ".", true
	case s.openPoint == 0:
		return ".", file.comma && s.whole > 0
	}
	return ".", file.comma && s.openComma == 0 && s.hundreds == 0 && s.units["€"] == 0
}

// countedUnit picks the unit whose cells are numbers, and says whether cells with none are too.
func (t *typing) countedUnit() (key string, bare bool) {
	s := &t.numbers
	plain := s.rows
	for _, k := range slices.Sorted(maps.Keys(s.units)) {
		if plain -= s.units[k]; s.units[k] > s.units[key] {
			key = k
		}
	}
	if given := unitKey(t.given.Unit); s.units[given] > 0 {
		key = given
	} else if plain > s.units[key] && !isCurrency(key) {
		return "", true
	}
	// Beside 50%, a bare 0.5 may be either.
	return key, key != "%" || unitKey(t.given.Unit) == key
}

// asNumbers gives the column as numbers, with the doubts and notes that go with that.
func (t *typing) asNumbers(file *habits, report *Report) *sheet.Column {
	s, c := &t.numbers, t.column()
	mark, sure := t.decimalMark(file)
	mark = cmp.Or(t.given.Decimal, mark)
	key, bare := t.countedUnit()
	c.Unit, c.Numbers = cmp.Or(t.given.Unit, s.spelling[key], t.unit), make([]apd.Decimal, len(c.Texts))
	if key != "" && !spells(c.Unit, key) {
		c.OtherUnit = s.spelling[key]
	}
	otherUnits := 0
	for code, text := range c.Texts {
		if c.Cells[code] == sheet.Empty {
			continue
		}
		n, ok := parseNumeral(text)
		decimal := choose.Either(t.isNative(code), '.', mark[0])
		if c.Cells[code] = sheet.Odd; !ok || n.fits&choose.Either(decimal == '.', point, comma) == 0 {
			continue
		}
		n.set(&c.Numbers[code], decimal)
		if n.unit == "" && (bare || c.Numbers[code].IsZero()) || n.unit != "" && unitKey(n.unit) == key {
			c.Cells[code] = sheet.Typed
		} else {
			c.Numbers[code] = apd.Decimal{}
			otherUnits += int(t.counts[code])
		}
	}
	t.found.Decimal, t.found.Unit = mark, c.Unit
	thousands := choose.Either(mark == ".", ",", ".")
	switch {
	case !sure && t.given.Decimal == "":
		example := choose.Either(s.openComma > s.openPoint, ",", ".")
		report.doubt(c, fmt.Sprintf("a number written like 1%s234 may have a decimal mark or a thousands separator, and is read as %s",
			example, choose.Either(example == mark, "a little over one", "over a thousand")), "decimal_mark", mark, thousands)
	case mark == "," && s.commas+s.openComma+s.openPoint > 0:
		report.note(c.Name, "the comma is the decimal mark, and a point separates thousands")
	case s.openComma > 0:
		report.note(c.Name, "the comma separates thousands")
	}
	if otherUnits > 0 {
		t.mixed = true
		text := fmt.Sprintf("it mixes units, so only its cells %s count as numbers", choose.Either(key == "", "without one", "in "+s.spelling[key]))
		if t.given.Unit == "" {
			report.doubt(c, text, "unit", t.unitChoices(key)...)
		} else {
			markUnsure(c, text)
		}
	} else if key != "" {
		report.note(c.Name, "its numbers are in %s", c.Unit)
	}
	if t.given.Type == "" && t.mayCountTime() {
		report.doubt(c, "its numbers may be dates, as a spreadsheet counts days or Unix counts seconds", "type", "number", "date")
	}
	if s.remarks > 0 {
		report.note(c.Name, "a footnote mark, a bracket or the end of an ordinal is ignored after the number in %s", countOf(s.remarks, "cell"))
	}
	return c
}

func (t *typing) unitChoices(first string) (choices []string) {
	for _, key := range slices.Sorted(maps.Keys(t.numbers.units)) {
		choices = slices.Insert(choices, choose.Either(key == first, 0, len(choices)), t.numbers.spelling[key])
	}
	return choices[:min(len(choices), maxListed)]
}
