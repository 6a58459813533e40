package tasks

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/retention"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

var (
	typeCounts = store.DomainTable[counts](store.TaskTypeCounts) // by type, while it has tasks
	tallies    = store.DomainTable[tally](store.TaskTally)       // one row
)

type counts struct {
	in     [bidding + 1]int64 // by state
	failed int64
}

func (n *counts) Fields(c *store.Codec) {
	store.Int(c, 1, &n.in[queued])
	store.Int(c, 2, &n.in[claimed])
	store.Int(c, 3, &n.in[waiting])
	store.Int(c, 4, &n.in[done])
	store.Int(c, 5, &n.in[canceled])
	store.Int(c, 6, &n.failed)
	store.Int(c, 7, &n.in[bidding])
}

func (n *counts) add(t *task, s state, by int64) {
	if s != 0 {
		n.in[s] += by
	}
	if s == done && t.status == contracts.ResultFailed {
		n.failed += by
	}
}

func (n *counts) show(kind string) contracts.TaskCounts {
	return contracts.TaskCounts{
		RequestType: kind, Queued: n.in[queued], Bidding: n.in[bidding], Claimed: n.in[claimed], Waiting: n.in[waiting],
		Done: n.in[done], Failed: n.failed, Canceled: n.in[canceled],
	}
}

// tally is what a domain knows about all its tasks.
type tally struct {
	counts
	lastSeq     uint64
	lastOpening int64 // for bids
}

func (y *tally) Fields(c *store.Codec) {
	y.counts.Fields(c)
	store.Uint(c, 20, &y.lastSeq)
	store.Int(c, 21, &y.lastOpening)
}

// recount notes that a task is about to move to a state.
func recount(tx *store.Tx, t *task, to state) {
	key := store.K().Tail(t.kind)
	n, y := typeCounts.GetOrZero(tx, key), tallies.GetOrZero(tx, nil)
	for _, c := range [...]*counts{n, &y.counts} {
		c.add(t, t.state, -1)
		c.add(t, to, 1)
	}
	if *n == (counts{}) {
		typeCounts.Delete(tx, key)
	} else {
		typeCounts.Put(tx, key, n)
	}
	y.lastSeq = max(y.lastSeq, t.seq)
	if to.finished() && y.in[done]+y.in[canceled] == 1 {
		retention.Keep(tx, timers.TaskRetention)
	}
	tallies.Put(tx, nil, y)
}

// capacity is the most unfinished tasks that a domain may have.
type capacity int64

func (limit capacity) check(y *tally) error {
	if y.in[queued]+y.in[bidding]+y.in[claimed]+y.in[waiting] < int64(limit) {
		return nil
	}
	return contracts.ErrOverloaded.Errorf("the domain has %d unfinished tasks, which is its limit: let workers catch up, or cancel some", limit)
}

// Totals counts the tasks of all types in the transaction's domain.
func Totals(tx *store.Tx) contracts.TaskCounts { return tallies.GetOrZero(tx, nil).show("") }

func count(tx *store.Tx, _ *ops.Call, in *contracts.CountTasks) (*contracts.Page[contracts.TaskCounts], error) {
	pager := ops.NewPager[contracts.TaskCounts](in.Limit)
	if kind := in.RequestType; kind != "" {
		if kind > in.After {
			pager.Add(typeCounts.GetOrZero(tx, store.K().Tail(kind)).show(kind), kind, 0)
		}
		return pager.Page(), nil
	}
	for kind, n := range typeCounts.After(tx, nil, store.Parts(in.After)) {
		if sort, _ := contracts.LookupBuiltinRequest(kind.Tail()); sort.Housekeeping {
			continue
		}
		if !pager.Add(n.show(kind.Tail()), kind.Tail(), 0) {
			break
		}
	}
	return pager.Page(), nil
}
