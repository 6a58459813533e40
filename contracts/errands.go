package contracts

import (
	"cmp"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// declareErrand declares an operation that submits a task to a built-in agent
// and waits for its result. It needs no handler.
//
// The input becomes the task's payload, but for its fields Wait, RequestID,
// ThreadID and Deadline, of which the last three go into the envelope. So the
// agent reads a payload with the operation's Decode, also one from task.submit.
func declareErrand[In any, P interface {
	*In
	Input
	waiter
}](name, requestType string, permission Permission, help string) Op[In, OneResult] {
	op := declare[In, OneResult, P](name, write|lingers, permission, help)
	op.requestType = requestType
	return op
}

// checkErrandWait makes an errand wait as long as a call can, unless it says otherwise.
func checkErrandWait(wait **Duration) error {
	*wait = cmp.Or(*wait, new(Duration(MaxWait)))
	return checkWait("wait", **wait)
}

// OneResult is the output of an operation that a built-in agent carries out.
type OneResult struct {
	Result   Result    `json:"result" help:"The task's result. If the wait ran out first it is partial, and its reason says so."`
	State    TaskState `json:"state" help:"The task's state: done, waiting for the answer to a choice, or canceled; queued or claimed if the wait ran out."`
	Outdated []string  `json:"outdated,omitzero" help:"In question.get: what has changed since the answer was given."`
}

// RequestType is that of the task which the operation submits and waits for, or
// empty if it is not of that kind.
func (o *Operation) RequestType() string { return o.requestType }

// Submission gives the task for a checked input of an operation that has a
// [Operation.RequestType].
// It is for moot's own packages, and promises nothing.
func (o *Operation) Submission(in Input) (*SubmitTask, error) {
	task := &SubmitTask{RequestType: o.requestType}
	payload := reflect.New(o.input).Elem()
	payload.Set(reflect.ValueOf(in).Elem())
	for _, name := range []string{"Wait", "RequestID", "ThreadID", "Deadline"} {
		field := payload.FieldByName(name)
		if !field.IsValid() {
			continue
		}
		if envelope := reflect.ValueOf(task).Elem().FieldByName(name); envelope.IsValid() {
			envelope.Set(field)
		}
		field.SetZero()
	}
	var err error
	task.RequestPayload, err = json.Marshal(payload.Addr().Interface(), json.Deterministic(true), jsontext.PreserveRawStrings(true))
	if err != nil {
		return nil, explain(err)
	}
	return task, task.prepare()
}
