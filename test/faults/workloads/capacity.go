package workloads

import (
	"time"

	"github.com/moot/moot/contracts"
)

// askForGPUs submits tasks for one or both of a member's GPUs. It pauses while
// some are queued, since each takes longer than a plain task.
func askForGPUs(c *Caller) {
	kind := c.Name("gpu", 0)
	if counts, problem := Do(c, contracts.TaskCount, contracts.CountTasks{RequestType: kind}); problem != nil || counts.Items[0].Queued > 5 {
		return
	}
	_, _ = Do(c, contracts.TaskSubmit, contracts.SubmitTask{
		RequestType: kind, RequestPayload: c.Payload(), MaxAttempts: 1000,
		Needs: &contracts.Needs{Resources: map[string]int{"gpu": 1 + c.IntN(2)}},
	})
}

// claimGPUs mostly names the same member, so that callers compete for its units.
func claimGPUs(c *Caller, members []contracts.Member, wait contracts.Duration) contracts.ClaimTasks {
	member := members[0]
	if c.OneIn(4) {
		member = members[c.IntN(len(members))]
	}
	return contracts.ClaimTasks{Types: []string{c.Name("gpu", 0)}, Member: member.Name, Lease: contracts.Duration(taskLease), Max: 1 + c.IntN(2), Wait: wait}
}

// useGPUs is a worker that holds its units for a moment, and mostly gives them back.
func useGPUs(c *Caller) {
	status, problem := Do(c, contracts.SwarmStatus, contracts.GetStatus{Stale: true})
	if problem != nil {
		return
	}
	claimed, _ := Do(c, contracts.TaskClaim, claimGPUs(c, status.Members, c.Wait()))
	for held := claimed.Tasks; len(held) > 0; {
		in := contracts.CompleteTask{Fence: held[0].Fence, ResultPayload: c.Payload()}
		held = held[1:]
		if c.Rest(60*time.Millisecond) && c.OneIn(3) {
			in.Next = new(claimGPUs(c, status.Members, 0))
		}
		switch luck := c.IntN(100); {
		case luck < 3: // it dies
		case luck < 15:
			_, _ = Do(c, contracts.LeaseRelease, contracts.ReleaseLease{Fence: in.Fence})
		default:
			if out, _ := Do(c, contracts.TaskComplete, in); out.Next != nil {
				held = append(held, out.Next.Tasks...)
			}
		}
	}
}

func settleGPUs(c *Caller) error {
	status, problem := Do(c, contracts.SwarmStatus, contracts.GetStatus{Stale: true})
	if problem != nil {
		return problem
	}
	return finishTasks(c, claimGPUs(c, status.Members, 0))
}
