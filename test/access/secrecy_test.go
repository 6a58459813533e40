package access_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/proof"
)

var (
	// The names, columns and cells of the tables that a limited account may not see.
	otherTables = []string{"zebra", "okapi", "quokka", "narwhal", "tapir"}
	// What only evidence has: a field of evidence_list, and a cell that is in no answer.
	evidence = []string{`"row_count"`, `"restore_rows":[`, `"excluded"`, "pangolin"}
)

// plant fills a domain with tables, and with all that can follow from them. It
// gives the names and ids by which an account could ask for any of that.
func plant(owner, limited user) (names []string) {
	owner.do("subscription.put", `{"name": "all", "event_types": ["knowledge_changed", "upload_complete", "data_updated", "connectivity_built", "progress", "task.*"], "request_type": "reaction"}`)
	limited.do("default/table.upload?name=orders", "order_id,clerk_id,amount,remark\n1,c1,10,pangolin\n2,c2,20,plain\n3,c1,30,plain\n4,c3,5,plain\n")
	for _, columns := range []string{"okapi,quokka", "quokka,okapi"} {
		owner.do("default/table.upload?name=zebra&data_type=staff", "clerk_id,%s\nc1,narwhal,100\nc2,narwhal,200\nc3,other,400\n", columns)
	}
	owner.do("default/table.upload?name=tapir", "a,b\n1,2\n3,4\n")
	owner.do("table.delete", `{"name": "tapir"}`)
	owner.do("structure.edit", `{"table": "orders", "column": "clerk_id", "to_table": "zebra", "to_column": "clerk_id", "reason": "narwhal"}`)
	owner.do("structure.edit", `{"table": "zebra", "column": "okapi", "unit": "kg", "reason": "narwhal"}`)
	owner.do("document.register", `{"name": "zebra", "text": "Quokka is in kg. Narwhal means missing.", "data_type": "staff"}`)
	owner.do("document.register", `{"name": "tapir", "text": "Amount is in kg. Ask the narwhal."}`)
	owner.do("structure.confirm", `{"table": "orders"}`)
	owner.do("concept.define", `{"text": "double okapi is okapi times 2", "reason": "narwhal"}`)
	owner.do("default/table.upload?name=orders", "order_id,clerk_id,amount,remark\n1,c1,10,pangolin\n2,c2,20,plain\n3,c1,35,plain\n4,c3,5,plain\n")
	for _, text := range []string{"total amount", "total okapi for narwhal", "total amount by quokka", "what is the weather"} {
		owner.do("question.ask", `{"text": %q, "thread_id": "t"}`, text)
	}
	owner.do("investigation.start", `{"term": "okapis by quokka"}`)
	limited.do("investigation.start", `{"question": "total revenue"}`)
	limited.do("question.ask", `{"text": "total amount"}`)
	owner.do("question.ask", `{"text": "total tapirs of quokka"}`)
	for _, text := range []string{"highest amount in orders", "highest quokka in zebra"} {
		var asked contracts.OneResult
		check(owner.t, json.Unmarshal([]byte(owner.do("question.ask", `{"text": %q}`, text).body), &asked))
		owner.do("feedback.submit", `{"request_id": %q, "verdict": "wrong", "exclude_rows": [2], "restore_rows": [1]}`, asked.Result.RequestID)
		owner.do("evidence.confirm", `{"request_id": %q, "row": 3}`, asked.Result.RequestID)
	}
	owner.evaluate("all", "total okapi by quokka")
	names = []string{"zebra", "tapir", "orders", "all", owner.do("knowledge.assert", `{"key": %q, "value": "narwhal"}`, contracts.TableKey("zebra")).Conflict.ID}

	var listed struct {
		Items []struct {
			Key     string
			Request contracts.Request
		}
	}
	for _, list := range [][2]string{{"knowledge.list", ""}, {"task.list", "execute_query"}, {"task.list", "submit_feedback"}, {"task.list", "upload_complete"}, {"task.list", "structure_edit"}} {
		input := "{}"
		if list[1] != "" {
			input = `{"request_type": "` + list[1] + `"}`
		}
		listed.Items = nil
		check(owner.t, json.Unmarshal([]byte(owner.do(list[0], "%s", input).body), &listed))
		for _, item := range listed.Items[:min(len(listed.Items), 3)] {
			names = append(names, item.Key+item.Request.RequestID)
		}
	}
	return names
}

// search gives all that an account is told by some operations: with the input of
// the matrix, and with each name in each field that could take it.
func (u user) search(names []string, fit func(*contracts.Operation) bool) string {
	var told strings.Builder
	for _, op := range slices.DeleteFunc(contracts.Operations(), func(op *contracts.Operation) bool { return op.SwarmWide() || !fit(op) }) {
		input := map[string]any{}
		_ = json.Unmarshal(regexp.MustCompile(`\$[a-z]+`).ReplaceAll([]byte(statuses[op.Name()].input), []byte("1")), &input) // an upload's is none
		var naming []string
		for field := range op.InputType().Fields() {
			switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name {
			case "limit":
				input[name] = contracts.MaxPageItems
			case "wait":
				if op.RequestType() == "" && op != contracts.QuestionReplay.Operation {
					input[name] = "1ms"
				}
			case "request_id", "cause_ref", "key", "prefix", "name", "table", "to_table", "id", "subject", "thread_id", "term":
				naming = append(naming, name)
			}
		}
		try := func(input map[string]any) answer {
			body, err := json.Marshal(input)
			check(u.t, err)
			return u.try(op.Name(), "%s", body)
		}
		a := try(input)
		if told.WriteString(op.Name() + a.body); a.status == http.StatusForbidden && strings.Contains(a.Detail, "does not allow "+op.Name()) {
			continue
		}
		for _, field := range naming {
			usual, had := input[field]
			for _, name := range names {
				input[field] = name
				// What the account said itself is no news to it.
				a := try(input)
				if op.Writes() || a.status != http.StatusOK {
					for _, word := range otherTables {
						if strings.Contains(name, word) {
							a.body = strings.ReplaceAll(a.body, word, "")
						}
					}
				}
				told.WriteString(op.Name() + a.body)
			}
			if input[field] = usual; !had {
				delete(input, field)
			}
		}
	}
	return told.String()
}

func TestEvidenceAndOtherDataTypesShowByNoRoute(t *testing.T) {
	node := start(t, "")
	owner := ownerOf(t, node)
	join := func(name, role, types string) user {
		u := owner.person(name)
		owner.do("role.assign", `{"account": %q, "role": %q, "allowed_types": [%s]}`, name, role, types)
		return u
	}
	limited := join("limited", "learner", `"sales"`)
	accounts := []struct {
		user
		secrets []string
	}{
		{join("reader", "reader", ""), evidence},
		{join("agent", "agent", ""), evidence},
		{limited, otherTables},
		{join("limited-agent", "agent", `"sales"`), slices.Concat(evidence, otherTables)},
	}
	names := plant(owner, limited)
	// Writes come last, since they put the names that were tried on record.
	reads := func(op *contracts.Operation) bool { return !op.Writes() || op.Recorded() }

	all := owner.search(names, reads)
	for _, secret := range slices.Concat(evidence, otherTables) {
		if !strings.Contains(all, secret) {
			t.Errorf("an admin does not find %s, so its absence shows nothing", secret)
		}
	}
	keeps := func(u user, told string, secrets []string) {
		for _, secret := range secrets {
			if before, after, found := strings.Cut(told, secret); found {
				t.Errorf("%s is told %s%s%.200s", u.name, before[max(len(before)-400, 0):], secret, after)
			}
		}
	}
	for _, a := range accounts {
		asked := a.do("question.ask", `{"text": "total amount in orders"}`).body
		if !strings.Contains(asked, `"rows":[[70]]`) {
			t.Errorf("%s gets no answer: %s", a.name, asked)
		}
		var own contracts.OneResult
		check(t, json.Unmarshal([]byte(asked), &own))
		names = append(names, own.Result.RequestID)
		keeps(a.user, asked+a.do("question.ask", `{"text": "what is the weather"}`).body+a.search(names, reads), a.secrets)
		keeps(a.user, a.try("task.claim", `{"types": ["reaction"], "max": 100, "lease": "1h"}`).body, a.secrets)

		var export bytes.Buffer
		head, err := client.New(node.As(a.token), contracts.DefaultDomain).ExportLedger(t.Context(), &export)
		check(t, err)
		keeps(a.user, export.String(), a.secrets)
		_, err = proof.VerifyExport(&export, head)
		check(t, err)
	}
	for _, a := range accounts {
		keeps(a.user, a.search(names, func(op *contracts.Operation) bool { return !reads(op) && op != contracts.TaskClaim.Operation }), a.secrets)
	}
}
