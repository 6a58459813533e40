package leader

import (
	"encoding/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/forward"
)

// Render writes a result as JSON.
func Render(result fsm.Result) forward.Outcome {
	outcome := forward.Outcome{Blocked: len(result.WaitOn) > 0, Granted: result.Granted}
	if result.Err == nil {
		if completed, ok := result.Output.(*contracts.Completed); ok {
			outcome.Blocked = completed.Next != nil && len(completed.Next.Tasks) == 0
		}
		body, err := contracts.EncodeOutput(result.Output)
		if err == nil {
			outcome.Body = body
			return outcome
		}
		result.Err = contracts.ErrOutcomeUnknown.Errorf("the answer cannot be written (%v): please report this", err)
	}
	outcome.Failed = true
	outcome.Body, _ = json.Marshal(result.Err) // strings and numbers only
	return outcome
}

func renderAll(n int, write bool, result func(int) fsm.Result) forward.Response {
	resp, size := forward.Response{Outcomes: make([]forward.Outcome, n)}, 0
	for i := range n {
		if size > forward.MaxAnswerBytes {
			resp.Outcomes[i] = Render(fsm.Result{Err: TooMuchOutput(write)})
			continue
		}
		resp.Outcomes[i] = Render(result(i))
		size += len(resp.Outcomes[i].Body)
	}
	return resp
}

// TooMuchOutput is the error of a call for whose answer its batch has no room.
func TooMuchOutput(done bool) *contracts.Error {
	if done {
		return contracts.ErrOutcomeUnknown.Errorf("the answers to this batch are too large to include this one: repeat the call alone, with the same key")
	}
	return contracts.ErrOverloaded.Errorf("the answers to this batch are too large already, so this call was not made: send it in a smaller batch")
}
