package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// denials are cells by which a plan can say "not".
var denials = strings.Fields("no n false f 0 none")

// constant accepts a number, date or text that the question has.
func (a *audit) constant(e *contracts.Expression) error {
	found := false
	switch e.Op {
	case contracts.OpNumber:
		if value, ok := decimal(e.Value); ok {
			found = use(a.withNumber(value))
		}
	case contracts.OpDate:
		at, ok := moment(e.Value)
		found = ok && a.useDate(at)
	default:
		found = use(a.find(e.Value)) || slices.Contains(a.quoted, e.Value) || a.usePeriod(e.Value)
	}
	if !found {
		return fmt.Errorf("its plan has a %s that is not in the question", e.Op)
	}
	return nil
}

// usePeriod is for what year_month and year_quarter give: 2024-03 and 2024-Q1.
func (a *audit) usePeriod(text string) bool {
	if at, err := time.Parse("2006-01", text); err == nil {
		named := slices.ContainsFunc(a.words, func(w *word) bool { return w.month == int(at.Month()) })
		return named && use(a.withInt(at.Year())) && use(a.withInt(int(at.Month())))
	}
	var year, quarter int
	_, err := fmt.Sscanf(text, "%d-Q%d", &year, &quarter)
	return err == nil && quarter >= 1 && quarter <= 4 && use(a.withInt(year)) && use(a.quarter(quarter))
}

func moment(text string) (time.Time, bool) {
	at, err := time.Parse("2006-01-02T15:04:05", text)
	if err != nil {
		at, err = time.Parse(time.DateOnly, text)
	}
	return at, err == nil
}

// matchedWith gives the column that operand i of e must equal, if that operand is a constant.
func (a *audit) matchedWith(table string, e *contracts.Expression, i int) *sheet.Column {
	if e.Op != contracts.OpEqual && e.Op != contracts.OpNotEqual && e.Op != contracts.OpIn {
		return nil
	}
	other := e.Args[0]
	if i == 0 {
		other = e.Args[len(e.Args)-1]
	}
	if op := e.Args[i].Op; other.Op != contracts.OpColumn || op != contracts.OpText && op != contracts.OpNumber && op != contracts.OpDate {
		return nil
	}
	return a.catalog.Table(cmp.Or(other.Table, table)).Column(other.Column)
}

// cell also accepts one of the column's own values, as France is for "French".
// A text must be one: else a count of 0 would pass for an answer.
func (a *audit) cell(column *sheet.Column, e *contracts.Expression) error {
	a.compared = append(a.compared, column)
	if slices.Contains(denials, strings.ToLower(e.Value)) {
		a.negating++
	}
	if e.Op == contracts.OpText {
		return a.spell(column, e)
	}
	err := a.constant(e)
	number, _, notNumber := apd.NewFromString(e.Value)
	at, isDate := moment(e.Value)
	for i, kind := range column.Cells {
		if err == nil {
			break
		}
		if kind == sheet.Typed && (column.Type == contracts.ColumnNumber && notNumber == nil && column.Numbers[i].Cmp(number) == 0 ||
			column.Type == contracts.ColumnDate && isDate && column.Times[i] == at.Unix()) {
			err, a.implied = nil, a.implied+1
		}
	}
	return err
}

// spell mends the case of a text, which a model that sees no cells cannot know.
func (a *audit) spell(column *sheet.Column, e *contracts.Expression) error {
	var spellings []string
	for i, text := range column.Texts {
		if column.Cells[i] != sheet.Empty && strings.EqualFold(text, e.Value) {
			spellings = append(spellings, text)
		}
	}
	switch {
	case len(spellings) == 0:
		return errors.New("its plan compares a column with a text that none of its cells has")
	case len(spellings) == 1:
		e.Value = spellings[0]
	case !slices.Contains(spellings, e.Value):
		return errors.New("its plan compares a column with a text that the cells spell in several ways")
	}
	if !use(a.find(e.Value)) {
		a.implied++
	}
	if month := monthOf(strings.ToLower(e.Value)); month != 0 {
		use(a.withInt(month))
	}
	return nil
}
