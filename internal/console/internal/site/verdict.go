package site

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/moot/moot/contracts"
)

// AgentWait is how long a form waits for a built-in agent. Proxies give up soon after.
func AgentWait() *contracts.Duration { return new(contracts.Duration(45 * time.Second)) }

// Report gives the payload of a built-in agent's result, and its refusal as an
// error, which the form then shows. It takes what a client's method returns.
func Report[Payload any](out contracts.OneResult, err error) (payload Payload, _ error) {
	result := out.Result
	switch {
	case err != nil:
		return payload, err
	case !out.State.Finished():
		// The form is then sent again under its key, and waits for the same task.
		return payload, contracts.ErrOutcomeUnknown.Errorf("the agent is still at work on the task %s: look again in a while", result.RequestID)
	case result.ResultStatus == contracts.ResultFailed, string(result.ResultPayload) == "null", json.Unmarshal(result.ResultPayload, &payload) != nil:
		return payload, contracts.ErrInvalid.Errorf("%s", cmp.Or(result.Reason, "the agent gave no report: send it again"))
	}
	return payload, nil
}
