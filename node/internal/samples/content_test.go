package samples

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"github.com/moot/moot"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/showcase"
)

const question = `{"text": "Top 3 products by revenue"}`

// teach stores all that takes the built-in agents, and gives their answer to the question.
func teach(u user) (rows string) {
	must(showcase.Fill(u.t.Context(), u.Client, func(token string) (*client.Client, error) { return u.as(token).Client, nil }))(u.t)
	trips := strings.NewReader("origin,destination,fare\nRome,Bern,10\nBern,Rome,20\nRome,Bern,40\n")
	must(u.TableUpload(u.t.Context(), contracts.UploadTable{Name: "trips", DataType: "travel"}, trips))(u.t)
	unclear := u.do("question.ask", `{"text": "total fare for Bern"}`)
	id := unclear.at("result.request_id")
	u.do("choice.answer", `{"request_id": %s, "answer": %s}`, id, unclear.at("result.result_payload.options.0"))
	u.do("question.get", `{"request_id": %s, "wait": "1m"}`, id)
	u.do("feedback.submit", `{"request_id": %s, "verdict": "wrong", "exclude_rows": [2]}`, u.do("question.ask", `{"text": "total fare"}`).at("result.request_id"))
	u.do("structure.edit", `{"table": "trips", "column": "fare", "unit": "EUR"}`)
	u.until("the answer is outdated", func() bool {
		return strings.Contains(u.do("question.get", `{"request_id": %s}`, id).at("outdated"), "The structure")
	})
	u.do("state.put", `{"key": "early", "value": {"z":1.50,"a":"é"}}`)

	heir := u.newDomain("heir")
	heir.do("knowledge.assert", `{"key": "office", "value": "Oslo"}`)
	heir.do("knowledge.transition", `{"key": "office", "version": 1, "to": "approved"}`)
	heir.do("domain.reset", `{"wait": "1m"}`)
	heir.expect(heir.do("domain.choose_carryover", `{"source": "latest", "wait": "1m"}`), "restored", "1")
	return u.do("question.ask", question).at("result.result_payload.rows")
}

// beginWork stores what a restore would end, and gives an agent's token that lasts a month.
func beginWork(u user) (token string) {
	u.do("asset.adopt", `{"kind": "formula", "name": "tax", "text": "price times 0.2"}`)
	u.do("invite.create", `{}`)
	u.do("keys.rotate", `{}`)
	u.do("domain.begin_import", `{"name": "unfinished", "admin": "owner"}`)

	u.newDomain("busy")
	u.newDomain("calling")
	u.newDomain("resetting").do("agent.create", `{"name": "voter"}`)

	u = u.newDomain("late")
	u.do("agent.create", `{"name": "bot"}`)
	token = u.do("token.create", `{"account": "bot", "expires": "30d"}`).text("token")
	bot := u.as(token)
	must(u.Call(u.t.Context(), "state.put", json.RawMessage(`{"key": "logged", "value": 3}`), client.WithKey("own")))(u.t)
	u.do("llm.set_policy", `{"url": "https://model.invalid", "model": "m", "api_key": "none", "egress": "nothing", "monthly_cap": 1}`)
	u.do("question_set.put", `{"name": "gone", "questions": [{"text": "How many?"}]}`)
	u.do("question_set.delete", `{"name": "gone"}`)
	u.do("event.publish", `{"event_type": "note", "payload": [1.0]}`)

	u.do("gate.set", `{}`)
	bot.do("approval.request", `{"action": "deploy", "plan": {"tag": "v1"}}`)
	u.do("schedule.put", `{"name": "nightly", "subject": "backup", "trigger": "cron", "expected_interval": "1d", "request_type": "backup"}`)
	u.do("schedule.fire", `{"name": "nightly", "slot": "monday"}`)
	u.do("subscription.put", `{"name": "watch", "event_types": ["finding.reported"], "request_type": "look"}`)
	bot.do("proposal.propose", `{"value": 1, "voters": ["agent:bot"], "timeout": "1h", "wait": "1ms"}`)
	u.do("proposal.propose", `{"value": "blue", "topic": "colour", "topic_ttl": "1d"}`)

	bot.do("lock.acquire", `{"name": "main", "lease": "1h"}`)
	u.do("task.submit", `{"request_type": "job", "request_id": "first", "request_payload": [1], "dedup_key": "once"}`)
	u.do("task.submit", `{"request_type": "job", "request_id": "second", "depends_on": ["first"]}`)
	u.do("task.submit", `{"request_type": "later", "not_before": "1d", "deadline": "30d"}`)
	u.do("task.submit", `{"request_type": "auction", "bidding": "1h"}`)
	fence := bot.do("task.claim", `{"types": ["job"], "lease": "1h"}`).at("tasks.0.fence")
	bot.do("lease.renew", `{"fence": %s, "progress": {"step": 2}}`, fence)
	return token
}

// loseAMember leaves a ballot that a member owes.
func loseAMember(u user) {
	invite := u.do("invite.create", `{}`).text("invite")
	other := start(u.t, moot.Config{DataDir: u.t.TempDir(), Name: "laptop", Invite: invite, Replica: true, NoAgents: true})
	check(u.t, other.node.Close())
	u.in("late").do("proposal.propose", `{"value": 2, "voters": ["member:laptop"], "timeout": "1h", "wait": "1ms"}`)
}

// interrupt stores what lasts only for moments: the rest of work that was too
// much for one log entry, and the traces of a clock that went back.
func interrupt(u user, wall *clock) {
	wall.hop(-10 * time.Minute)
	u = u.in("resetting")
	u.do("proposal.propose", `{"value": 1, "voters": ["agent:voter"], "timeout": "1h", "wait": "1ms"}`)
	u.do("domain.reset", `{"wait": "1ms"}`)

	u = u.in("busy")
	u.do("task.submit", `{"request_type": "job", "request_id": "whole"}`)
	u.each(1000, "task.submit", `{"request_type": "part", "request_id": "part-%d", "cause_ref": "whole"}`)
	u.do("task.cancel", `{"request_id": "whole"}`)

	var traces []string
	for i := range contracts.MaxSpans {
		traces = append(traces, fmt.Sprintf(`{"trace_id": "%032x", "spans": [{"id": "00f067aa0ba902b7", "role": "mcp_client", "name": "search", "owner": "bot"}]}`, i+1))
	}
	u.do("graph.observe", `{"traces": [%s]}`, strings.Join(traces, ","))

	for i := range 51 {
		u.do("schedule.put", `{"name": "s%d", "subject": "s", "trigger": "manual", "request_type": "job"}`, i)
		_, _ = u.try("schedule.fire", `{"name": "s%d"}`, i) // refused, and reported, for want of a gate
	}
	u.do("gate.set", `{}`)

	u.do("task.submit", `{"request_type": "train", "needs": {"resources": {"gpu": 1}}}`)
	u.do("task.claim", `{"types": ["train"], "member": "sample", "lease": "1h"}`)
	u.do("task.submit", `{"request_type": "train", "needs": {"resources": {"gpu": 2}}}`)
	wall.hop(time.Minute)
	u.do("task.claim", `{"types": ["train"], "member": "sample"}`)

	chunk := sha256.Sum256([]byte("a,b\n1,2\n"))
	id := u.do("table.begin_upload", `{"name": "unread"}`).at("id")
	u.do("table.put_chunk", `{"name": "unread", "upload": %s, "data": "YSxiCjEsMgo="}`, id)
	u.do("table.finish_upload", `{"table": {"name": "unread"}, "upload": %s, "digest": "%x"}`, id, sha256.Sum256(chunk[:]))
	holdWebhooks(u)
}

func (u user) each(times int, op, input string) {
	var calls []contracts.Call
	for i := range times {
		calls = append(calls, contracts.Call{Domain: u.Domain(), Op: op, Input: fmt.Appendf(nil, input, i)})
	}
	for _, reply := range must(u.Caller().CallAll(u.t.Context(), calls))(u.t) {
		if reply.Error != nil {
			u.t.Fatal(op, reply.Error)
		}
	}
}

// holdWebhooks leaves tasks in a built-in agent's hands, and more in its queue.
// Whoever opens a sample allows no private target, and so calls no such address.
func holdWebhooks(u user) {
	const senderSlots, slotsOfOne = 512, 4
	var arrived atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		arrived.Add(1)
		<-u.t.Context().Done()
	}))
	u.t.Cleanup(receiver.Close)
	for _, in := range []user{u, u.in("calling")} { // one domain may not have so many
		in.each(senderSlots/slotsOfOne/2+1, "subscription.put", `{"name": "hook-%d", "event_types": ["ping"], "webhook": {"url": "`+receiver.URL+`"}}`)
		in.each(slotsOfOne, "event.publish", `{"event_type": "ping", "payload": %d}`)
	}
	u.until("the sender has no slot left", func() bool { return arrived.Load() >= senderSlots })
}
