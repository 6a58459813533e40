package api_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/moot/moot"
	"github.com/moot/moot/contracts"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tour calls a real node, and holds what goes each way against the node's own
// OpenAPI document.
type tour struct {
	*testing.T
	node    *moot.Node
	token   string
	schemas *jsonschema.Compiler
	called  map[string]bool
}

func newTour(t *testing.T) *tour {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	node, err := moot.Start(ctx, moot.Config{DataDir: t.TempDir(), HTTPAddr: "127.0.0.1:0", ClusterAddr: "127.0.0.1:0", Labels: map[string]string{"a": "b"}})
	must(t, err)
	t.Cleanup(func() { must(t, node.Close()) })
	must(t, node.Ready(ctx))
	tr := &tour{T: t, node: node, schemas: jsonschema.NewCompiler(), called: map[string]bool{}}
	tr.token, err = node.OwnerToken()
	must(t, err)
	_, document := tr.send(http.MethodGet, "/openapi.json", "")
	tr.schemas.AssertFormat()
	must(t, tr.schemas.AddResource("urn:openapi", tr.parse(document)))
	return tr
}

func (t *tour) send(method, path, body string) (int, []byte) {
	req, err := http.NewRequestWithContext(t.Context(), method, t.node.URL()+path, strings.NewReader(body))
	must(t.T, err)
	req.Header.Set("Authorization", "Bearer "+t.token)
	resp, err := http.DefaultClient.Do(req)
	must(t.T, err)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	must(t.T, err)
	return resp.StatusCode, data
}

func (t *tour) parse(data []byte) any {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	must(t.T, err)
	return value
}

func (t *tour) validate(data []byte, pointer ...string) error {
	location := "urn:openapi#"
	for _, step := range pointer {
		location += "/" + url.PathEscape(strings.ReplaceAll(step, "/", "~1"))
	}
	schema, err := t.schemas.Compile(location)
	must(t.T, err)
	return schema.Validate(t.parse(data))
}

func (t *tour) validateInput(route, input string) error {
	return t.validate([]byte(input), "paths", route, "post", "requestBody", "content", "application/json", "schema")
}

func routeOf(name string) string {
	if op, err := contracts.Lookup(name); err == nil && !op.SwarmWide() {
		return "/v1/{domain}/" + name
	}
	return "/v1/" + name
}

// call gives the few fields of an output that later calls need.
func (t *tour) call(want int, name, format string, args ...any) (out struct {
	ID    string
	Link  string
	Fence uint64
	Tasks []contracts.Task

	Approval contracts.Approval
	Conflict contracts.Conflict
},
) {
	t.Helper()
	t.called[name] = true
	route, input := routeOf(name), fmt.Sprintf(format, args...)
	must(t.T, t.validateInput(route, input))
	status, output := t.send(http.MethodPost, strings.Replace(route, "{domain}", "default", 1), input)
	switch {
	case status != want:
		t.Fatalf("%s %s gave %d %s", name, input, status, output)
	case status == http.StatusOK:
		must(t.T, t.validate(output, "paths", route, "post", "responses", "200", "content", "application/json", "schema"))
	default:
		must(t.T, t.validate(output, "components", "responses", "Problem", "content", "application/problem+json", "schema"))
	}
	must(t.T, json.Unmarshal(output, &out))
	return out
}

func TestRealInputsAndOutputsFitTheDocument(test *testing.T) {
	t := newTour(test)
	t.call(200, "task.list", `{}`)
	t.send(http.MethodPut, "/v1/default/table.upload?name=towns", "town,size\nOslo,1.5\nBergen,2\n")
	t.send(http.MethodPut, "/v1/default/table.upload?name=visits", "town,day\nOslo,01/02/2030\nOslo,03/04/2030\n")
	t.call(200, "structure.edit", `{"table":"visits","column":"day","day_first":true,"empty":["never"]}`)
	t.call(200, "structure.confirm", `{"table":"visits"}`)
	t.call(200, "structure.get", `{"table":"visits"}`)
	t.call(200, "concept.define", `{"text":"bulk is size times 2"}`)
	t.call(200, "concept.precheck", `{"name":"bulk","means":"size times 3"}`)
	t.call(200, "concept.apply", `{"changes":[{"action":"off","name":"bulk"}]}`)
	t.call(200, "concept.revert", `{"name":"bulk"}`)
	t.call(200, "concept.resolve", `{"name":"bulk","pick":"size times 2"}`)
	t.call(200, "concept.get", `{"name":"bulk"}`)
	t.call(200, "concept.list", `{}`)
	t.call(200, "concept.questions", `{}`)
	t.call(200, "investigation.start", `{"term":"sise"}`)
	t.call(200, "investigation.review", `{"target":"sise","means":"size"}`)
	t.call(200, "investigation.get", `{"target":"sise"}`)
	t.call(200, "investigation.list", `{}`)
	t.call(200, "structure.revert", `{"key":"structure/column/visits/day"}`)
	t.call(200, "document.register", `{"name":"notes","text":"Nothing is defined here.","data_type":"towns"}`)
	t.call(200, "document.list", `{}`)
	t.call(200, "document.get", `{"name":"notes"}`)
	t.call(200, "document.delete", `{"name":"notes"}`)
	t.call(200, "task.submit", `{"request_type":"a","request_id":"1","deadline":"1h","requester":{"internal_user_id":"owner"}}`)
	t.call(200, "task.submit", `{"request_type":"a","request_id":"2","request_payload":[1],"depends_on":["1"]}`)
	fence := t.call(200, "task.claim", `{"types":["a"],"lease":600}`).Tasks[0].Fence
	t.call(200, "task.claim", `{"types":["none"]}`)
	t.call(200, "task.submit", `{"request_type":"heavy","needs":{"labels":{"model":"t4"},"resources":{"gpu":1}}}`)
	t.call(200, "task.submit", `{"request_type":"heavy","request_id":"open","bidding":"1h"}`)
	t.call(200, "task.biddable", `{"types":["heavy"]}`)
	t.call(200, "task.bid", `{"request_id":"open","cost":0.25}`)
	t.call(200, "lease.renew", `{"fence":%d,"progress":0.5}`, fence)
	t.call(200, "lease.check", `{"fence":%d}`, fence)
	t.call(200, "task.complete", `{"fence":%d,"result_status":"needs_user","result_payload":{"question":"?"},"next":{"types":["a"]}}`, fence)
	t.call(200, "choice.list", `{}`)
	t.call(200, "contract.put", `{"kind":"request","name":"z","schema":{"type":"object"},"senders":["role:admin"]}`)
	t.call(200, "contract.get", `{"kind":"request","name":"z"}`)
	t.call(200, "contract.list", `{}`)
	t.call(200, "contract.pairs", `{}`)
	t.call(200, "choice.answer", `{"request_id":"1","answer":"yes"}`)
	t.call(200, "task.cancel", `{"request_id":"1"}`)
	t.call(200, "task.get", `{"request_id":"2","wait":"30s"}`)
	t.call(200, "task.retry", `{"request_id":"1"}`)
	t.call(200, "task.list", `{"limit":1}`)
	t.call(200, "task.count", `{}`)

	fence = t.call(200, "lock.acquire", `{"name":"l","lease":"1h"}`).Fence
	t.call(409, "lock.acquire", `{"name":"l"}`)
	t.call(200, "lock.list", `{}`)
	t.call(200, "lease.release", `{"fence":%d}`, fence)
	t.call(200, "lock.acquire", `{"names":["l","m"],"lease":"1h"}`)
	t.call(200, "lock.break", `{"name":"l"}`)

	t.call(200, "event.publish", `{"event_type":"order.paid","payload":{"id":1}}`)
	t.call(200, "event.list", `{"types":["task.*","order.paid"],"after":0,"limit":2}`)
	t.call(200, "event.list", `{"after":"now"}`)
	if status, stream := t.send(http.MethodGet, "/v1/default/event.stream?wait=1ms", ""); status == http.StatusOK {
		t.called["event.stream"] = strings.Contains(string(stream), "id: 1\ndata: {")
	}

	t.call(200, "knowledge.assert", `{"key":"k","value":1,"evidence":["seen"]}`)
	disputed := t.call(200, "knowledge.assert", `{"key":"k","value":null,"evidence":[{"log":7}]}`).Conflict.ID
	t.call(200, "conflict.resolve", `{"id":%q,"vote":{"voters":["agent:owner"]},"wait":0}`, disputed)
	t.call(200, "conflict.resolve", `{"id":%q,"pick":null}`, disputed)
	t.call(200, "conflict.get", `{"id":%q}`, disputed)
	t.call(200, "conflict.list", `{}`)
	t.call(200, "knowledge.transition", `{"key":"k","version":2,"to":"approved"}`)
	t.call(200, "knowledge.revert", `{"key":"k","version":1}`)
	t.call(200, "knowledge.get", `{"key":"k"}`)
	t.call(200, "knowledge.list", `{}`)
	t.call(200, "knowledge.tiers", `{}`)
	t.call(200, "knowledge.search", `{"query":"k"}`)
	t.call(200, "knowledge.history", `{"key":"k"}`)

	t.tourTables()

	t.call(200, "state.put", `{"key":"k","value":null,"if_version":0}`)
	t.call(200, "state.get", `{"key":"k"}`)
	t.call(200, "state.list", `{}`)
	t.call(200, "state.delete", `{"key":"k"}`)

	t.send(http.MethodPut, "/v1/default/table.upload?name=pets", "kind,legs\ncat,4\nhen,2\n")
	t.call(200, "question.ask", `{"text":"how many pets?","deadline":"1m"}`)
	t.call(200, "task.submit", `{"request_type":"execute_query","request_id":"q","request_payload":{"text":"total legs of pets"}}`)
	t.call(200, "question.get", `{"request_id":"q","wait":"1m"}`)
	t.call(200, "question.replay", `{"request_id":"q","on":"newest"}`)
	t.call(200, "evidence.get", `{"request_id":"q","limit":1}`)
	t.call(200, "feedback.submit", `{"request_id":"q","verdict":"wrong","exclude_rows":[2]}`)
	t.call(200, "evidence.confirm", `{"request_id":"q","row":1}`)
	t.call(200, "feedback.list", `{}`)
	t.call(200, "question.ask", `{"text":"total zorbles of pets"}`)
	t.call(200, "demand.list", `{}`)
	t.call(200, "demand.close", `{"term":"zorbles","reason":"r"}`)
	t.call(200, "preference.list", `{}`)
	t.call(200, "preference.forget", `{"every":true}`)
	t.call(200, "quality.get", `{}`)
	t.call(200, "question_set.put", `{"name":"s","questions":[{"text":"how many pets?"},{"text":"total legs of pets","expected":[[6]]}]}`)
	t.call(200, "question_set.confirm", `{"name":"s"}`)
	t.call(200, "question_set.get", `{"name":"s"}`)
	t.call(200, "question_set.list", `{}`)
	t.call(200, "evaluation.run", `{"wait":0}`)
	t.call(200, "evaluation.get", `{"target":"s"}`)
	t.call(200, "evaluation.list", `{}`)
	t.call(200, "question_set.delete", `{"name":"s"}`)
	t.call(200, "suggestion.list", `{}`)

	t.call(200, "account.create", `{"name":"ann","kind":"person"}`)
	t.call(200, "account.whoami", `{}`)
	t.call(200, "agent.create", `{"name":"bot"}`)
	id := t.call(200, "token.create", `{"expires":"1h"}`).ID
	t.call(200, "token.list", `{}`)
	t.call(200, "token.revoke", `{"id":%q}`, id)
	t.call(200, "domain.create", `{"name":"ops","admin":"ann"}`)
	t.call(200, "domain.set", `{"retention":"2d"}`)
	t.call(200, "domain.get", `{}`)
	t.call(200, "role.assign", `{"account":"ann","role":"reader"}`)
	t.call(200, "role.list", `{}`)
	t.call(200, "role.remove", `{"account":"ann"}`)
	t.call(200, "domain.list", `{}`)
	t.call(200, "account.list", `{}`)
	t.call(200, "account.set_server_admin", `{"name":"ann"}`)
	t.call(200, "account.disable", `{"name":"ann"}`)
	t.call(200, "account.enable", `{"name":"ann"}`)
	t.call(200, "account.reset", `{"name":"ann"}`)
	t.call(200, "person.add", `{"name":"bea","role":"reader"}`)
	holder := *t
	_, holder.token, _ = strings.Cut(t.call(200, "signin.create", `{}`).Link, "#")
	holder.call(200, "signin.redeem", `{}`)

	t.call(200, "subscription.put", `{"name":"s","event_types":["bell"],"webhook":{"url":%q}}`, t.node.URL())
	t.call(200, "event.publish", `{"event_type":"bell"}`)
	t.call(200, "subscription.rotate", `{"name":"s"}`)
	t.call(200, "subscription.get", `{"name":"s"}`)
	t.call(200, "subscription.list", `{}`)
	t.call(200, "subscription.deliveries", `{"name":"s"}`)
	t.call(200, "subscription.delete", `{"name":"s"}`)

	t.call(200, "event.publish", `{"event_type":"edge.observed","payload":{"kind":"delegation","from":"a","to":"b","confidence":0.5}}`)
	t.call(200, "graph.observe", `{"traces":[{"trace_id":"%032x","spans":[{"id":"%016[1]x","role":"tool","name":"t","owner":"b","end":"2020-01-01T00:00:00Z"}]}]}`, 1)
	t.call(200, "graph.get", `{"root":"a","depth":2,"kinds":["delegation"],"since":"1h"}`)
	t.call(200, "graph.forget", `{"before":"0s"}`)

	t.call(403, "approval.request", `{"action":"a","plan":1}`)
	t.call(200, "llm.set_policy", `{"url": "https://model.example.com/v1", "model": "small", "api_key": "sk-secret", "egress": "nothing", "monthly_cap": 1.5}`)
	t.call(200, "llm.get_policy", `{}`)
	t.call(200, "llm.clear_policy", `{}`)
	t.call(200, "gate.set", `{"allow_self":true,"expires":"1h"}`)
	t.call(200, "gate.get", `{}`)
	asked := t.call(200, "approval.request", `{"action":"a","plan":1,"summary":"s"}`).Approval
	t.call(409, "approval.use", `{"id":%q,"action":"a","plan":1}`, asked.ID)
	t.call(200, "approval.decide", `{"id":%q,"approve":true,"plan_hash":%q,"uses":0}`, asked.ID, asked.PlanHash)
	t.call(200, "approval.get", `{"id":%q,"wait":"1s"}`, asked.ID)
	t.call(200, "approval.use", `{"id":%q,"action":"a","plan":1}`, asked.ID)
	t.call(200, "approval.revoke", `{"id":%q}`, asked.ID)
	t.call(200, "approval.list", `{"status":"revoked"}`)
	t.call(200, "schedule.put", `{"name":"s","subject":"a","trigger":"cron","expected_interval":"1h","grace_factor":1.5,"request_type":"a","request_payload":1}`)
	t.call(200, "schedule.fire", `{"name":"s","slot":"auto"}`)
	t.call(200, "schedule.ask", `{"name":"s"}`)
	t.call(200, "schedule.rotate", `{"name":"s"}`)
	t.call(200, "schedule.get", `{"name":"s"}`)
	t.call(200, "schedule.list", `{}`)
	t.call(200, "gate.clear", `{}`)
	t.call(403, "schedule.fire", `{"name":"s"}`)
	t.call(200, "finding.list", `{"open":true}`)

	id = t.call(200, "proposal.propose", `{"value":1,"voters":["agent:owner"],"topic":"t","topic_ttl":"1h","wait":0}`).ID
	t.call(200, "proposal.list", `{"to_vote":true}`)
	t.call(200, "proposal.vote", `{"id":%q,"vote":"yes","reason":"r"}`, id)
	t.call(200, "proposal.get", `{"id":%q,"wait":"1s"}`, id)
	t.call(409, "proposal.propose", `{"value":2,"topic":"t"}`)
	t.call(200, "reputation.list", `{}`)
	t.call(404, "quarantine.lift", `{"voter":"agent:owner"}`)

	t.call(200, "ledger.list", `{"kinds":["role_assigned"]}`)
	t.call(200, "ledger.checkpoint", `{}`)
	t.call(200, "ledger.proof", `{"seq":1,"from":1}`)

	id = t.call(200, "invite.create", `{}`).ID
	t.call(200, "invite.list", `{}`)
	t.call(200, "invite.revoke", `{"id":%q}`, id)
	t.call(200, "swarm.status", `{}`)
	t.call(200, "swarm.ca", `{}`)
	t.call(200, "metrics.read", `{}`)
	t.call(200, "swarm.doctor", `{}`)
	t.call(200, "keys.rotate", `{}`)
	if status, backup := t.send(http.MethodGet, routeOf("swarm.backup"), ""); status == http.StatusOK {
		t.called["swarm.backup"] = strings.HasPrefix(string(backup), "moot backup\n")
	}
	t.call(404, "swarm.remove", `{"name":"nobody"}`)
	t.call(409, "swarm.leave", `{}`) // the last voter
	t.call(200, "batch", `{"calls":[{"op":"swarm.ca"},{"op":"nothing"},{"op":"task.claim","domain":"default","input":{"types":["none"],"wait":9},"no_wait":true}]}`)
	t.tourDomains()

	for _, op := range contracts.Operations() {
		if !t.called[op.Name()] {
			t.Errorf("%s is not in this test: add a call", op.Name())
		}
	}
	for _, bad := range []string{`{}`, `{"types":"a"}`, `{"types":["a"],"leese":1}`, `{"types":["a"],"wait":true}`} {
		if t.validateInput(routeOf("task.claim"), bad) == nil {
			t.Errorf("the schema of task.claim admits %s", bad)
		}
	}
}
