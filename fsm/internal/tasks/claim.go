package tasks

import (
	"encoding/json"
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// typesClaimed has every type that anybody has asked for, with or without luck,
// and every type that has unfinished negotiated tasks.
var typesClaimed = store.DomainTable[typeUse](store.TaskTypesClaimed)

// handout is the receipt of a claim, or of a completion and the claim after it.
type handout struct {
	completed uint64
	fences    []uint64
}

func (h *handout) Fields(c *store.Codec) {
	store.Uint(c, 1, &h.completed)
	store.Uints(c, 2, &h.fences)
}

func claim(tx *store.Tx, c *ops.Call, in *contracts.ClaimTasks) (*handout, error) {
	if err := mayClaim(&c.Caller, in); err != nil {
		return nil, err
	}
	if c.Caller.Builtin {
		return claimAnywhere(tx, c, in), nil
	}
	if err := mayReceive(tx, c, in); err != nil {
		return nil, err
	}
	fences, err := take(tx, c, in, 0)
	if err != nil {
		return nil, err
	}
	if len(fences) == 0 {
		c.WaitOn = waitKeys(tx, in)
	}
	return &handout{fences: fences}, nil
}

// take leases tasks to the caller, whose answer has size bytes without them.
func take(tx *store.Tx, c *ops.Call, in *contracts.ClaimTasks, size int) ([]uint64, error) {
	if c.Caller.Builtin {
		return takeAnywhere(tx, c, in), nil
	}
	negotiated := false
	for _, kind := range in.Types {
		use := useOf(tx, kind)
		if use.unclaimed {
			typeUse{distinctNeeds: use.distinctNeeds}.save(tx, kind)
		}
		negotiated = negotiated || use.distinctNeeds > 0
	}
	if negotiated {
		return takeNegotiated(tx, c, in, size)
	}
	return takePlain(tx, c, in, size), nil
}

func takePlain(tx *store.Tx, c *ops.Call, in *contracts.ClaimTasks, size int) (fences []uint64) {
	// Each head is the priority and number of its type's first task, or empty.
	heads := make([]store.Parts, len(in.Types))
	for i, kind := range in.Types {
		heads[i], _ = queue.First(tx, store.K().Str(kind))
	}
	for {
		best := 0
		for i, head := range heads {
			if head != "" && (heads[best] == "" || head < heads[best]) {
				best = i
			}
		}
		if heads[best] == "" {
			return fences
		}
		t := load(tx, seqOf(heads[best][len(heads[best])-keySize:]))
		t.holder, t.worker, t.member = c.Caller.Account, in.Worker, in.Member
		if size += t.size(); size > contracts.MaxPageBytes && len(fences) > 0 {
			return fences
		}
		t.handOut(tx, c, in.Lease)
		if fences = append(fences, t.fence); len(fences) >= in.Max {
			return fences
		}
		heads[best], _ = queue.First(tx, store.K().Str(t.kind))
	}
}

func (t *task) handOut(tx *store.Tx, c *ops.Call, lease contracts.Duration) {
	t.fence = leases.Grant(tx, c, leases.OfTask, string(keyOf(t.seq)), lease).Fence
	t.attempt++
	t.noteDelegate(tx)
	t.move(tx, claimed)
	t.emit(tx, "task.claimed", t.holder)
	t.tellSchedule(tx, RunSeen, t.holder)
}

func showClaimed(tx *store.Tx, c *ops.Call, _ *contracts.ClaimTasks, h *handout) (*contracts.Claimed, error) {
	if c.Caller.Builtin {
		return showClaimedAnywhere(tx, *c, h), nil
	}
	out := &contracts.Claimed{Tasks: make([]contracts.Task, 0, len(h.fences))}
	for _, fence := range h.fences {
		if l := leases.Get(tx, fence); l != nil {
			task, _ := load(tx, seqOf(l.ID)).show(tx, c)
			out.Tasks = append(out.Tasks, task)
		}
	}
	return out, nil
}

// LeaseEnded queues the task again, unless that was its last attempt. A release
// costs no attempt.
func LeaseEnded(tx *store.Tx, l *leases.Lease, expired bool) {
	t := load(tx, seqOf(l.ID))
	if !expired {
		t.attempt--
		t.oust(tx, released)
		t.move(tx, queued)
		return
	}
	tx.Note(store.TaskLeaseLost)
	t.emit(tx, "lease.expired", l.Holder)
	t.noteSetback(tx, fmt.Sprintf("the lease of %q expired in attempt %d of %d", l.Holder, t.attempt, t.maxAttempts))
	if t.attempt < t.maxAttempts {
		t.oust(tx, leaseExpired)
		t.move(tx, queued)
		return
	}
	t.clearHolder()
	t.end(tx, "", contracts.ResultFailed, &result{reason: t.lastFailure})
}

// SaveProgress keeps what the holder of a task's lease reports.
func SaveProgress(tx *store.Tx, l *leases.Lease, payload json.RawMessage) {
	t := load(tx, seqOf(l.ID))
	progress.Put(tx, keyOf(t.seq), &report{string(payload)})
	if t.progressSize != len(payload) {
		t.progressSize = len(payload)
		t.save(tx)
	}
}
