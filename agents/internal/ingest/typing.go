package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// habits is what the whole file shows of how its author writes.
type habits struct {
	comma, semi    bool // the separator
	points, commas int  // the columns that prove each decimal mark
	orders         map[string]bool
}

// typing decides the type of one column.
type typing struct {
	*rawColumn
	given ColumnOptions // by a person
	found ColumnOptions

	values     int // rows that are not blank
	numbers    numberSurvey
	dates      dateSurvey
	blankWords []string
	empty      []string
	mixed      bool // in its units
}

func (r *reading) typed(ctx context.Context) draft {
	d := draft{Table: &sheet.Table{Lines: r.lines}}
	file := &habits{comma: r.comma, semi: r.semi, orders: map[string]bool{}}
	given := byName(r.how.Columns)
	var columns []*typing
	for _, raw := range r.columns {
		if raw == nil || ctx.Err() != nil {
			continue
		}
		t := &typing{rawColumn: raw, given: given[raw.name]}
		t.given.Decimal, t.given.DateOrder = cmp.Or(t.given.Decimal, r.how.Decimal), cmp.Or(t.given.DateOrder, r.how.DateOrder)
		t.survey()
		file.learn(t)
		columns = append(columns, t)
	}
	for _, t := range columns {
		if ctx.Err() == nil {
			d.Columns = append(d.Columns, t.decide(file, &d.report))
			d.found = append(d.found, t.found)
		}
	}
	return d
}

func (t *typing) survey() {
	compact := t.given.Type == contracts.ColumnDate || dateHeader().MatchString(t.name) // 20240131 is otherwise a number
	for code, text := range t.texts {
		if text == "" || slices.Contains(t.given.Empty, text) {
			continue
		}
		rows := int(t.counts[code])
		n, number := parseNumeral(text)
		if number {
			t.numbers.add(&n, rows, t.isNative(code))
		}
		if !number || compact && len(text) == 8 {
			if s, ok := parseStamp(text); (!ok || !t.dates.add(&s, rows)) && !strings.ContainsAny(text, "0123456789") && isBlankWord(text) {
				t.blankWords = append(t.blankWords, text)
				continue
			}
		}
		t.values += rows
	}
}

func (h *habits) learn(t *typing) {
	if s := &t.numbers; s.rows*5 >= t.values*4 {
		if s.points > 0 && s.commas == 0 {
			h.points++
		} else if s.commas > 0 && s.points == 0 {
			h.commas++
		}
	}
	if t.dates.rows*5 >= t.values*4 && t.dates.separator != '.' {
		h.orders[t.dates.shownOrder()] = true
	}
}

// likely is the type that most cells have.
func (t *typing) likely() contracts.ColumnType {
	switch d := &t.dates; {
	case d.rows*2 > t.values && d.rows >= t.numbers.rows && d.seasons*2 <= d.rows && (d.clipped == 0 || d.clipped == t.values && t.clippedAreYears()):
		return contracts.ColumnDate
	case t.numbers.rows*2 > t.values && !t.numbers.areCodes(t.name):
		return contracts.ColumnNumber
	}
	return contracts.ColumnText
}

// clippedAreYears tells Sep-63, as a spreadsheet writes a month, from the day May 12.
func (t *typing) clippedAreYears() bool {
	return !slices.ContainsFunc(t.texts, func(text string) bool { return text != "" && !isBlankWord(text) && !strings.ContainsAny(text, "-'") })
}

func (t *typing) decide(file *habits, report *Report) *sheet.Column {
	var c *sheet.Column
	var trial Report
	kind := cmp.Or(t.given.Type, t.likely())
	t.empty = choose.Either(t.given.Empty != nil, t.given.Empty, t.blankWords)
	switch kind {
	case contracts.ColumnNumber:
		c = t.asNumbers(file, &trial)
	case contracts.ColumnDate:
		c = t.asDates(file, &trial)
	}
	if c != nil && (t.given.Type != "" || t.agrees(c)) {
		c.Type = kind
		t.reportOdd(c, &trial)
	} else {
		trial = Report{}
		c = t.asText(&trial)
	}
	if len(t.empty) > 0 && t.given.Empty == nil {
		trial.note(t.name, "%s counts as empty", strings.Join(t.empty[:min(len(t.empty), maxListed)], " or "))
	}
	t.found.Name, t.found.Type, t.found.Empty = t.name, c.Type, append([]string{}, t.empty...)
	for _, n := range trial.Notes {
		addNote(&report.Notes, n.Column, n.Text)
	}
	for _, n := range trial.Quotes {
		addNote(&report.Quotes, n.Column, n.Text)
	}
	report.Doubts = append(report.Doubts, trial.Doubts[:min(len(trial.Doubts), maxNotes-len(report.Doubts))]...)
	return c
}

func (t *typing) column() *sheet.Column {
	c := &sheet.Column{Name: t.name, Type: contracts.ColumnText, Codes: t.codes, Texts: t.texts, Cells: make([]sheet.Cell, len(t.texts))}
	for code, text := range t.texts {
		if text != "" && !slices.Contains(t.empty, text) {
			c.Cells[code] = sheet.Typed
		}
	}
	return c
}

// agrees allows one odd cell in five, and more if they are a few plain words, as DNF and DSQ among places are.
func (t *typing) agrees(c *sheet.Column) bool {
	typed, odd, kinds, digits := 0, 0, 0, false
	for code, cell := range c.Cells {
		switch cell {
		case sheet.Typed:
			typed += int(t.counts[code])
		case sheet.Odd:
			odd, kinds, digits = odd+int(t.counts[code]), kinds+1, digits || strings.ContainsAny(c.Texts[code], "0123456789")
		}
	}
	if t.mixed && t.given.Unit != "" {
		return true
	}
	return typed >= 4*odd || !t.mixed && typed > odd && (odd == 1 || !digits && kinds <= maxListed)
}

func (t *typing) reportOdd(c *sheet.Column, report *Report) {
	odd, examples := 0, []string{}
	for code, cell := range c.Cells {
		if cell == sheet.Odd {
			if odd += int(t.counts[code]); len(examples) < maxListed {
				examples = append(examples, fmt.Sprintf("%.40q", c.Texts[code]))
			}
		}
	}
	if odd > 0 {
		report.note(c.Name, "calculations leave out %s that cannot be read as a %s", countOf(odd, "cell"), c.Type)
		report.quote(c.Name, "not read as a %s: %s", c.Type, strings.Join(examples, ", "))
	}
}

func (t *typing) asText(report *Report) *sheet.Column {
	t.found = ColumnOptions{}
	detected := t.textBlanks(choose.Either(t.given.Empty == nil, report, &Report{}))
	t.empty = choose.Either(t.given.Empty != nil, t.given.Empty, detected)
	c := t.column()
	switch mostly := t.numbers.rows*2 > t.values; {
	case t.given.Type != "":
	case t.mixed:
		choices := t.unitChoices("")
		report.doubt(c, "it mixes units or currencies, so it is read as text and cannot be added up", "type", "text", "number")
		report.note(c.Name, "its units include %s; with the type number, the option unit picks the one that counts", strings.Join(choices, ", "))
	case mostly && t.numbers.areCodes(t.name):
		report.note(c.Name, "its digits are codes, and stay text")
	case mostly || t.dates.rows*2 > t.values && t.dates.seasons+t.dates.clipped == 0:
		report.note(c.Name, "it is read as text, since too many cells are not written like its %s; the option type overrides that", choose.Either(mostly, "numbers", "dates"))
	}
	return c
}
