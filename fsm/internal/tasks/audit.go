package tasks

import (
	"errors"
	"fmt"

	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/retention"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// KnowsLease reports whether a lease's task is claimed under it.
func KnowsLease(tx *store.Tx, l *leases.Lease) bool {
	t := load(tx, seqOf(l.ID))
	return t != nil && t.state == claimed && t.fence == l.Fence && t.holder == l.Holder
}

// audit works out from the records what every other row should be.
type audit struct {
	tx     *store.Tx
	rows   map[string]int // by table, how many the records call for
	counts map[string]*counts
	total  counts
	kept   map[string]int   // by family
	needs  map[string]int64 // by type and digest
}

// Audit checks the domain's indexes, counts and timers against its tasks.
func Audit(tx *store.Tx) error {
	a := &audit{tx: tx, rows: map[string]int{}, counts: map[string]*counts{}, kept: map[string]int{}, needs: map[string]int64{}}
	y := tallies.GetOrZero(tx, nil)
	for key, t := range tasks.Scan(tx, nil) {
		if t.seq = seqOf(key); t.seq > y.lastSeq {
			return fmt.Errorf("task %q is ahead of the counter", t.id)
		}
		if err := a.task(t); err != nil {
			return fmt.Errorf("task %q: %w", t.id, err)
		}
	}
	for kind, n := range typeCounts.Scan(tx, nil) {
		if want := a.counts[kind.Tail()]; want == nil || *n != *want {
			return fmt.Errorf("type %q has the counts %v, not %v", kind, *n, want)
		}
	}
	for root, f := range families.Scan(tx, nil) {
		if f.kept != a.kept[root.Tail()] {
			return fmt.Errorf("the family of task number %d counts %d tasks, not %d", seqOf(root), f.kept, a.kept[root.Tail()])
		}
	}
	if y.counts != a.total {
		return fmt.Errorf("the domain has the counts %v, not %v", y.counts, a.total)
	}
	if a.rows["finish"] > 0 && !retention.Planned(tx, timers.TaskRetention) {
		return errors.New("there are finished tasks, and no timer to remove them")
	}
	if err := a.needCounts(); err != nil {
		return err
	}
	a.rows["counts"], a.rows["family"] = len(a.counts), len(a.kept)
	for _, table := range []struct {
		name string
		len  func(*store.Tx) int
	}{
		{"request", requests.Len}, {"result", results.Len}, {"progress", progress.Len}, {"answers", answers.Len},
		{"name", names.Len}, {"state", byState.Len}, {"queue", queue.Len}, {"finish", byFinish.Len}, {"choice", choices.Len},
		{"dedup", dedupKeys.Len}, {"descendant", descendants.Len}, {"dependent", dependents.Len},
		{"completion", completions.Len}, {"counts", typeCounts.Len}, {"family", families.Len}, {"origin", byOrigin.Len},
		{"deal", deals.Len}, {"needs", needCounts.Len}, {"line", lines.Len}, {"line head", lineHeads.Len}, {"open", openForBids.Len},
	} {
		if n := table.len(tx); n != a.rows[table.name] {
			return fmt.Errorf("there are %d %s rows, not %d", n, table.name, a.rows[table.name])
		}
	}
	return nil
}

func (a *audit) task(t *task) (err error) {
	tx, key, open := a.tx, keyOf(t.seq), t.state.unfinished()
	need := func(name string, wanted, present bool) {
		if wanted {
			a.rows[name]++
		}
		if wanted != present {
			err = errors.Join(err, fmt.Errorf("its %s row should be there: %t", name, wanted))
		}
	}
	pointsHere := func(n *number) bool { return n != nil && n.seq == t.seq }

	need("request", true, requests.Get(tx, key) != nil)
	need("result", t.state == done || t.state == waiting, t.status != "" && results.Get(tx, key) != nil)
	need("progress", t.progressSize != 0, progress.Get(tx, key) != nil)
	need("answers", t.answersSize != 0, answers.Get(tx, key) != nil)
	need("name", t.named, pointsHere(names.Get(tx, store.K().Tail(t.id))))
	need("state", true, byState.Get(tx, t.stateKey()) != nil)
	need("queue", t.state == queued && t.blockers == 0 && !t.delayed && !t.negotiated, queue.Get(tx, t.queueKey()) != nil)
	need("finish", !open, byFinish.Get(tx, t.finishKey()) != nil)
	need("choice", t.state == waiting, choices.Get(tx, store.K().Str(anybody).Uint(t.seq)) != nil)
	need("choice", t.state == waiting, choices.Get(tx, store.K().Str(t.requester).Uint(t.seq)) != nil)
	need("dedup", open && t.dedupKey != "", pointsHere(dedupKeys.Get(tx, dedupRow(t.kind, t.dedupKey))))
	need("descendant", open && t.ancestors != "", descendants.Get(tx, store.Key(t.reach())) != nil)
	need("origin", t.origin != "", byOrigin.Get(tx, originKey(t.origin, t.deliveryState(t.state)).Uint(^t.seq)) != nil)
	if wrong := a.deal(t, need); wrong != nil {
		err = errors.Join(err, wrong)
	}
	if t.builtin {
		err = errors.Join(err, t.auditLane(tx))
	}
	need("ready timer", t.delayed, t.timer(timers.TaskReady, t.notBefore).IsSet(tx))
	need("deadline timer", open && t.deadline != 0, t.timer(timers.TaskDeadline, t.deadline).IsSet(tx))
	l := leases.Get(tx, t.fence)
	need("lease", t.state == claimed, l != nil && l.Kind == leases.OfTask && l.ID == string(key))
	for _, fence := range t.completions {
		need("completion", true, completions.GetOrZero(tx, keyOf(fence)).seq == t.seq)
	}
	blockers := 0
	for _, seq := range requests.GetOrZero(tx, key).dependencies {
		if dependents.Get(tx, keyOf(seq).Uint(t.seq)) != nil {
			blockers++
			d := load(tx, seq)
			need("dependent", true, d != nil && d.state.unfinished() || cascades.Get(tx, keyOf(seq)) != nil)
		}
	}
	if blockers != t.blockers || t.attempt < 0 || t.attempt > t.maxAttempts {
		err = errors.Join(err, fmt.Errorf("it counts %d blockers and has %d, in attempt %d of %d", t.blockers, blockers, t.attempt, t.maxAttempts))
	}

	if a.counts[t.kind] == nil {
		a.counts[t.kind] = new(counts)
	}
	a.counts[t.kind].add(t, t.state, 1)
	a.total.add(t, t.state, 1)
	if t.ancestors != "" || t.hasChildren {
		a.kept[string(t.familyKey())]++
	}
	return err
}
