package investigator

import (
	"context"
	"errors"
	"slices"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// open reads what the task may use, once.
func (w *work) open(ctx context.Context) (err error) {
	if w.view == nil {
		w.view, err = w.tables.Open(ctx, w.client)
	}
	return err
}

func (w *work) hasTable(name string) bool {
	return w.view.Table(name) != nil || slices.ContainsFunc(w.view.Withheld, func(t catalog.Withheld) bool { return t.Name == name })
}

// read shows which words of a question the domain knows. A5 may not ask A0, and
// calculates nothing: it only looks at what the interpreter makes of the words.
func (w *work) read(ctx context.Context, question, table string) (interpreter.Reading, error) {
	if err := w.open(ctx); err != nil {
		return interpreter.Reading{}, err
	}
	loaded, err := w.view.Load(ctx, w.view.Pick(question, table))
	if unreadable, ok := errors.AsType[*catalog.Unreadable](err); ok {
		return interpreter.Reading{Reason: unreadable.Error()}, nil
	} else if err != nil {
		return interpreter.Reading{}, err
	}
	return interpreter.Interpret(loaded.Catalog, interpreter.Request{Text: question, Table: table}), nil
}

// knows reports whether a term has a meaning in one of its questions, or with none by itself.
func (w *work) knows(ctx context.Context, term, table string, questions []string) (bool, error) {
	if questions = slices.DeleteFunc(slices.Clone(questions), func(q string) bool { return !shareWord(q, term) }); len(questions) == 0 {
		questions = []string{term}
	}
	for _, question := range questions {
		reading, err := w.read(ctx, question, table)
		if err != nil {
			return false, err
		}
		has := func(words string) bool { return shareWord(words, term) }
		if reading.Plan != nil || reading.Choice != nil || slices.ContainsFunc(reading.Known, has) && !slices.ContainsFunc(reading.Unknown, has) {
			return true, nil
		}
	}
	return false, nil
}

func shareWord(a, b string) bool {
	others := english.Tokens(b)
	return slices.ContainsFunc(english.Tokens(a), func(t english.Token) bool {
		return slices.ContainsFunc(others, func(other english.Token) bool { return other.Stem == t.Stem })
	})
}

// columnsOf gives the columns of its own table that a plan uses.
func columnsOf(plan *contracts.QueryPlan) (columns []string) {
	var visit func(*contracts.Expression)
	visit = func(e *contracts.Expression) {
		if e == nil {
			return
		}
		if e.Op == contracts.OpColumn && (e.Table == "" || e.Table == plan.Table) {
			columns = append(columns, e.Column)
		}
		visit(e.Where)
		for i := range e.Args {
			visit(&e.Args[i])
		}
	}
	visit(&contracts.Expression{Where: plan.Where, Args: plan.GroupBy})
	visit(plan.Having)
	for _, output := range plan.Select {
		visit(&output.Value)
	}
	for _, key := range plan.OrderBy {
		visit(&key.Value)
	}
	return choose.Distinct(columns)
}
