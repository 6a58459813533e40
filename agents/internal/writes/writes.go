// Package writes gathers what an agent changes in one attempt at a task, and
// sends it together under the task's fence, so that it reaches the log in one entry.
package writes

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/contracts"
)

// Batch is the writes of a task that are yet to be sent.
type Batch struct {
	Job   *agents.Job
	Calls []contracts.Call
}

// Encode is for values of strings, numbers and flags, which always have JSON.
func Encode[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// Add puts a write in the batch.
func Add[In, Out any](b *Batch, op contracts.Op[In, Out], in In) {
	b.Calls = append(b.Calls, contracts.Call{Domain: b.Job.Client().Domain(), Op: op.Name(), Input: Encode(in), Fence: b.Job.Fence})
}

// AddOnce is Add for a write that another attempt must not do again. about
// tells it from the task's other writes of that operation.
func AddOnce[In, Out any](b *Batch, op contracts.Op[In, Out], in In, about ...string) {
	Add(b, op, in)
	sum := sha256.Sum256(Encode(append([]string{b.Job.Request.RequestID, b.Job.SubmittedAt.String(), op.Name()}, about...)))
	b.Calls[len(b.Calls)-1].Key = fmt.Sprintf("%s%x", contracts.MadeUpKeyPrefix, sum[:16])
}

// Publish adds an event, once. Without a label it gets that of all which the task could read.
func Publish[T any](b *Batch, kind *contracts.EventType, about string, payload T, label contracts.DataTypes) {
	AddOnce(b, contracts.EventPublish, contracts.PublishEvent{EventType: kind.Name(), Payload: Encode(payload), DataTypes: label}, kind.Name(), about)
}

// Send empties the batch, and gives the first refusal. done, unless nil, hears
// the output of each write that was done now.
func (b *Batch) Send(ctx context.Context, done func(op string, output json.RawMessage)) (refusal error) {
	all := b.Calls
	b.Calls = nil
	for calls := range slices.Chunk(all, contracts.MaxBatchCalls) {
		replies, err := b.Job.Client().Caller().CallAll(ctx, calls)
		if err != nil {
			return err
		}
		for i, reply := range replies {
			switch {
			case reply.Error == nil && done != nil:
				done(calls[i].Op, reply.Output)
			case reply.Error != nil && refusal == nil && !errors.Is(reply.Error, contracts.ErrKeyReused):
				refusal = reply.Error
			}
		}
		if refusal != nil {
			return refusal
		}
	}
	return nil
}
