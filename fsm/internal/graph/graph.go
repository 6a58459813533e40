// Package graph keeps each domain's relations: who delegates to whom, and who
// uses which server and tool. They come from published events, from delegated
// tasks and from the spans of traces.
//
// A relation is one row, and an observation touches no other relation. What a
// relation shows does not depend on the order of its observations.
//
// The package makes no compatibility promise.
package graph

import (
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/events"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

// Watcher hears of each edge from a name, in the transaction that observes it,
// also when the graph is full. at is when the name acted: never after tx.Now,
// but for a span or a task that waited it may be long before, and before what an
// earlier call said.
type Watcher func(tx *store.Tx, name string, at int64)

// Limits are the bounds of one domain.
type Limits struct {
	Relations int64
	// Spans bounds what the traces with agents or tools hold, and as much again the others.
	Spans int64
	// Commits wait for a call, so one looks at only so many relations for its page,
	// and visits only so many names and relations to find its way from a root.
	Looks, Visits int
}

// UsualLimits gives those of a real swarm.
func UsualLimits() Limits {
	return Limits{Relations: contracts.MaxRelations, Spans: 100_000, Looks: 5000, Visits: 50_000}
}

// Area is the graph, with what it needs from other areas.
type Area struct {
	Feed     *events.Area
	Limits   Limits
	Watchers []Watcher
}

// Register adds the area's operations.
func (a *Area) Register(r *ops.Registry) {
	ops.Write(r, contracts.GraphGet, recordRead, a.get)
	ops.Write(r, contracts.GraphForget, a.forget, showForgotten)
	ops.Write(r, contracts.GraphObserve, a.observeSpans, a.showIntake)
}

// Follow is the follower that takes in the edges which accounts publish.
func (a *Area) Follow(tx *store.Tx, e events.Recorded) error {
	if e.Type != contracts.EdgeObserved || !e.Published {
		return nil
	}
	published, err := contracts.ParseEdge(e.Payload())
	if published == nil {
		return err
	}
	seen := once(tx.Now, published.SignalSource, *published.Confidence)
	seen.modes = modesOf(published.Mode)
	if !a.observe(tx, edge{published.From, published.Kind, published.To}, seen) {
		return contracts.ErrGraphFull.Errorf("the graph has the %d relations that a domain may have, and this one is new: %s", a.Limits.Relations, makeRoom)
	}
	a.tell(tx, published.From, tx.Now)
	return nil
}

// FollowTasks is the reaction that takes in delegated tasks. It never fails a claim.
func (a *Area) FollowTasks(tx *store.Tx, e store.Event) error {
	if e.Type != tasks.Delegated {
		return nil
	}
	d := tasks.DelegationOf(tx, e)
	delegation, seen := edge{d.From, contracts.EdgeDelegation, d.To}, once(tx.Now, contracts.SourceTask, 1)
	a.observe(tx, delegation, seen)
	a.tell(tx, d.From, d.SubmittedAt)
	if d.AnswersEdge {
		return nil
	}
	return a.announce(tx, delegation, seen, e)
}

func (a *Area) tell(tx *store.Tx, name string, at int64) {
	for _, watch := range a.Watchers {
		watch(tx, name, min(at, tx.Now))
	}
}

// announce publishes an edge that moot itself has found, and has counted already.
func (a *Area) announce(tx *store.Tx, e edge, seen tally, cause store.Event) error {
	cause.Type = contracts.EdgeObserved
	cause.Payload = ops.Object{}.Text("kind", string(e.kind)).Text("from", e.from).Text("to", e.to).Text("mode", string(modeNames[seen.modes])).
		JSON("confidence", strconv.FormatFloat(seen.sureness(), 'f', -1, 64)).Text("signal_source", seen.source).String()
	return a.Feed.Add(tx, cause)
}
