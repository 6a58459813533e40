package graph

import (
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/terms"
	"github.com/moot/moot/fsm/internal/timers"
)

// intake counts what a call had no room for.
type intake struct{ spans, edges int }

func (i *intake) Fields(c *store.Codec) {
	store.Int(c, 1, &i.spans)
	store.Int(c, 2, &i.edges)
}

func (a *Area) observeSpans(tx *store.Tx, c *ops.Call, in *contracts.ObserveSpans) (*intake, error) {
	if err := terms.Event(contracts.EdgeObserved).MaySend(tx, c); err != nil {
		return nil, err
	}
	lost := new(intake)
	for _, arrived := range in.Traces {
		t := loadTrace(tx, arrived.TraceID)
		was := *t
		if lost.spans += t.add(arrived.Spans, tx.Now, a.Limits.Spans); t.size() == was.size() {
			continue
		}
		t.reporter = c.Caller.Account
		a.keep(tx, &was, t)
		// One span can complete thousands of edges.
		if tx.Busy() && len(t.steps) > 0 {
			timers.Timer{Due: tx.Now, Kind: timers.TraceEdges, ID: t.id}.Set(tx)
		} else {
			lost.edges += a.settle(tx, t)
		}
		t.save(tx)
	}
	return lost, nil
}

func (a *Area) showIntake(_ *store.Tx, _ *ops.Call, _ *contracts.ObserveSpans, lost *intake) (*contracts.SpansObserved, error) {
	out := &contracts.SpansObserved{Rejected: lost.spans, Warnings: []string{}}
	if lost.spans > 0 {
		out.Warnings = append(out.Warnings, fmt.Sprintf(
			"a trace may have %d spans of agents and tools, and %d others: start a new trace for each job", maxSteps, maxLinks))
	}
	if lost.edges > 0 {
		out.Warnings = append(out.Warnings, fmt.Sprintf("the graph has the %d relations that a domain may have, and takes no new one: %s", a.Limits.Relations, makeRoom))
	}
	return out, nil
}

// SettleTrace is the callback of timers.TraceEdges.
func (a *Area) SettleTrace(tx *store.Tx, id string) {
	if t := loadTrace(tx, id); t.size() > 0 {
		a.settle(tx, t)
		t.save(tx)
	}
}

// settle brings the graph from what the trace's earlier spans gave to what all of
// them give. So the outcome is that of the whole, however it came in pieces.
// It counts the edges that had no room. The caller saves t.
func (a *Area) settle(tx *store.Tx, t *trace) (dropped int) {
	if t.linksDone == len(t.links) && t.stepsDone == len(t.steps) {
		return 0
	}
	before, after := derive(t.links[:t.linksDone], t.steps[:t.stepsDone]), derive(t.links, t.steps)
	t.linksDone, t.stepsDone = len(t.links), len(t.steps)

	// A trace announces each relation once. Else a subscriber that is traced too
	// would set itself off for ever.
	announced := map[edge]bool{}
	for _, s := range before {
		announced[s.edge] = true
	}
	for _, s := range without(before, after) {
		retract(tx, s.edge, s.at)
	}
	for _, s := range without(after, before) {
		var kept bool
		seen := once(s.at, contracts.SourceOTLP, 1)
		if s.inferred {
			seen, kept = guessed(s.at), a.guess(tx, s.edge, s.at)
		} else {
			kept = a.observe(tx, s.edge, seen)
		}
		if !kept {
			dropped++
		}
		a.tell(tx, s.from, s.at)
		if !announced[s.edge] {
			announced[s.edge] = true
			if err := a.announce(tx, s.edge, seen, store.Event{Principal: t.reporter, TraceID: t.id}); err != nil {
				panic(err) // followers refuse only what an account publishes
			}
		}
	}
	return dropped
}

func without(all, these []sighting) (rest []sighting) {
	left := make(map[sighting]bool, len(these))
	for _, s := range these {
		left[s] = true
	}
	for _, s := range all {
		if !left[s] {
			rest = append(rest, s)
		}
	}
	return rest
}
