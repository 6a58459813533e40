package graph

import (
	"fmt"

	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

const (
	// traceLife is how long a trace waits for its next span. An agent's own span
	// comes only when the agent ends.
	traceLife = 3600 * timers.Second
	// afterBreak lets exporters catch up when the swarm has been away.
	afterBreak = 300 * timers.Second
	// sweepEvery lets traces that came one by one go in a few entries.
	sweepEvery = 60 * timers.Second
)

// Traces stand on two shelves, each with its own bound, so that a flood of
// unrelated spans pushes out no agent's trace.
const (
	unrelated byte = iota
	withSteps
)

var (
	byExpiry = store.DomainTable[store.Empty](store.TracesByExpiry) // by shelf, time and id
	stocks   = store.DomainTable[stock](store.TraceStock)           // one row, while there are traces
)

type stock struct {
	spans   [2]int64 // by shelf
	sweepAt int64
}

func (s *stock) Fields(c *store.Codec) {
	store.Int(c, 1, &s.spans[unrelated])
	store.Int(c, 2, &s.spans[withSteps])
	store.Int(c, 3, &s.sweepAt)
}

func (s *stock) timer() timers.Timer { return timers.Timer{Due: s.sweepAt, Kind: timers.TraceExpiry} }

func (t *trace) shelf() byte {
	if len(t.steps) > 0 {
		return withSteps
	}
	return unrelated
}

func (t *trace) expiryKey() store.Key { return store.K().Byte(t.shelf()).Int(t.expires).Tail(t.id) }

func (s *stock) remove(tx *store.Tx, t *trace) {
	byExpiry.Delete(tx, t.expiryKey())
	s.spans[t.shelf()] -= t.size()
}

// oldest gives the trace on a shelf that has been quiet for longest, or no id.
func oldest(tx *store.Tx, shelf byte) (expires int64, id string) {
	key, row := byExpiry.First(tx, store.K().Byte(shelf))
	if row == nil {
		return 0, ""
	}
	return key.Int(), key.Tail()
}

// keep gives a trace that has grown a new term, and pushes out the oldest others
// to make room for it.
func (a *Area) keep(tx *store.Tx, was, t *trace) {
	s := stocks.GetOrZero(tx, nil)
	if was.size() > 0 {
		s.remove(tx, was)
	}
	for s.spans[t.shelf()]+t.size() > a.Limits.Spans {
		_, id := oldest(tx, t.shelf())
		a.discard(tx, s, id)
	}
	t.expires = tx.Now + traceLife
	byExpiry.Insert(tx, t.expiryKey(), &store.Empty{})
	if s.spans[t.shelf()] += t.size(); s.sweepAt == 0 {
		s.sweepAt = t.expires
		s.timer().Set(tx)
	}
	stocks.Put(tx, nil, s)
}

func (a *Area) discard(tx *store.Tx, s *stock, id string) {
	t := loadTrace(tx, id)
	a.settle(tx, t)
	s.remove(tx, t)
	traces.Delete(tx, store.K().Tail(id))
}

// ExpireTraces is the callback of timers.TraceExpiry.
func (a *Area) ExpireTraces(tx *store.Tx, _ string) {
	s := stocks.GetOrZero(tx, nil)
	if s.sweepAt = tx.Since + afterBreak; s.sweepAt <= tx.Now {
		s.sweepAt = a.sweep(tx, s)
	}
	if s.sweepAt == 0 {
		stocks.Delete(tx, nil)
		return
	}
	s.timer().Set(tx)
	stocks.Put(tx, nil, s)
}

// sweep discards the traces whose time has come, and says when to go on, if ever.
func (a *Area) sweep(tx *store.Tx, s *stock) (next int64) {
	for _, shelf := range [...]byte{unrelated, withSteps} {
		expires, id := oldest(tx, shelf)
		for ; id != "" && expires <= tx.Now; expires, id = oldest(tx, shelf) {
			if tx.Busy() {
				return tx.Now
			}
			a.discard(tx, s, id)
		}
		if due := max(expires, tx.Now+sweepEvery); id != "" && (next == 0 || due < next) {
			next = due
		}
	}
	return next
}

func auditTraces(tx *store.Tx) error {
	s := stocks.GetOrZero(tx, nil)
	var spans [2]int64
	rows := 0
	for id, t := range traces.Scan(tx, nil) {
		if t.id = id.Tail(); byExpiry.Get(tx, t.expiryKey()) == nil || !s.timer().IsSet(tx) {
			return fmt.Errorf("no timer will remove trace %s", t.id)
		}
		spans[t.shelf()] += t.size()
		rows++
	}
	if spans != s.spans || rows != byExpiry.Len(tx) {
		return fmt.Errorf("%d traces have %d spans, and %d are counted in %d", rows, spans, s.spans, byExpiry.Len(tx))
	}
	return nil
}

// Reset cancels the timer of the domain's traces, for when they are dropped.
func Reset(tx *store.Tx) {
	if s := stocks.Get(tx, nil); s != nil {
		s.timer().Cancel(tx)
	}
}
