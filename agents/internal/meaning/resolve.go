package meaning

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/definitions"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// saying is a definition before it is resolved.
type saying struct {
	name     string
	synonyms []string
	words    string
	value    *contracts.Expression
	table    string
	// onlyType keeps a document to the tables of its own data type.
	onlyType string
	evidence contracts.ConceptEvidence
	tier     contracts.Tier
	replace  bool
	// passing marks a plain "is" in a document, which may be a mere statement.
	passing bool
}

func problemIn(err error) *definitions.Problem {
	problem, _ := errors.AsType[*definitions.Problem](err)
	return problem
}

// load gives the tables that words may be about, with every concept that stands,
// whatever its tier and state.
func (w *work) load(ctx context.Context, words, table, onlyType string) (*sheet.Catalog, error) {
	v, x := *w.view, w.book.expander()
	for _, e := range w.book.concepts() {
		if out := x.expand(e.Key); stands(e) && out.err == nil && lacks(&v, contracts.Concept{Table: e.Says.Table, Value: out.value}) == "" {
			v.Concepts = append(v.Concepts, sheet.Concept{Names: e.Says.Names(), Table: e.Says.Table, Value: out.value, Key: e.Key})
		}
	}
	names := slices.DeleteFunc(v.Pick(words, table), func(name string) bool { return onlyType != "" && v.Table(name).DataType != onlyType })
	loaded, err := v.Load(ctx, names)
	if err != nil {
		return nil, err
	}
	return loaded.Catalog, nil
}

// resolve gives the concept that a saying amounts to, without its synonyms.
func (w *work) resolve(ctx context.Context, s saying) (c contracts.Concept, err error) {
	switch {
	case len(w.view.Tables) == 0:
		return c, refuse(`there is no table in which %q could have a meaning: add one with "moot table upload FILE"`, s.name)
	case s.table != "" && w.view.Table(s.table) == nil:
		return c, contracts.ErrNotFound.Errorf(`there is no table %q: "moot table list" shows the tables`, s.table)
	}
	c = contracts.Concept{Name: tidy(s.name), Table: s.table, Means: tidy(s.words), Source: s.evidence.Source, Document: s.evidence.Document}
	if s.value != nil {
		err = w.takeValue(&c, *s.value)
	} else {
		err = w.takeWords(ctx, &c, s)
	}
	if err == nil {
		c.DataType = w.view.Table(c.Table).DataType
	}
	return c, err
}

func (w *work) takeWords(ctx context.Context, c *contracts.Concept, s saying) error {
	// A word that is defined again stays in its table, unless it cannot.
	home := s.table
	if known := w.book.called(s.name, ""); home == "" && len(known) == 1 {
		home = known[0].Says.Table
	}
	tables, err := w.load(ctx, s.words, home, s.onlyType)
	if err != nil {
		return err
	}
	said := definitions.Definition{Term: c.Name, Words: c.Means, Explicit: !s.passing}
	meant, err := said.Resolve(tables, home)
	if err != nil && home != s.table {
		meant, err = said.Resolve(tables, "")
	}
	if problem := problemIn(err); problem != nil && slices.ContainsFunc(problem.Unknown, func(word string) bool { return mentions(s.name, word) }) && mentions(s.words, s.name) {
		return circle{c.Name, c.Name}
	} else if err != nil {
		return err
	}
	c.Table, c.Value = meant.Table, clone(meant.Written)
	for _, note := range meant.Notes {
		w.note("%s", note)
	}
	return w.bind(c)
}

func (w *work) takeValue(c *contracts.Concept, value contracts.Expression) error {
	if c.Table == "" && len(w.view.Tables) > 1 {
		return refuse("table is missing: with a value, say whose columns it has")
	}
	c.Table, c.Value, c.Means = cmp.Or(c.Table, w.view.Tables[0].Name), clone(value), cmp.Or(c.Means, wordsFor(value))
	return w.bind(c)
}

// bind turns the names of the concepts that one uses into their keys.
func (w *work) bind(c *contracts.Concept) (failure error) {
	walk(&c.Value, c.Table, func(e *contracts.Expression, table string) {
		if e.Op != contracts.OpConcept {
			return
		}
		used, err := w.book.find(e.Value, cmp.Or(e.Table, table))
		for _, link := range reach(w.view.Links, table) {
			if errors.Is(err, contracts.ErrNotFound) {
				used, err = w.book.find(e.Value, link.ToTable)
			}
		}
		if err != nil && spelling(e.Value) == spelling(c.Name) {
			err = circle{c.Name, c.Name}
		}
		*e, failure = contracts.Expression{Op: contracts.OpConcept, Value: used.Key}, cmp.Or(failure, err)
	})
	return failure
}

// wordsFor spells an expression out, for a definition that came without words.
func wordsFor(e contracts.Expression) string {
	if len(e.Args) == 0 {
		return cmp.Or(e.Column, e.Value, string(e.Op))
	}
	var args []string
	for _, arg := range e.Args {
		if args = append(args, wordsFor(arg)); len(arg.Args) > 1 {
			args[len(args)-1] = "(" + args[len(args)-1] + ")"
		}
	}
	signs := map[contracts.Operator]string{
		contracts.OpAdd: "+", contracts.OpSubtract: "-", contracts.OpMultiply: "*", contracts.OpDivide: "/", contracts.OpAnd: "and", contracts.OpOr: "or",
		contracts.OpEqual: "=", contracts.OpNotEqual: "!=", contracts.OpLess: "<", contracts.OpAtMost: "<=", contracts.OpGreater: ">", contracts.OpAtLeast: ">=",
	}
	if sign, ok := signs[e.Op]; ok {
		return strings.Join(args, " "+sign+" ")
	}
	return fmt.Sprintf("%s(%s)", e.Op, strings.Join(args, ", "))
}

// verify refuses a book in which a concept cannot be calculated, or spoils one
// that is built on it.
func (w *work) verify(ctx context.Context, key string) error {
	if err := w.calculable(ctx, w.book, key); err != nil {
		return err
	}
	for _, user := range w.book.usedBy(key) {
		if err := w.calculable(ctx, w.book, user); refused(err) && stands(w.book[user]) && w.calculable(ctx, w.before, user) == nil {
			return refuse("%q is built on %q, and would no longer work: %s", w.book[user].Says.Name, w.book[key].Says.Name, detail(err))
		} else if err != nil && !refused(err) {
			return err
		}
	}
	return nil
}

func (w *work) calculable(ctx context.Context, b book, key string) error {
	c, out := b[key].Says, b.expander().expand(key)
	if _, circular := errors.AsType[circle](out.err); circular {
		return out.err
	} else if out.err != nil {
		return refuse("%v", out.err)
	}
	if lost := lacks(w.view, contracts.Concept{Table: c.Table, Value: out.value}); lost != "" {
		return refuse("%q needs %s", c.Name, lost)
	}
	names := []string{c.Table}
	walk(&out.value, c.Table, func(e *contracts.Expression, own string) { names = append(names, cmp.Or(e.Table, own)) })
	plan, links := &contracts.QueryPlan{Table: c.Table, Select: []contracts.PlanOutput{{Name: c.Name, Value: out.value}}}, reach(w.view.Links, c.Table)
	for _, link := range slices.Backward(links) {
		if slices.Contains(names, link.ToTable) {
			on := contracts.Expression{Op: contracts.OpColumn, Table: link.Table, Column: link.Column}
			names, plan.Joins = append(names, link.Table), slices.Insert(plan.Joins, 0, contracts.PlanJoin{Table: link.ToTable, Column: link.ToColumn, On: on})
		}
	}
	loaded, err := w.view.Load(ctx, slices.Compact(slices.Sorted(slices.Values(names))))
	if err != nil {
		return err
	}
	for _, t := range loaded.Tables {
		// The item has one label, and must not tell of a table to those who may not know of it.
		if w.view.Table(t.Name).DataType != w.view.Table(c.Table).DataType {
			return refuse("%q would join %q and %q, whose data types differ: define it within one data type", c.Name, c.Table, t.Name)
		}
	}
	if err := calculator.Check(loaded.Catalog, plan); err != nil {
		return refuse("%q cannot be calculated: %s", c.Name, detail(err))
	}
	return nil
}
