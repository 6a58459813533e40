package client

import (
	"encoding/json"
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/moot/moot/contracts"
)

// grants finds the fences in the output of each operation that grants leases.
var grants = map[*contracts.Operation]func(json.RawMessage) []uint64{
	contracts.TaskClaim.Operation:    reading(claimedFences),
	contracts.TaskComplete.Operation: reading(func(out *contracts.Completed) []uint64 { return claimedFences(out.Next) }),
	contracts.LockAcquire.Operation:  reading(func(out *contracts.Lease) []uint64 { return []uint64{out.Fence} }),
}

func reading[Out any](fences func(*Out) []uint64) func(json.RawMessage) []uint64 {
	return func(output json.RawMessage) []uint64 {
		var out Out
		if jsonv2.Unmarshal(output, &out, asWritten) != nil {
			return nil
		}
		return fences(&out)
	}
}

func claimedFences(claimed *contracts.Claimed) (fences []uint64) {
	if claimed != nil {
		for _, task := range claimed.Tasks {
			fences = append(fences, task.Fence)
		}
	}
	return fences
}

// release gives back what was granted to a cancelled call. If that fails too,
// the leases run out by themselves.
func (r *remote) release(op *contracts.Operation, domain string, output json.RawMessage) {
	var calls []outgoing
	for _, fence := range grants[op](output) {
		call := contracts.Call{Domain: domain, Op: contracts.LeaseRelease.Name(), Input: fmt.Appendf(nil, `{"fence":%d}`, fence)}
		calls = append(calls, outgoing{call, contracts.LeaseRelease.Operation})
	}
	_, _ = r.sendInOrder(r.life, calls)
}

// recall is for a wait that was cancelled by hanging up. A node releases a
// grant that it cannot deliver, but not one that was already on the wire; a
// repeat under the same key brings that one to light.
func (r *remote) recall(out outgoing) {
	if !out.forgettable() || grants[out.op] == nil {
		return
	}
	out.NoWait = true
	out.Input = append(json.RawMessage(nil), out.Input...) // the caller may reuse its own
	r.busy.Go(func() {
		// Thousands of waits may end at once, and should not each open a connection.
		r.recalling <- struct{}{}
		defer func() { <-r.recalling }()
		if r.life.Err() != nil {
			return
		}
		if replies, err := r.sendInOrder(r.life, []outgoing{out}); err == nil {
			r.release(out.op, out.Domain, replies[0].Output)
		}
	})
}
