package agents

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Job is a task that a handler holds, as it was when it was claimed.
type Job struct {
	contracts.Task

	client *client.Client
	hold   *client.Hold
}

// Decode reads the request's payload into v, as [json.Unmarshal] does. Its
// error is [Permanent], since another attempt would get the same payload.
func (j *Job) Decode(v any) error {
	payload := j.Request.RequestPayload
	if len(payload) == 0 {
		payload = json.RawMessage("null")
	}
	if err := json.Unmarshal(payload, v); err != nil {
		return Permanent(fmt.Errorf("read the request's payload: %w", err))
	}
	return nil
}

// Report stores progress as JSON, and returns once the swarm has it. The last
// progress is what the next attempt finds in Progress, and the task's result if
// its deadline comes first.
func (j *Job) Report(ctx context.Context, progress any) error {
	data, err := encode("progress", progress)
	if err != nil {
		return err
	}
	return j.hold.Report(ctx, data)
}

// Submit queues a child of the task, unless the lease is lost. Give the child a
// RequestID that follows from the job's, and another attempt finds the same
// child instead of making a second.
func (j *Job) Submit(ctx context.Context, child contracts.SubmitTask) (contracts.Task, error) {
	submitted, err := j.client.TaskSubmit(ctx, child)
	return submitted.Task, err
}

// Client gives a client whose writes happen only while the job holds its lease.
func (j *Job) Client() *client.Client { return j.client }
