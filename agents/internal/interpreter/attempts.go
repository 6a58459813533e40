package interpreter

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// attempt is a reading with one table as the base.
type attempt struct {
	Reading
	table *sheet.Table
	cost  float64
	// follows says that the last turn is no question by itself, or points to the one before.
	follows bool
	doubted bool
}

// try reads a question with one table as the base, and settles the doubts that make no difference to its answer.
func try(catalog *sheet.Catalog, table *sheet.Table, turns []string, chosen map[string]string) attempt {
	return tryDoubts(catalog, table, turns, chosen, maxDoubts)
}

func tryDoubts(catalog *sheet.Catalog, table *sheet.Table, turns []string, chosen map[string]string, depth int) attempt {
	open := tryOnce(catalog, table, turns, chosen)
	if !open.doubted || depth == 0 || table.Rows() > doubtRows {
		return open
	}
	var first attempt
	var answer []string
	for i, option := range open.Choice.Options {
		with := map[string]string{}
		maps.Copy(with, chosen)
		with[open.Choice.Slot] = option
		a := tryDoubts(catalog, table, turns, with, depth-1)
		values, ok := answerOf(catalog, a.Plan)
		if i == 0 {
			first, answer = a, values
		}
		if i == 0 && a.Reason != "" {
			return a
		} else if !ok || !slices.Equal(values, answer) {
			return open
		}
	}
	first.Slots.Chosen = chosen
	return first
}

// answerOf gives the cells that answer a question. The measure beside the names of a ranking is not among them.
func answerOf(catalog *sheet.Catalog, plan *contracts.QueryPlan) (values []string, ok bool) {
	if plan == nil {
		return nil, false
	}
	result, err := calculator.Run(context.Background(), catalog, plan)
	if err != nil {
		return nil, false
	}
	for _, row := range result.Rows {
		if plan.Limit > 0 {
			row = row[:1]
		}
		values = append(values, fmt.Sprint(row))
	}
	slices.Sort(values)
	return append(values, strconv.Itoa(result.Total)), true
}

func tryOnce(catalog *sheet.Catalog, table *sheet.Table, turns []string, chosen map[string]string) (a attempt) {
	p := &parser{scope: newScope(catalog, table), chosen: chosen}
	a.table = table
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case halt:
			a.Reading, a.follows = cause.Reading, a.follows || p.frame.refers
			a.doubted = p.doubted
		default:
			// A fault in the grammar must not end the node that the question came to.
			a.Reading = Reading{Reason: faulty}
		}
		if a.cost = p.cost; !p.touched {
			a.cost += 2
		}
	}()
	f := p.read(turns[0])
	for _, turn := range turns[1:] {
		p.frame.refers, a.follows = false, false
		next := p.read(turn)
		a.follows = next.refers || !next.asks()
		f = p.followedBy(f, next)
	}
	plan := p.plan(f)
	if err := calculator.Check(catalog, &plan); err != nil {
		p.decline("%s", faulty)
	}
	p.refuseEmpty(&plan)
	a.Reading = Reading{Plan: &plan, Slots: &Slots{Table: table.Name, Turns: turns, Chosen: chosen}, Keys: p.keys, Notes: p.notes, Known: p.known}
	return a
}

const faulty = "I could not make sense of how the question is built. Ask it in other words."

// followUp reads the question as a change to the one before, if it is one.
func followUp(catalog *sheet.Catalog, request Request) (Reading, bool) {
	previous := request.Previous
	if previous == nil || len(previous.Turns) == 0 || !slices.Contains(tablesFor(catalog, request.Table), catalog.Table(previous.Table)) {
		return Reading{}, false
	}
	chosen := map[string]string{}
	maps.Copy(chosen, previous.Chosen)
	maps.Copy(chosen, request.Chosen)
	a := try(catalog, catalog.Table(previous.Table), append(slices.Clone(previous.Turns), request.Text), chosen)
	if a.follows && len(previous.Turns) >= maxTurns {
		return Reading{Reason: "That is too many changes to one question. Ask it in full."}, true
	}
	return a.Reading, a.follows
}

// best reads the question with each table, and gives the reading that assumes least.
func best(catalog *sheet.Catalog, tables []*sheet.Table, request Request) Reading {
	var attempts []attempt
	for _, table := range tables {
		a := try(catalog, table, []string{request.Text}, request.Chosen)
		if table.Name == request.Table {
			a.cost -= 0.1
		}
		if request.Previous != nil && request.Previous.Table == table.Name {
			a.cost -= 0.05
		}
		attempts = append(attempts, a)
	}
	understood := keep(attempts, func(a attempt) bool { return a.Reason == "" })
	if len(understood) == 0 {
		return slices.MaxFunc(attempts, func(a, b attempt) int {
			return cmp.Or(len(a.Known)-len(a.Unknown)-len(b.Known)+len(b.Unknown), cmp.Compare(b.cost, a.cost))
		}).Reading
	}
	least := slices.MinFunc(understood, func(a, b attempt) int { return cmp.Compare(a.cost, b.cost) })
	// A table that the question names, and that declines it, is not replaced by one that takes its noun for granted.
	for _, a := range attempts {
		if a.Reason != "" && least.cost >= 1 && len(a.Known) > len(least.Known) {
			return a.Reading
		}
	}
	tied := keep(understood, func(a attempt) bool { return a.cost < least.cost+0.01 })
	var options []string
	for _, a := range tied {
		if len(tied) == 1 || a.table.Name == request.Chosen["table"] {
			return a.Reading
		}
		options = append(options, a.table.Name)
	}
	return Reading{Choice: &Choice{Slot: "table", Question: "Which table do you mean?", Options: options}, Known: least.Known}
}
