package workloads

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// Caller is one goroutine of a workload.
type Caller struct {
	*rand.Rand
	name   string
	load   *Load
	door   door
	record func(history.Call)
	made   int
}

// Name gives a name that belongs to this round.
func (c *Caller) Name(kind string, number int) string {
	return fmt.Sprintf("r%d-%s%d", c.load.Round, kind, number)
}

// Unique gives a text that no other call of the run has.
func (c *Caller) Unique() string {
	c.made++
	return c.Name(c.name+"/", c.made)
}

// Payload is Unique as JSON.
func (c *Caller) Payload() json.RawMessage { return fmt.Appendf(nil, "%q", c.Unique()) }

// OneIn is true once in n times.
func (c *Caller) OneIn(n int) bool { return c.IntN(n) == 0 }

// Wait is a call's wait: none, half of the time.
func (c *Caller) Wait() contracts.Duration {
	return contracts.Duration(time.Duration(c.IntN(2)) * 300 * time.Millisecond)
}

// Rest pauses for about d, and reports whether the load still runs.
func (c *Caller) Rest(d time.Duration) bool {
	select {
	case <-time.After(d/2 + time.Duration(c.Int64N(int64(d)))):
	case <-c.load.stopping.Done():
	}
	return c.load.stopping.Err() == nil
}

// Do makes a call, and records it.
func Do[In, Out any](c *Caller, op contracts.Op[In, Out], in In) (Out, *contracts.Error) {
	return Under(c, 0, op, in)
}

// Under is Do with a Moot-Fence.
func Under[In, Out any](c *Caller, fence uint64, op contracts.Op[In, Out], in In) (out Out, problem *contracts.Error) {
	input, err := json.Marshal(in)
	if err != nil {
		panic(err)
	}
	// Some callers give up during an election, and others sit it out.
	limit := 5 * time.Second
	if c.OneIn(2) {
		limit = time.Second
	}
	ctx, stop := context.WithTimeout(context.Background(), limit)
	defer stop()
	call := history.Call{Caller: c.name, Op: op.Name(), Input: input, Fence: fence, Start: c.load.Recorder.Now()}
	call.Output, call.Err = c.door(ctx, c.Rand, op.Operation, input, fence)
	call.End = c.load.Recorder.Now()
	if call.Err == nil {
		if err := json.Unmarshal(call.Output, &out); err != nil {
			call.Output, call.Err = nil, contracts.ErrInternal.Errorf("the output %q cannot be read: %v", call.Output, err)
		}
	}
	c.record(call)
	return out, call.Err
}

// readPages reads a list to its end.
func readPages[In, Item any](c *Caller, op contracts.Op[In, contracts.Page[Item]], in func(after string) In) error {
	for after := ""; ; {
		page, problem := Do(c, op, in(after))
		if problem != nil {
			return problem
		}
		if after = page.Next; after == "" {
			return nil
		}
	}
}
