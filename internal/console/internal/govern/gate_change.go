package govern

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/moot/moot/contracts"
)

// gateChange says in words what the plan of a gate.change does.
func gateChange(plan json.RawMessage) string {
	var change struct{ From, To *contracts.Gate }
	if json.Unmarshal(plan, &change) != nil || change.From == nil {
		return ""
	}
	from, to := change.From, change.To
	if to == nil {
		return "The gate is removed, after which any one admin can set another."
	}
	var said []string
	say := func(changed bool, sentence string) {
		if changed {
			said = append(said, sentence)
		}
	}
	say(from.Approvals != to.Approvals, fmt.Sprintf("The admins who must approve go from %d to %d.", from.Approvals, to.Approvals))
	say(!from.AllowSelf && to.AllowSelf, "Admins may approve their own requests.")
	say(from.AllowSelf && !to.AllowSelf, "Admins may no longer approve their own requests.")
	say(from.Independent && !to.Independent, "An agent's creator and a plan's last editor may decide.")
	say(!from.Independent && to.Independent, "An agent's creator and a plan's last editor may no longer decide.")
	say(from.Expires != to.Expires, fmt.Sprintf("Requests expire after %v instead of %v.", to.Expires, from.Expires))
	return strings.Join(said, " ")
}
