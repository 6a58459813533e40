package agents

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
)

const maxReasonBytes = 8 << 10

// Result is what a handler makes of a task. The zero value is ok, with no
// payload. One that the swarm refuses, as too large or not valid, fails the task
// for good with that reason.
type Result struct {
	// Status is ok if empty. A result that says failed is not retried.
	Status contracts.ResultStatus
	// Payload is written as by [json.Marshal], so a [json.RawMessage] stays as it is.
	Payload any
	// Evidence is what the result rests on, each item written like Payload.
	Evidence []any
	// Notes are remarks for the person who asked.
	Notes []string
	// FailedUnits are the parts of the work that failed.
	FailedUnits []string
	// Reason says why the result is not ok.
	Reason string
}

// Ask is the result that parks a task until a person answers. The task is then
// claimed again, with the answer last in its Answers. With no options, any
// answer will do.
func Ask(question string, options ...string) Result {
	return Result{Status: contracts.ResultNeedsUser, Payload: struct {
		Question string   `json:"question"`
		Options  []string `json:"options"`
	}{question, append([]string{}, options...)}}
}

// Permanent marks a handler's error as one that another attempt would not
// mend: the task fails at once. It gives nil for nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return permanent{err}
}

type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

// RetryAfter marks a handler's error with how long the task should wait for its
// next attempt, in place of the swarm's back-off. It gives nil for nil.
func RetryAfter(err error, wait time.Duration) error {
	if err == nil {
		return nil
	}
	return delayed{err, max(wait, time.Millisecond)}
}

type delayed struct {
	error
	wait time.Duration
}

func (d delayed) Unwrap() error { return d.error }

func (r Result) completion() (contracts.CompleteTask, error) {
	done := contracts.CompleteTask{
		ResultStatus:  cmp.Or(r.Status, contracts.ResultOK),
		UserNotesList: r.Notes, FailedUnitsList: r.FailedUnits, Reason: fitReason(r.Reason),
	}
	for _, item := range r.Evidence {
		data, err := encode("the result's evidence", item)
		if err != nil {
			return done, err
		}
		done.EvidenceList = append(done.EvidenceList, data)
	}
	var err error
	if r.Payload != nil {
		done.ResultPayload, err = encode("the result's payload", r.Payload)
	}
	return done, err
}

func failure(err error) contracts.CompleteTask {
	_, forGood := errors.AsType[permanent](err)
	// Sprint, unlike Error, survives an error that is a nil pointer.
	failed := contracts.CompleteTask{ResultStatus: contracts.ResultFailed, Reason: fitReason(fmt.Sprint(err)), Retry: !forGood}
	if d, ok := errors.AsType[delayed](err); ok && !forGood {
		failed.RetryAfter = contracts.Duration(d.wait)
	}
	return failed
}

// fitReason makes any text acceptable, so that a failure is never refused. Of a
// long one it keeps both ends: a program's last words often say the most.
func fitReason(text string) string {
	if len(text) > maxReasonBytes {
		text = text[:maxReasonBytes/2] + " ... " + text[len(text)-maxReasonBytes/2:]
	}
	return strings.ToValidUTF8(text, "?")
}

func encode(what string, v any) (data json.RawMessage, err error) {
	defer func() {
		if value := recover(); value != nil { // in a handler's own MarshalJSON
			err = fmt.Errorf("%s cannot be written as JSON: panic: %v", what, value)
		}
	}()
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, fmt.Errorf("%s cannot be written as JSON: %w", what, err)
	}
	return bytes.TrimSpace(buf.Bytes()), nil
}
