package site

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/moot/moot/contracts"
)

// AgentWait is how long a form waits for a built-in agent. Proxies give up soon after.
func AgentWait() *contracts.Duration { return new(contracts.Duration(45 * time.Second)) }

// Report is [Carried] for a form that needs the result's payload.
func Report[Payload any](out contracts.OneResult, err error) (payload Payload, _ error) {
	if err := Carried(out, err); err != nil {
		return payload, err
	}
	if result := out.Result; string(result.ResultPayload) == "null" || json.Unmarshal(result.ResultPayload, &payload) != nil {
		return payload, contracts.ErrInvalid.Errorf("%s", cmp.Or(result.Reason, "the agent gave no report: send it again"))
	}
	return payload, nil
}
