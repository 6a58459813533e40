package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

const maxLabelBytes = 80

// audit holds a plan against its question. Its errors quote only the asker's own words.
type audit struct {
	*question
	catalog  *sheet.Catalog
	tables   []string
	names    []string // the stems of the tables and columns that the plan uses
	compared []*sheet.Column
	keys     []string
	// negating counts the plan's negations, and excluding those of a value in the question.
	negating, excluding int
	// implied counts the cells in the plan that the question does not spell out.
	implied int
}

// ground checks that a valid plan takes nothing from thin air, and drops nothing
// that the question has. It spells texts as the cells do, and gives the keys of
// the links and concepts that the plan uses.
func ground(catalog *sheet.Catalog, scope string, turns []string, plan *contracts.QueryPlan) (keys []string, _ error) {
	a := &audit{question: readQuestion(turns), catalog: catalog}
	if err := a.plan(plan); err != nil {
		return nil, err
	}
	if scope != "" && !slices.Contains(a.tables, scope) {
		return nil, fmt.Errorf("its plan does not use the table %q", scope)
	}
	for _, output := range plan.Select {
		if !a.fairLabel(output.Name) {
			return nil, errors.New("its plan gives a column of the result a long name, or one with a number of its own")
		}
	}
	if err := a.dropped(); err != nil {
		return nil, err
	}
	if calculator.Check(catalog, plan) != nil {
		return nil, errors.New("its plan does not fit the tables")
	}
	slices.Sort(a.keys)
	return slices.DeleteFunc(slices.Compact(a.keys), func(key string) bool { return key == "" }), nil
}

// fairLabel keeps a number from reaching the answer as a heading.
func (a *audit) fairLabel(name string) bool {
	for _, stem := range stemsOf(name) {
		if _, isNumber := valueOf(stem); isNumber && a.find(stem) == nil && !slices.Contains(a.names, stem) && stem != "first" {
			return false
		}
	}
	return (len(name) <= maxLabelBytes || a.find(name) != nil) && !strings.ContainsFunc(name, unicode.IsControl)
}

func (a *audit) plan(p *contracts.QueryPlan) error {
	a.useTable(p.Table)
	for _, join := range p.Joins {
		// The other way round would repeat rows, and so inflate sums.
		i := slices.IndexFunc(a.catalog.Links, func(l sheet.Link) bool {
			return l.ToTable == join.Table && l.ToColumn == join.Column && l.Table == cmp.Or(join.On.Table, p.Table) && l.Column == join.On.Column
		})
		if i < 0 {
			return errors.New("its plan joins tables where no link leads from the one to the other")
		}
		a.keys = append(a.keys, a.catalog.Links[i].Key)
		a.useTable(join.Table)
	}
	parts := []*contracts.Expression{p.Where, p.Having}
	for i := range p.Select {
		if parts = append(parts, &p.Select[i].Value); !readsTable(p.Select[i].Value) {
			return errors.New("its plan gives a value that is not calculated from the table")
		}
	}
	for i := range p.GroupBy {
		parts = append(parts, &p.GroupBy[i])
	}
	for i := range p.OrderBy {
		parts = append(parts, &p.OrderBy[i].Value)
	}
	for _, part := range parts {
		if err := a.expression(p.Table, part); err != nil {
			return err
		}
	}
	// "The most" is a limit of 1, and "the second most" an offset of 1.
	if p.Limit > 0 && !use(a.withInt(p.Limit)) && p.Limit != 1 || p.Offset > 0 && !use(a.withInt(p.Offset+1)) {
		return errors.New("its plan has a limit or an offset that is not in the question")
	}
	return nil
}

func readsTable(e contracts.Expression) bool {
	switch e.Op {
	case contracts.OpColumn, contracts.OpRow, contracts.OpCount, contracts.OpQuery:
		return true
	default:
		return slices.ContainsFunc(e.Args, readsTable)
	}
}

func (a *audit) useTable(name string) {
	a.tables = append(a.tables, name)
	a.useName(name)
}

// useName accounts for the number in a column called "Q1 sales", where the question names it.
func (a *audit) useName(name string) {
	use(a.find(name))
	a.names = append(a.names, sheet.Words(name)...)
}

func (a *audit) expression(table string, e *contracts.Expression) error {
	if e == nil || a.useConcept(table, e) {
		return nil
	}
	switch e.Op {
	case contracts.OpColumn:
		a.useName(e.Column)
		a.names = append(a.names, sheet.Words(a.catalog.Table(cmp.Or(e.Table, table)).Column(e.Column).Unit)...)
	case contracts.OpQuery:
		return a.plan(e.Query)
	case contracts.OpNumber, contracts.OpText, contracts.OpDate:
		return a.constant(e)
	case contracts.OpEmpty:
		a.negating++
	case contracts.OpNot, contracts.OpNotEqual:
		if a.negating++; a.namesConstant(*e) {
			a.excluding++
		}
	}
	for i := range e.Args {
		var err error
		if column := a.matchedWith(table, e, i); column != nil {
			err = a.cell(column, &e.Args[i])
		} else {
			err = a.expression(table, &e.Args[i])
		}
		if err != nil {
			return err
		}
	}
	return a.expression(table, e.Where)
}

func (a *audit) namesConstant(e contracts.Expression) bool {
	return e.Value != "" && a.find(e.Value) != nil || slices.ContainsFunc(e.Args, a.namesConstant)
}

// useConcept reports whether e is the meaning of a concept that the question names.
func (a *audit) useConcept(table string, e *contracts.Expression) (found bool) {
	for _, concept := range a.catalog.Concepts {
		if !same(concept.Table, &concept.Value, table, e) {
			continue
		}
		for _, name := range concept.Names {
			if use(a.find(name)) {
				a.keys, found = append(a.keys, concept.Key), true
			}
		}
	}
	return found && e.Op != contracts.OpColumn
}

func same(tableA string, a *contracts.Expression, tableB string, b *contracts.Expression) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Op == b.Op && a.Column == b.Column && a.Value == b.Value && a.Overall == b.Overall &&
		(a.Op != contracts.OpColumn || cmp.Or(a.Table, tableA) == cmp.Or(b.Table, tableB)) &&
		(a.Op != contracts.OpQuery || asJSON(a.Query) == asJSON(b.Query)) && same(tableA, a.Where, tableB, b.Where) &&
		slices.EqualFunc(a.Args, b.Args, func(x, y contracts.Expression) bool { return same(tableA, &x, tableB, &y) })
}
