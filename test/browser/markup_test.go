//go:build browser

package browser

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// markup breaks out of an attribute, a text area, a title or a drawing, and is
// too long for a phone's line. The crawl looks for its element and attribute.
const markup = `"'></textarea></title></pre></svg><marquee planted=1>` + "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW" + `{{.}}&amp;#/../?%`

// plantMarkup puts markup wherever a user can put text.
func plantMarkup(t *testing.T, s *harness.Swarm) {
	t.Helper()
	owner := s.Client()
	agent := s.ClientAs(must(owner.AgentCreate(t.Context(), contracts.CreateAgent{Name: "planter"}))(t).Token)
	quoted := must(json.Marshal(markup))(t)
	call := func(c *client.Client, op, input string) (out struct {
		Tasks []struct{ Fence json.RawMessage }
	}) {
		t.Helper()
		input = strings.ReplaceAll(input, "@", string(quoted[1:len(quoted)-1]))
		if err := json.Unmarshal(must(c.Call(t.Context(), op, json.RawMessage(input)))(t), &out); err != nil {
			t.Fatal(err)
		}
		return out
	}
	claim := func() string {
		return string(call(agent, "task.claim", `{"types": ["@"], "worker": "@", "lease": "1h"}`).Tasks[0].Fence)
	}
	call(agent, "task.submit", `{"request_type": "@", "request_id": "@", "request_payload": {"@": "@"}, "dedup_key": "@", "thread_id": "@"}`)
	call(agent, "task.complete", `{"fence": `+claim()+`, "result_status": "needs_user", "result_payload": {"question": "@", "options": ["@", "b"]}}`)
	call(agent, "task.submit", `{"request_type": "@", "cause_ref": "@"}`)
	call(agent, "task.complete", `{"fence": `+claim()+`, "result_status": "failed", "reason": "@", "result_payload": "@", "user_notes_list": ["@"]}`)
	call(agent, "task.submit", `{"request_type": "@"}`)
	call(agent, "lease.renew", `{"fence": `+claim()+`, "progress": "@"}`)
	call(agent, "lock.acquire", `{"name": "@", "lease": "1h"}`)
	call(agent, "approval.request", `{"action": "@", "summary": "@", "plan": {"@": ["@"]}}`)
	call(agent, "proposal.propose", `{"value": "@", "topic": "@"}`)
	call(agent, "knowledge.assert", `{"key": "@", "value": "@"}`)
	call(owner, "knowledge.assert", `{"key": "@", "value": {"@": 1}}`)
	call(owner, "subscription.put", `{"name": "@", "event_types": ["planted"], "request_type": "@"}`)
	call(owner, "schedule.put", `{"name": "@", "subject": "@", "trigger": "manual", "cadence_spec": "@", "request_type": "@", "request_payload": "@"}`)
	call(owner, "schedule.fire", `{"name": "@"}`)
	call(agent, "event.publish", `{"event_type": "edge.observed", "payload": {"kind": "delegation", "from": "@", "to": "@2"}}`)
	call(agent, "event.publish", `{"event_type": "@", "payload": "@"}`)
	call(owner, "document.register", `{"name": "planted", "text": "@"}`)

	cell := `"` + strings.ReplaceAll(markup, `"`, `""`) + `"`
	must(owner.TableUpload(t.Context(), contracts.UploadTable{Name: "planted"}, strings.NewReader("shrub,"+cell+",bloom\n"+cell+",x,3\nrose,"+cell+",4\n")))(t)
	call(owner, "question.ask", `{"text": "total bloom by shrub"}`)
	call(owner, "question.ask", `{"text": "@"}`)
	call(owner, "question_set.put", `{"name": "planted", "questions": [{"text": "@"}]}`)
	harness.AwaitRest(t, owner)
}
