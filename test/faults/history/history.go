// Package history records calls as their callers saw them: when each began and
// ended, and whether it was done. It never claims to know more than the caller
// did. The package makes no compatibility promise.
package history

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/moot/moot/contracts"
)

// Outcome is what a caller knows of a call.
type Outcome string

// The outcomes.
const (
	Done    Outcome = "done"     // it has an output
	Refused Outcome = "refused"  // the state did not allow it, which says something of the state
	NotDone Outcome = "not done" // it is promised to have had no effect
	Unknown Outcome = "unknown"  // it may take effect at any time after its start, or never
)

// Call is one use of an operation, with all its tries.
type Call struct {
	Caller string `json:"caller"`
	// Start and End are on one monotonic clock.
	Start  time.Duration    `json:"start"`
	End    time.Duration    `json:"end"`
	Op     string           `json:"op"`
	Input  json.RawMessage  `json:"input"`
	Fence  uint64           `json:"fence,omitzero"`
	Output json.RawMessage  `json:"output,omitzero"`
	Err    *contracts.Error `json:"error,omitzero"`
	// Final marks a call that was made after the faults and the load had ended.
	Final bool `json:"final,omitzero"`
}

// Code is empty if the call was done.
func (c Call) Code() contracts.Code {
	if c.Err == nil {
		return ""
	}
	return c.Err.Code
}

// Outcome sorts the call by its code.
func (c Call) Outcome() Outcome {
	switch c.Code() {
	case "":
		return Done
	case contracts.ErrOutcomeUnknown:
		return Unknown
	case contracts.ErrNoQuorum, contracts.ErrOverloaded, contracts.ErrInternal:
		return NotDone
	default:
		return Refused
	}
}

// Possible reports whether the call did, or may have done, what it asked for.
func (c Call) Possible() bool { return c.Outcome() == Done || c.Outcome() == Unknown }

func (c Call) String() string {
	return fmt.Sprintf("[%s %s %.120s, %v to %v: %s %s]", c.Caller, c.Op, c.Input,
		c.Start.Round(time.Microsecond), c.End.Round(time.Microsecond), c.Outcome(), c.Code())
}

// History is the calls of one round, in the order in which they ended.
type History []Call

// Typed is a call with its input and, if it was done, its output.
type Typed[In, Out any] struct {
	Call
	In  In
	Out Out
}

// Of picks the calls of one operation. It panics on a body of another type,
// which no recorded call has.
func Of[In, Out any](h History, op contracts.Op[In, Out]) (calls []Typed[In, Out]) {
	for _, call := range h {
		if call.Op != op.Name() {
			continue
		}
		typed := Typed[In, Out]{Call: call}
		err := json.Unmarshal(call.Input, &typed.In)
		if err == nil && call.Err == nil {
			err = json.Unmarshal(call.Output, &typed.Out)
		}
		if err != nil {
			panic(fmt.Sprintf("%v: %v", call, err))
		}
		calls = append(calls, typed)
	}
	return calls
}

// Recorder gathers a history from many goroutines.
type Recorder struct {
	// Origin is the time from which Start and End count.
	Origin time.Time

	mu    sync.Mutex
	calls History
}

// Now is the time for a call's Start or End.
func (r *Recorder) Now() time.Duration { return time.Since(r.Origin) }

// Add records a call that has ended.
func (r *Recorder) Add(call Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls = append(r.calls, call)
}

// History gives the calls so far.
func (r *Recorder) History() History {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.calls)
}
