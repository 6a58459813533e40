package workloads

import (
	"fmt"
	"time"

	"github.com/moot/moot/contracts"
)

// taskLease is short, so that leases run out within a round.
const taskLease = time.Second

func submit(c *Caller) {
	in := contracts.SubmitTask{RequestType: c.Name("task", 0), RequestPayload: c.Payload(), MaxAttempts: 1000}
	if c.OneIn(2) {
		in.RequestID = c.Unique()
	}
	if out, problem := Do(c, contracts.TaskSubmit, in); problem == nil && c.OneIn(4) {
		_, _ = Do(c, contracts.TaskGet, contracts.GetTask{RequestID: out.Task.Request.RequestID, Wait: c.Wait()})
	}
}

func claim(c *Caller, most int, wait contracts.Duration) contracts.ClaimTasks {
	return contracts.ClaimTasks{Types: []string{c.Name("task", 0)}, Lease: contracts.Duration(taskLease), Max: most, Wait: wait}
}

// work is a worker that mostly behaves.
func work(c *Caller) {
	claimed, _ := Do(c, contracts.TaskClaim, claim(c, 1+c.IntN(2), c.Wait()))
	for held := claimed.Tasks; len(held) > 0; {
		fence := held[0].Fence
		held = held[1:]
		switch luck := c.IntN(100); {
		case luck < 2: // it dies
			continue
		case luck < 4: // it oversleeps
			c.Rest(taskLease + taskLease/2)
		case luck < 10:
			_, _ = Do(c, contracts.LeaseRelease, contracts.ReleaseLease{Fence: fence})
		case luck < 40:
			_, _ = Do(c, contracts.LeaseRenew, contracts.RenewLease{Fence: fence, Progress: c.Payload()})
		}
		in := contracts.CompleteTask{Fence: fence, ResultPayload: c.Payload()}
		if c.OneIn(2) {
			in.Next = new(claim(c, 1, c.Wait()))
		}
		if out, _ := Do(c, contracts.TaskComplete, in); out.Next != nil {
			held = append(held, out.Next.Tasks...)
		}
		if c.OneIn(10) { // it changes its mind
			_, _ = Do(c, contracts.TaskComplete, contracts.CompleteTask{Fence: fence, ResultPayload: c.Payload()})
		}
	}
}

func settleTasks(c *Caller) error { return finishTasks(c, claim(c, 50, 0)) }

func finishTasks(c *Caller, in contracts.ClaimTasks) error {
	kind := in.Types[0]
	claimed, _ := Do(c, contracts.TaskClaim, in)
	for _, task := range claimed.Tasks {
		_, _ = Do(c, contracts.TaskComplete, contracts.CompleteTask{Fence: task.Fence, ResultPayload: c.Payload()})
	}
	counts, problem := Do(c, contracts.TaskCount, contracts.CountTasks{RequestType: kind})
	if problem != nil {
		return problem
	}
	for _, left := range counts.Items {
		if left.Queued+left.Claimed > 0 {
			return fmt.Errorf("%d tasks are queued, and %d claimed", left.Queued, left.Claimed)
		}
	}
	return readPages(c, contracts.TaskList, func(after string) contracts.ListTasks {
		return contracts.ListTasks{RequestType: kind, After: after, Limit: contracts.MaxPageItems}
	})
}
