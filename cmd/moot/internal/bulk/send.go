package bulk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	submitBatch = 500
	followBatch = 50 // each answer may hold two payloads of 1 MiB

	// How long an outage may last, once the swarm has answered.
	outageLimit = 2 * time.Minute
	outagePause = 250 * time.Millisecond
)

// Submit sends every row, under fence if that is not zero. It gives each the
// output of task.submit, in order.
func (s *Spool) Submit(ctx context.Context, c *client.Client, fence uint64, each func(Row, json.RawMessage) error) error {
	// A wrong address or a lost quorum is told at once, with nothing sent.
	if _, err := c.DomainGet(ctx, contracts.GetDomain{}); err != nil {
		return err
	}
	return s.Batches(submitBatch, func(rows []Row) error {
		calls := make([]contracts.Call, len(rows))
		for i, row := range rows {
			input, err := s.input(row)
			if err != nil {
				return err
			}
			calls[i] = contracts.Call{Domain: c.Domain(), Op: contracts.TaskSubmit.Name(), Input: input, Fence: fence}
		}
		return callAll(ctx, c, rows, calls, each)
	})
}

// Follow gives each the output of task.get for every row, in order, once its
// task is done, canceled or waiting.
func (s *Spool) Follow(ctx context.Context, c *client.Client, each func(Row, contracts.Task, json.RawMessage) error) error {
	return s.Batches(followBatch, func(rows []Row) error {
		calls := make([]contracts.Call, len(rows))
		for i, row := range rows {
			input, err := json.Marshal(contracts.GetTask{RequestID: s.id(row)})
			if err != nil {
				return err
			}
			calls[i] = contracts.Call{Domain: c.Domain(), Op: contracts.TaskGet.Name(), Input: input}
		}
		return callAll(ctx, c, rows, calls, func(row Row, output json.RawMessage) error {
			task, err := taskOf(output)
			if err == nil && !settled(task) {
				task, output, err = Await(ctx, c, s.id(row))
			}
			if err != nil {
				return err
			}
			return each(row, task, output)
		})
	})
}

// Await waits until a task is done, canceled or waiting, and gives it also as
// the output of task.get.
func Await(ctx context.Context, c *client.Client, id string) (task contracts.Task, output json.RawMessage, err error) {
	input, err := json.Marshal(contracts.GetTask{RequestID: id, Wait: contracts.Duration(time.Minute)})
	for err == nil && !settled(task) {
		err = persist(ctx, func() (err error) {
			output, err = c.Call(ctx, contracts.TaskGet.Name(), input)
			return err
		})
		if err == nil {
			task, err = taskOf(output)
		}
	}
	return task, output, err
}

func settled(task contracts.Task) bool {
	return task.State.Finished() || task.State == contracts.TaskWaiting
}

func taskOf(output json.RawMessage) (contracts.Task, error) {
	var one contracts.OneTask
	err := json.Unmarshal(output, &one)
	return one.Task, err
}

// callAll sends again the calls that met an outage, and stops at a refusal.
func callAll(ctx context.Context, c *client.Client, rows []Row, calls []contracts.Call, each func(Row, json.RawMessage) error) error {
	outputs := make([]json.RawMessage, len(calls))
	failure := persist(ctx, func() error {
		var open []int
		var again []contracts.Call
		for i, call := range calls {
			if outputs[i] == nil {
				open, again = append(open, i), append(again, call)
			}
		}
		replies, err := c.Caller().CallAll(ctx, again)
		var refusal error
		for i, reply := range replies {
			if outputs[open[i]] = reply.Output; reply.Error == nil {
				continue
			}
			if problem := fmt.Errorf("line %d: %w", rows[open[i]].Line, reply.Error); passing(problem) {
				err = cmp.Or(err, problem)
			} else {
				refusal = cmp.Or(refusal, problem)
			}
		}
		return cmp.Or(refusal, err)
	})
	for i, output := range outputs {
		if output != nil {
			if err := each(rows[i], output); err != nil {
				return err
			}
		}
	}
	return failure
}

func passing(err error) bool {
	return errors.Is(err, contracts.ErrNoQuorum) || errors.Is(err, contracts.ErrOutcomeUnknown) || errors.Is(err, contracts.ErrOverloaded)
}

func persist(ctx context.Context, try func() error) error {
	err := try()
	for limit := time.Now().Add(outageLimit); passing(err) && time.Now().Before(limit); err = try() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(outagePause):
		}
	}
	return err
}
