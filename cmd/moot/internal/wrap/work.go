package wrap

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/cmd/moot/internal/procs"
	"github.com/moot/moot/contracts"
)

// TraceVariable hands a trace on to a program, as OpenTelemetry names it.
const TraceVariable = "TRACEPARENT"

// Worker runs a program for each task.
type Worker struct {
	Agent   *Agent
	Watch   *procs.Watch
	Args    []string
	BidLine string // a line for the shell, if the worker bids
	Lease   time.Duration
	Stderr  io.Writer // gets a copy of the program's
	// Broken is told when the program cannot be started, which is not the task's
	// fault. It has to stop the worker.
	Broken func(error)
}

// requestOf gives the line that a program reads.
func requestOf(task contracts.Task) ([]byte, error) {
	request, err := jsonv2.Marshal(struct {
		contracts.Request
		Answers  []contracts.Answer `json:"answers,omitempty"`
		Progress json.RawMessage    `json:"progress,omitzero"`
		Needs    *contracts.Needs   `json:"needs,omitzero"`
	}{task.Request, task.Answers, task.Progress, task.Needs}, jsontext.PreserveRawStrings(true), jsontext.AllowDuplicateNames(true))
	return append(request, '\n'), err
}

// Handle is an [agents.Handler].
func (w Worker) Handle(ctx context.Context, job *agents.Job) (agents.Result, error) {
	request, err := requestOf(job.Task)
	if err != nil {
		return agents.Result{}, err
	}
	output, errorTail := newCapture(), &tail{copyTo: w.Stderr}
	group, err := w.Watch.Start(procs.Command{
		Args: w.Args, Stdin: bytes.NewReader(request), Stdout: output, Stderr: errorTail,
		Env: w.environment(job.Task,
			"MOOT_ATTEMPT="+strconv.Itoa(job.Attempt),
			TraceVariable+"="+string(job.TraceParent)),
	})
	if err != nil {
		w.Broken(err)
		<-ctx.Done() // after which an error costs the task no attempt
		return agents.Result{}, err
	}

	select {
	case <-group.Exited():
	case <-output.full:
		group.Kill()
	case <-ctx.Done():
		grace := killGrace(w.Lease)
		if errors.Is(context.Cause(ctx), agents.ErrStopped) {
			grace = stopGrace
		}
		group.End(grace)
		group.Wait()
		// Whatever it printed, a program that was cut short has not done the task.
		return agents.Result{}, context.Cause(ctx)
	}
	exit := group.Wait()
	switch {
	case output.overflowed:
		return agents.Result{}, agents.Permanent(fmt.Errorf("the output is larger than the %d MiB of a result: store it elsewhere and print a reference", contracts.MaxPayloadBytes>>20))
	case exit.Code != 0:
		return agents.Result{}, errors.New(strings.TrimSuffix(exit.Text+": "+errorTail.text(), ": "))
	}
	return resultOf(output.data)
}
