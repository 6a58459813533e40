package wording

import (
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/contracts"
)

// spot is a cell of the result.
type spot struct{ row, column int }

// entry is a name that a sentence may use: a cell's, or else the plan's.
type entry struct {
	words tokens
	cell  *spot
}

// lexicon has all that a sentence may state.
type lexicon struct {
	answer
	entries   map[string][]entry // by their first token
	numbers   map[spot]*big.Rat
	constants []*big.Rat
	counts    []int // limits and offsets
	units     []tokens
}

func newLexicon(a answer) *lexicon {
	l := &lexicon{answer: a, entries: map[string][]entry{}, numbers: map[spot]*big.Rat{}}
	l.addPlan(a.plan)
	walk(a.plan, l.addExpression)
	for _, column := range a.result.Used {
		l.add(nil, clean(column.Unit))
	}
	for c, column := range a.result.Columns {
		if unit := tokenize(clean(column.Unit)); len(unit) > 0 {
			l.units = append(l.units, unit)
		}
		for r, row := range a.result.Rows {
			l.addCell(spot{r, c}, row[c])
		}
	}
	return l
}

func (l *lexicon) add(cell *spot, names ...string) {
	for _, name := range names {
		if words := tokenize(name); len(words) > 0 {
			l.entries[words[0].lower] = append(l.entries[words[0].lower], entry{words, cell})
		}
	}
}

// addName adds a table or column, and each of its words, in either number.
func (l *lexicon) addName(name string) {
	l.add(nil, clean(name), readable(name), plural(readable(name)))
	for _, word := range tokenize(readable(name)) {
		if isWord(word.text) {
			l.add(nil, word.text, strings.TrimSuffix(word.text, "s"), word.text+"s")
		}
	}
}

func (l *lexicon) addPlan(plan *contracts.QueryPlan) {
	l.addName(plan.Table)
	for _, join := range plan.Joins {
		l.addName(join.Table)
		l.addName(join.Column)
	}
	l.counts = append(l.counts, plan.Limit, plan.Offset)
	// The template's own phrases are taken whole, so that nothing in them passes for a value of the result.
	p := phraser{plan, l.result}
	l.add(nil, p.selection())
	for _, condition := range []*contracts.Expression{plan.Where, plan.Having} {
		if condition != nil {
			l.add(nil, p.condition(*condition, false))
		}
	}
	for _, key := range plan.OrderBy {
		l.add(nil, p.sortKey(key))
	}
	l.add(nil, p.phrases(plan.GroupBy)...)
	for _, output := range plan.Select {
		l.add(nil, p.phrase(output.Value), plural(p.phrase(output.Value)))
		if isCondition(output.Value) || output.Value.Query != nil {
			l.add(nil, p.condition(output.Value, false), p.condition(output.Value, true))
		}
	}
}

func (l *lexicon) addExpression(e contracts.Expression) {
	switch e.Op {
	case contracts.OpColumn:
		l.addName(e.Column)
	case contracts.OpQuery:
		l.addPlan(e.Query)
	case contracts.OpNumber:
		if n, ok := new(big.Rat).SetString(e.Value); ok {
			l.constants = append(l.constants, n)
		}
	case contracts.OpText, contracts.OpDate:
		l.add(nil, clean(e.Value))
		l.add(nil, spellings(e.Value)...)
		if t, err := time.Parse(time.DateOnly, e.Value); err == nil {
			l.add(nil, t.Format("January 2006"), t.Format("January"))
			l.constants = append(l.constants, big.NewRat(int64(t.Year()), 1))
		}
	}
	for _, arg := range e.Args {
		l.add(nil, monthName(e.Args[0], arg.Value))
	}
}

func (l *lexicon) addCell(at spot, v calculator.Value) {
	switch v.Kind {
	case calculator.Number:
		l.numbers[at], _ = new(big.Rat).SetString(v.Text)
		l.add(&at, monthName(l.plan.Select[at.column].Value, v.Text))
	case calculator.Unknown:
		l.add(&at, "empty", "unknown")
	default:
		l.add(&at, l.cell(at.row, at.column), clean(v.Text), clean(v.Written))
		l.add(&at, spellings(v.Text)...)
	}
}

// spellings gives other ways to write a date, month or quarter that is in ISO form.
func spellings(text string) (all []string) {
	if t, err := time.Parse(time.DateOnly, text); err == nil {
		for _, layout := range []string{"January 2, 2006", "January 2 2006", "2 January 2006", "Jan 2, 2006", "2 Jan 2006"} {
			all = append(all, t.Format(layout))
		}
	} else if t, err := time.Parse("2006-01", text); err == nil {
		all = []string{t.Format("January 2006"), t.Format("Jan 2006")}
	} else if year, quarter, found := strings.Cut(text, "-Q"); found && len(text) == len("2006-Q1") {
		all = []string{"Q" + quarter + " " + year}
	}
	return all
}

// mention is a run of tokens that states a name or a number.
type mention struct {
	start, end int
	cells      []spot // that it can stand for
	free       bool   // whether it can also stand for something of the plan, or be an ordinary word
}

// name finds the longest name at a token. Of cells that differ only in case, it prefers the one so written.
func (l *lexicon) name(t tokens, i int) mention {
	m := mention{start: i, end: i}
	var exact []spot
	for _, e := range l.entries[t.at(i)] {
		end := i + len(e.words)
		if end < m.end || !t[i:].startsWith(e.words) {
			continue
		} else if end > m.end {
			m, exact = mention{start: i, end: end}, nil
		}
		if e.cell == nil {
			m.free = true
		} else if m.cells = append(m.cells, *e.cell); t[i:end].String() == e.words.String() {
			exact = append(exact, *e.cell)
		}
	}
	plain := !slices.ContainsFunc(t[i:m.end], func(w token) bool {
		return !isMark(w.text) && (!ordinary[w.lower] || i > 0 && w.text != w.lower)
	})
	if m.free = m.free || plain; plain || exact != nil {
		m.cells = exact
	}
	return m
}

// cellsStating finds the cells that a figure can stand for.
func (l *lexicon) cellsStating(f figure) (cells []spot) {
	for at, number := range l.numbers {
		unit, op := l.result.Columns[at.column].Unit, l.plan.Select[at.column].Value.Op
		counted := op == contracts.OpCount || op == contracts.OpCountDistinct
		if f.percent && unit == "" && op == contracts.OpDivide {
			number = new(big.Rat).Mul(number, big.NewRat(100, 1))
		}
		wrongUnit := f.percent && (counted || unit != "" && !strings.HasPrefix(unit, "%") && !strings.HasPrefix(unit, "per")) ||
			f.currency != "" && (counted || unit == "%" || isCurrency(unit) && unit != f.currency)
		if !wrongUnit && f.states(number) {
			cells = append(cells, at)
		}
	}
	return cells
}
