package samples

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// values is what the swarm said before it was stored.
type values struct {
	Time   time.Time       `json:"time"`   // on its clock
	Token  string          `json:"token"`  // of the agent that holds the leases
	Answer json.RawMessage `json:"answer"` // the rows for the question
	Reads  []read          `json:"reads"`
}

type read struct {
	Domain string          `json:"domain"`
	Op     string          `json:"op"`
	Input  json.RawMessage `json:"input"`
	Output json.RawMessage `json:"output"`
}

const (
	swarmReads  = `account.list account.whoami asset.list domain.list invite.list swarm.ca`
	domainReads = `approval.list choice.list concept.list conflict.list contract.list demand.list document.list domain.get domain.list_carryover
		evaluation.list event.list feedback.list finding.list gate.get graph.get investigation.list knowledge.list knowledge.tiers ledger.list
		llm.get_policy lock.list preference.list proposal.list quality.get question_set.list reputation.list role.list schedule.list
		state.list subscription.list suggestion.list table.list task.count task.list`
)

func readAll(u user) (all []read) {
	add := func(u user, op, input string) output {
		out := u.do(op, "%s", input)
		all = append(all, read{u.Domain(), op, json.RawMessage(input), json.RawMessage(out)})
		return out
	}
	for op := range strings.FieldsSeq(swarmReads) {
		add(u, op, `{}`)
	}
	// Lists leave out the long parts, so the first of their items are read whole.
	wholes := map[string][]string{
		"approval.list": {"approval.get", "id"}, "conflict.list": {"conflict.get", "id"}, "contract.list": {"contract.get", "kind", "name"},
		"document.list": {"document.get", "name"}, "evaluation.list": {"evaluation.get", "id"}, "investigation.list": {"investigation.get", "id"},
		"knowledge.list": {"knowledge.history", "key"}, "proposal.list": {"proposal.get", "id"}, "question_set.list": {"question_set.get", "name"},
		"table.list": {"table.get", "name"},
	}
	for _, domain := range []string{"default", "heir", "late"} {
		for op := range strings.FieldsSeq(domainReads) {
			page, whole := add(u.in(domain), op, `{}`), wholes[op]
			for i := 0; whole != nil && i < 4 && page.at("items."+strconv.Itoa(i)) != ""; i++ {
				input := map[string]json.RawMessage{}
				for _, field := range whole[1:] {
					input[field] = json.RawMessage(page.at(fmt.Sprintf("items.%d.%s", i, field)))
				}
				add(u.in(domain), whole[0], string(must(json.Marshal(input))(u.t)))
			}
		}
	}
	add(u, "token.list", `{"account":"bot"}`)
	add(u.in("heir"), "domain.get_carryover", `{}`)
	return all
}

// moving are the fields that follow the clock, the node's address, or the end of a list that grows.
var moving = []string{"lease_expires_at", "misses_at", "last_seen", "month", "score", "ping_url", "position", "next"}

// readBack repeats a read.
func (u user) readBack(r read) {
	u.t.Helper()
	if fault := lacks(r.Output, json.RawMessage(u.do(r.Op, "%s", r.Input)), ""); fault != "" {
		u.t.Errorf("%s %s in %s: %s", r.Op, r.Input, u.Domain(), fault)
	}
}

// lacks names the first stored value that is no longer there. A later release
// may add fields, and a page may have grown at its end.
func lacks(stored, now json.RawMessage, path string) string {
	var wasObject, isObject map[string]json.RawMessage
	var wasList, isList []json.RawMessage
	switch {
	case json.Unmarshal(stored, &wasObject) == nil && json.Unmarshal(now, &isObject) == nil:
		for _, name := range slices.Sorted(maps.Keys(wasObject)) {
			if fault := lacks(wasObject[name], isObject[name], path+"."+name); fault != "" && !slices.Contains(moving, name) {
				return fault
			}
		}
	case json.Unmarshal(stored, &wasList) == nil && json.Unmarshal(now, &isList) == nil &&
		(len(wasList) == len(isList) || path == ".items" && len(wasList) < len(isList)):
		for i := range wasList {
			if fault := lacks(wasList[i], isList[i], fmt.Sprint(path, ".", i)); fault != "" {
				return fault
			}
		}
	case string(stored) != string(now):
		return fmt.Sprintf("%s was %.300s, and is %.300s", path, stored, now)
	}
	return ""
}
