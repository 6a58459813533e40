// Package invariants judges histories. Each file is one promise. A check reports
// only what no correct swarm could have answered, and one that cannot reach a
// verdict reports that. The package makes no compatibility promise.
package invariants

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/moot/moot/test/faults/history"
)

// Report takes one violation.
type Report func(format string, args ...any)

// Invariant is one promise. Check is given each round's history in turn, and may
// remember a little of earlier ones.
type Invariant struct {
	Name  string
	Check func(history.History, Report)
}

// All gives the invariants for one run.
func All() []Invariant {
	return []Invariant{
		{"linearizable state", checkState},
		{"linearizable locks", checkLocks},
		{"each submit once", checkSubmits},
		{"one result", checkResults},
		{"rising fences", new(fences).check},
		{"full terms", checkTerms},
		{"nothing lost later", new(keepsakes).check},
		{"equal states", checkHashes},
		{"no stray error", checkErrors},
	}
}

// Check gives the violations in one round.
func Check(all []Invariant, h history.History) (violations []string) {
	for _, invariant := range all {
		invariant.Check(h, func(format string, args ...any) {
			violations = append(violations, invariant.Name+": "+fmt.Sprintf(format, args...))
		})
	}
	return violations
}

// searchLimit bounds the time, and with it the memory, of the search for one object's order.
var searchLimit = 30 * time.Second

// step is one call as it bears on an object with the state S. apply gives the
// state after it, or false if its answer does not fit.
type step[S comparable] struct {
	call  history.Call
	apply func(S) (S, bool)
}

// objects holds the steps of independent objects, by name.
type objects[S comparable] map[string][]step[S]

// add leaves out a call that was not done. One whose outcome is unknown stays open
// for ever, so that it may come last, which is the same as never.
func (o objects[S]) add(name string, call history.Call, apply func(S) (S, bool)) {
	if call.Outcome() != history.NotDone {
		o[name] = append(o[name], step[S]{call, apply})
	}
}

// linearize looks for an order of each object's steps, from the zero state.
func (o objects[S]) linearize(report Report) {
	model := porcupine.Model{
		Init: func() any { return *new(S) },
		Step: func(state, input, _ any) (bool, any) {
			next, ok := input.(step[S]).apply(state.(S))
			return ok, next
		},
	}
	for name, steps := range o {
		operations := make([]porcupine.Operation, len(steps))
		for i, s := range steps {
			operations[i] = porcupine.Operation{Input: s, Call: int64(s.call.Start), Return: int64(s.call.End)}
			if s.call.Outcome() == history.Unknown {
				operations[i].Return = math.MaxInt64
			}
		}
		switch porcupine.CheckOperationsTimeout(model, operations, searchLimit) {
		case porcupine.Ok:
		case porcupine.Illegal:
			_, info := porcupine.CheckOperationsVerbose(model, operations, searchLimit)
			report("no order explains the %d calls on %q; the first that fits none is %v", len(steps), name, misfit(steps, info))
		default:
			report("inconclusive: no verdict on the %d calls on %q within %v", len(steps), name, searchLimit)
		}
	}
}

// misfit is the first call to end among those that the longest order leaves out.
func misfit[S comparable](steps []step[S], info porcupine.LinearizationInfo) (first history.Call) {
	var longest []int
	for _, order := range slices.Concat(info.PartialLinearizations()...) {
		if len(order) > len(longest) {
			longest = order
		}
	}
	for i, s := range steps {
		if !slices.Contains(longest, i) && s.call.Outcome() != history.Unknown && (first.Op == "" || s.call.End < first.End) {
			first = s.call
		}
	}
	return first
}
