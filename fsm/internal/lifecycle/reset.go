package lifecycle

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/approvals"
	"github.com/moot/moot/fsm/internal/documents"
	"github.com/moot/moot/fsm/internal/evaluations"
	"github.com/moot/moot/fsm/internal/events"
	"github.com/moot/moot/fsm/internal/graph"
	"github.com/moot/moot/fsm/internal/knowledge"
	"github.com/moot/moot/fsm/internal/learning"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/locks"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/proposals"
	"github.com/moot/moot/fsm/internal/retention"
	"github.com/moot/moot/fsm/internal/schedules"
	"github.com/moot/moot/fsm/internal/state"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tables"
	"github.com/moot/moot/fsm/internal/tasks"
	"github.com/moot/moot/fsm/internal/timers"
)

// One step reads at most so many knowledge items, or bytes of their values.
const (
	itemsAtOnce = 2000
	bytesAtOnce = 8 << 20
)

var resets = store.DomainTable[reset](store.Resets) // one row: the last

type reset struct {
	number  uint64
	by      string
	time    int64
	running bool

	// What it has found in the knowledge so far.
	after   string
	saved   int64
	highest uint64 // version
}

func (r *reset) Fields(c *store.Codec) {
	store.Uint(c, 1, &r.number)
	store.String(c, 2, &r.by)
	store.Int(c, 3, &r.time)
	store.Bool(c, 4, &r.running)
	store.String(c, 5, &r.after)
	store.Int(c, 6, &r.saved)
	store.Uint(c, 7, &r.highest)
}

func resetWaitKey(tx *store.Tx) store.WaitKey { return tx.Domain().WaitKey(store.Resets, "") }

// beginReset joins a reset that is under way, since nothing has been added since.
func beginReset(tx *store.Tx, c *ops.Call, _ *contracts.ResetDomain) (*store.Count, error) {
	if err := unlimited(&c.Caller); err != nil {
		return nil, err
	}
	r := resets.GetOrZero(tx, nil)
	if !r.running {
		r = &reset{number: r.number + 1, by: c.Caller.Account, time: tx.Now, running: true}
		ledger.Append(tx, contracts.LedgerDomainReset, r.by, c.Caller.Domain, ops.Object{}.Number("reset", int64(r.number)))
		access.SetClosed(tx, true)
		r.step(tx)
	}
	return &store.Count{N: int64(r.number)}, nil
}

// GoOn is the callback of timers.DomainReset.
func GoOn(tx *store.Tx, _ string) {
	if r := resets.GetOrZero(tx, nil); r.running {
		r.step(tx)
	}
}

// step starts from the top each time, since timers go on in a closed domain and
// may have made more work. So the last step finds nothing that reaches beyond
// the domain's own tables.
func (r *reset) step(tx *store.Tx) {
	if approvals.Reset(tx, r.by) && proposals.Reset(tx) && tasks.Reset(tx) && locks.Reset(tx) && schedules.Reset(tx) && r.saveConfirmed(tx) {
		r.finish(tx)
	} else {
		timers.Timer{Due: tx.Now + 1, Kind: timers.DomainReset}.Set(tx) // in another entry
	}
	resets.Put(tx, nil, r)
}

// saveConfirmed reports whether it has seen the last item.
func (r *reset) saveConfirmed(tx *store.Tx) bool {
	seen, bytes := 0, 0
	for item := range knowledge.Standings(tx, r.after) {
		if seen++; seen > itemsAtOnce || bytes > bytesAtOnce || tx.Busy() {
			return false
		}
		if r.after, r.highest = item.Key, max(r.highest, item.Version); item.Value != "" {
			carried.Put(tx, carriedKey(r.number, item.Key), &carriedItem{item.Value, item.Tier, item.Label})
			r.saved, bytes = r.saved+1, bytes+len(item.Value)
		}
	}
	return true
}

func (r *reset) finish(tx *store.Tx) {
	retention.Reset(tx)
	graph.Reset(tx)
	events.Reset(tx)
	state.Reset(tx)
	tasks.ResetCounts(tx)
	schedules.ResetCounts(tx)
	knowledge.Reset(tx, r.highest)
	tables.Reset(tx)
	documents.Reset(tx)
	evaluations.Reset(tx)
	learning.Reset(tx)
	tx.DropTables(dropped...)
	if r.saved > 0 {
		addSource(tx, r.number, &source{r.saved, r.by, r.time})
	}
	r.running, r.after = false, ""
	access.SetClosed(tx, false)
	tx.WakeAll(resetWaitKey(tx))

	name, choices := access.Settings(tx).Name, []string{}
	for _, s := range allSources(tx) {
		choices = append(choices, s.Name)
	}
	tx.Emit(store.Event{Type: contracts.EventDomainReset.Name(), Subject: name, Principal: r.by})
	tx.Emit(store.Event{
		Type: contracts.EventCarryoverChoiceNeeded.Name(), Subject: name, Principal: r.by,
		Payload: ops.Object{}.Text("name", name).Texts("sources", choices).String(),
	})
}

func underWay(tx *store.Tx, number *store.Count) bool {
	r := resets.GetOrZero(tx, nil)
	return r.running && r.number == uint64(number.N)
}

func awaitReset(tx *store.Tx, number *store.Count) []store.WaitKey {
	if underWay(tx, number) {
		return []store.WaitKey{resetWaitKey(tx)}
	}
	return nil
}

func showReset(tx *store.Tx, c *ops.Call, _ *contracts.ResetDomain, number *store.Count) (*contracts.ResetOutcome, error) {
	out := &contracts.ResetOutcome{Name: c.Caller.Domain, Reset: uint64(number.N), Done: !underWay(tx, number)}
	if s := sources.Get(tx, store.K().Uint(out.Reset)); s != nil {
		out.Source = new(s.show(out.Reset))
	}
	return out, nil
}
