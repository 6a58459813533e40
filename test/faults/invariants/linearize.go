package invariants

import (
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/moot/moot/test/faults/history"
)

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

func (o objects[S]) add(name string, call history.Call, apply func(S) (S, bool)) {
	o[name] = append(o[name], step[S]{call, apply})
}

// excuses gives the states to which one call without an answer, begun by the
// given time, can have brought an object. Such a call may take effect at any
// later time, and as a step each would double the search. So it is drawn on only
// when an answer does not fit without it.
type excuses[S comparable] func(name string, state S, by time.Duration) []S

// linearize looks for an order of each object's steps, from the zero state.
func (o objects[S]) linearize(excuse excuses[S], report Report) {
	for name, steps := range o {
		model := (&porcupine.NondeterministicModel{
			Init: func() []any { return []any{*new(S)} },
			Step: func(state, input, _ any) (states []any) {
				s := input.(step[S])
				if next, ok := s.apply(state.(S)); ok {
					return []any{next}
				}
				for _, excused := range excuse(name, state.(S), s.call.End) {
					if next, ok := s.apply(excused); ok {
						states = append(states, next)
					}
				}
				return states
			},
		}).ToModel()
		operations := make([]porcupine.Operation, len(steps))
		for i, s := range steps {
			operations[i] = porcupine.Operation{Input: s, Call: int64(s.call.Start), Return: int64(s.call.End)}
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
		if !slices.Contains(longest, i) && (first.Op == "" || s.call.End < first.End) {
			first = s.call
		}
	}
	return first
}

// unanswered holds, by object, the start of each call of one kind that has no answer.
type unanswered map[string][]time.Duration

func (u unanswered) begun(name string, by time.Duration) (count int) {
	for _, start := range u[name] {
		if start <= by {
			count++
		}
	}
	return count
}
