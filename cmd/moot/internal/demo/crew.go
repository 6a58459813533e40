package demo

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/contracts"
)

// crew is the agents' own record of what they did, against which the swarm's is checked.
type crew struct {
	half     int           // so many tasks run before the leader dies
	halfway  chan struct{} // closed once they have
	killed   chan struct{}
	mu       sync.Mutex
	runs     int
	computed map[uint64]digest          // by fence
	accepted map[string]map[uint64]bool // the fences whose result the swarm took, by task
}

func newCrew(tasks int) *crew {
	return &crew{
		half: tasks / 2, halfway: make(chan struct{}), killed: make(chan struct{}),
		computed: map[uint64]digest{}, accepted: map[string]map[uint64]bool{},
	}
}

func (c *crew) handle(ctx context.Context, job *agents.Job) (agents.Result, error) {
	var f file
	if err := job.Decode(&f); err != nil {
		return agents.Result{}, err
	}
	c.mu.Lock()
	c.runs++
	run := c.runs
	c.mu.Unlock()
	// The agents are quick enough to finish first, so they hold their tasks until it has happened.
	if run > c.half {
		if run == c.half+1 {
			close(c.halfway)
		}
		select {
		case <-c.killed:
		case <-ctx.Done():
			return agents.Result{}, ctx.Err()
		}
	}
	sum, err := digestOf(f.Path)
	if err != nil {
		// The file went away meanwhile. That is a result too.
		return agents.Result{Status: contracts.ResultPartial, Reason: err.Error()}, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.computed[job.Fence] = sum
	return agents.Result{Payload: sum}, nil
}

// witness notes each completion that the swarm accepts.
type witness struct {
	contracts.Caller
	crew *crew
}

func (w witness) Call(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
	output, err := w.Caller.Call(ctx, call)
	if err != nil || call.Op != contracts.TaskComplete.Name() {
		return output, err
	}
	var in contracts.CompleteTask
	var out contracts.Completed
	if err := json.Unmarshal(call.Input, &in); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(output, &out); err != nil {
		return nil, err
	}
	w.crew.accept(out.Task.Request.RequestID, in.Fence)
	return output, nil
}

func (c *crew) accept(id string, fence uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.accepted[id] == nil {
		c.accepted[id] = map[uint64]bool{}
	}
	c.accepted[id][fence] = true
}

func (c *crew) finished() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.accepted)
}

// Counts is the demo's verdict.
type Counts struct {
	Submitted int `json:"submitted"`
	Done      int `json:"done"`       // the swarm has the result that its agent computed
	Lost      int `json:"lost"`       // submitted, and not done
	DoneTwice int `json:"done_twice"` // two tasks or two accepted results for one file
}

// count compares the tasks that the swarm lists with the ids that it acknowledged.
func (c *crew) count(submitted []string, listed []contracts.Task) Counts {
	c.mu.Lock()
	defer c.mu.Unlock()
	done, results := map[string]bool{}, map[string]int{}
	for _, task := range listed {
		id := task.Request.RequestID
		results[string(task.Request.RequestPayload)] += max(len(c.accepted[id]), 1)
		var stored digest
		if task.State == contracts.TaskDone && c.accepted[id][task.Fence] && json.Unmarshal(task.Result.ResultPayload, &stored) == nil {
			done[id] = stored == c.computed[task.Fence]
		}
	}
	counts := Counts{Submitted: len(submitted)}
	for _, id := range submitted {
		if done[id] {
			counts.Done++
		} else {
			counts.Lost++
		}
	}
	for _, n := range results {
		if n > 1 {
			counts.DoneTwice++
		}
	}
	return counts
}
