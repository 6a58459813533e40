package fsm

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

func golden(t *testing.T, file, got string) {
	t.Helper()
	if *update {
		must(t, os.WriteFile(file, []byte(got), 0o644))
	}
	want, err := os.ReadFile(file)
	must(t, err)
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(strings.ReplaceAll(string(want), "\r", ""), "\n")
	for i, line := range wantLines {
		if i >= len(gotLines) || gotLines[i] != line {
			t.Fatalf("%s:%d differs. If members of two releases still agree (see README.md), run this test with -update", file, i+1)
		}
	}
}

// everyTableFilled fills every table, and every kind of receipt.
func everyTableFilled(t *testing.T) *swarm {
	s := startSwarm(t)
	do := func(who, op, input string) {
		s.now += 1000
		if r := s.call(withKey(s.command(who, op, input), fmt.Sprint("~", s.calls))); r.Err != nil {
			t.Fatalf("%s: %v", op, r.Err)
		}
	}
	s.apply(AdmitMember(Member{
		ID: "id", Name: "name", Addr: "addr", Replica: true, Version: 1, Labels: map[string]string{"k": "v"}, Capacity: map[string]int{"gpu": 2}, PublicKey: "key", Swarm: "swarm",
	}, ""), MarkLeaving("id"))
	do("owner", "domain.create", `{"name": "ops", "admin": "lee"}`)
	do("owner", "role.assign", `{"account": "lee", "role": "learner", "allowed_types": ["sales"]}`)
	do("owner", "token.create", `{"expires": "1h", "only": ["task.claim:a"]}`)
	do("owner", "agent.create", `{"name": "signer", "public_key": "11qYAYKxCrfVS/7TyWQHOg7hcvPapiMlrwIaaPcHURo="}`)
	do("owner", "account.disable", `{"name": "signer"}`)
	do("owner", "person.add", `{"name": "pia", "role": "reader"}`)
	do("owner", "domain.set", `{"usable_tier": "confirmed"}`)
	s.apply(RecordGossipKey("owner", "0123456789abcdef"))
	do("owner", "invite.create", "")
	do("owner", "invite.revoke", fmt.Sprintf(`{"id": %q}`, s.do("owner", "invite.list", "").(*contracts.Page[contracts.Invite]).Items[0].ID))
	do("lee", "task.submit", `{"request_type": "a", "request_id": "root", "request_payload": 1, "thread_id": "t", "deadline": "1h", "dedup_key": "d", "priority": -1}`)
	do("lee", "task.submit", `{"request_type": "a", "dedup_key": "d"}`)
	do("ann", "task.submit", `{"request_type": "b", "cause_ref": "root", "depends_on": ["root"]}`)
	do("ann", "task.submit", `{"request_type": "b", "not_before": "1h"}`)
	do("ann", "task.submit", `{"request_type": "b"}`)
	do("bob", "task.claim", `{"types": ["a"]}`)
	do("bob", "lease.renew", `{"fence": 1, "progress": 2}`)
	do("bob", "task.complete", `{"fence": 1, "result_status": "needs_user", "result_payload": {"question": "?"}}`)
	do("lee", "choice.answer", `{"request_id": "root", "answer": 3}`)
	do("bob", "task.claim", `{"types": ["a"], "worker": "w", "member": "m"}`)
	do("bob", "task.complete", `{"fence": 2, "result_status": "needs_user", "result_payload": {"question": "?"}, "evidence_list": [4],
		"user_notes_list": ["n"], "failed_units_list": ["u"], "reason": "r", "next": {"types": ["b"]}}`)
	do("ann", "task.submit", `{"request_type": "c", "request_id": "gone"}`)
	do("ann", "task.submit", `{"request_type": "c", "cause_ref": "gone"}`)
	do("ann", "task.submit", `{"request_type": "d"}`)
	do("ann", "lock.acquire", `{"name": "broken"}`)
	do("owner", "lock.break", `{"name": "broken"}`)
	do("ann", "lock.acquire", `{"names": ["x", "y"], "slots": 2}`)
	s.call(withKey(s.judged(s.command("owner", "contract.put",
		`{"kind": "request", "name": "z", "schema": true, "result_schema": {}, "senders": ["ann"], "receivers": ["role:agent"]}`), ""), "~contract"))
	do("lee@ops", "domain.set", `{"strict": true}`)
	traced := s.command("ann", "task.submit", `{"request_type": "traced"}`)
	traced.Trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	s.call(traced)
	do("ann", "state.put", `{"key": "k", "value": 5}`)
	do("ann", "state.delete", `{"key": "k"}`)
	do("ann", "state.put", `{"key": "k", "value": 6}`)
	do("ann", "event.publish", `{"event_type": "e", "format_version": 2, "payload": 7, "cause_ref": "root"}`)
	do("ann", "task.submit", `{"request_type": "e", "deadline": "2029-01-01T00:00:00Z"}`)
	s.call(withKey(s.command("ann", "task.retry", `{"request_id": "root2"}`), "refused"))
	s.now += time.Minute.Microseconds()
	s.since = s.now
	s.advance(0)

	do("owner", "subscription.put", `{"name": "hook", "event_types": ["bell*"], "webhook": {"url": "https://example.com/"}}`)
	do("owner", "subscription.put", `{"name": "loop", "event_types": ["bell"], "request_type": "e"}`)
	do("ann", "event.publish", `{"event_type": "bell"}`)
	rung := s.do("ann", "task.claim", `{"types": ["e"]}`).(*contracts.Claimed).Tasks[0].Request.RequestID
	do("owner", "domain.set", `{"max_descendants": 1}`)
	for range 2 {
		do("ann", "event.publish", fmt.Sprintf(`{"event_type": "bell", "cause_ref": %q}`, rung))
	}
	do("moot:webhooks@*", "task.claim", `{"types": ["deliver_webhook"]}`)

	do("ann", "event.publish", `{"event_type": "edge.observed", "payload": {"kind": "mcp_tool", "from": "a", "to": "b", "mode": "read"}}`)
	do("ann", "event.publish", `{"event_type": "edge.observed", "payload": {"kind": "mcp_tool", "from": "a", "to": "c"}}`)
	do("owner", "graph.forget", `{"to": "c"}`)
	do("ann", "graph.observe", `{"traces": [{"trace_id": "4bf92f3577b34da6a3ce929d0e0e4736", "spans": [{"id": "0000000000000001", "parent": "0000000000000009"},
		{"id": "0000000000000002", "parent": "0000000000000001", "role": "agent", "name": "a", "start": "2029-01-01T00:00:00Z", "end": "2029-01-01T00:00:02Z"},
		{"id": "0000000000000003", "parent": "0000000000000002", "role": "tool", "name": "handoff", "owner": "a", "start": "2029-01-01T00:00:01Z", "end": "2029-01-01T00:00:02Z"},
		{"id": "0000000000000004", "parent": "0000000000000001", "role": "agent", "name": "b", "start": "2029-01-01T00:00:03Z", "end": "2029-01-01T00:00:04Z"}]}]}`)
	do("rita", "graph.get", `{"root": "a"}`)

	do("owner", "gate.set", `{"independent": true}`)
	do("owner", "role.assign", `{"account": "rita", "role": "admin"}`)
	for _, decision := range []string{`"approve": false, "reason": "r"`, `"approve": true, "uses": 0, "valid_for": "1h"`} {
		asked := s.do("ann", "approval.request", `{"action": "a", "plan": 8, "summary": "s"}`).(*contracts.OneApproval).Approval
		do("rita", "approval.decide", fmt.Sprintf(`{"id": %q, "plan_hash": %q, %s}`, asked.ID, asked.PlanHash, decision))
		s.call(withKey(s.command("ann", "approval.use", fmt.Sprintf(`{"id": %q, "action": "a", "plan": 8}`, asked.ID)), "~"+asked.ID))
	}
	do("lee", "schedule.put", `{"name": "s", "subject": "a", "trigger": "cron", "cadence_spec": "c", "expected_interval": "1h", "grace_factor": 1.5,
		"request_type": "run", "request_payload": 9}`)
	do("lee", "schedule.put", `{"name": "quiet", "subject": "q", "trigger": "cron", "expected_interval": "1s"}`)
	s.call(withKey(s.command("owner", "schedule.fire", `{"name": "quiet"}`), "~no-dispatcher"))
	fired := s.do("owner", "schedule.fire", `{"name": "s", "slot": "auto"}`).(*contracts.Fired)
	do("rita", "approval.decide", fmt.Sprintf(`{"id": %q, "plan_hash": %q, "approve": true}`, fired.ApprovalID, fired.PlanHash))
	do("owner", "schedule.fire", fmt.Sprintf(`{"name": "s", "approval_id": %q}`, fired.ApprovalID))
	run := s.do("bob", "task.claim", `{"types": ["run"]}`).(*contracts.Claimed).Tasks[0]
	do("bob", "task.complete", fmt.Sprintf(`{"fence": %d, "result_status": "failed"}`, run.Fence))
	s.served, s.since = s.now-1000, s.now
	s.advance(3 * time.Second)
	do("lee", "finding.list", "")
	do("owner", "gate.set", `{"approvals": 2, "allow_self": true}`)
	s.call(withKey(s.command("owner", "gate.set", ""), "~weaker"))

	s.apply(AdmitMember(Member{ID: "voter", Name: "voter"}, ""))
	do("ann", "proposal.propose", `{"value": 9}`)
	proposed := s.do("ann", "proposal.propose", `{"value": 9, "topic": "t", "topic_ttl": "1h", "voters": ["agent:bob"], "rule": "weighted"}`).(*contracts.Proposal)
	do("bob", "proposal.vote", fmt.Sprintf(`{"id": %q, "vote": "yes", "reason": "r"}`, proposed.ID))
	s.do("eve", "lock.acquire", `{"name": "lost", "lease": "1s"}`)
	s.advance(time.Second)

	do("ann", "knowledge.assert", `{"key": "k", "value": 10, "evidence": ["e"]}`)
	disputed := s.do("bob", "knowledge.assert", `{"key": "k", "value": 11}`).(*contracts.OneKnowledgeItem).Conflict.ID
	do("lee", "knowledge.transition", `{"key": "k", "version": 1, "to": "rejected", "side": 11, "reason": "r"}`)
	do("owner", "conflict.resolve", fmt.Sprintf(`{"id": %q, "pick": 10, "reason": "r"}`, disputed))
	do("eve", "knowledge.assert", `{"key": "k", "value": 12}`)
	do("owner", "conflict.resolve", fmt.Sprintf(`{"id": %q, "vote": {"voters": ["agent:ann"]}, "reason": "r"}`, disputed))
	do("owner", "knowledge.assert", `{"key": "structure/t", "value": 16, "data_types": ["sales"]}`)
	do("owner", "task.submit", `{"request_type": "structure_confirm", "request_payload": {"table": "t"}, "not_before": "1d"}`)
	do("ann", "knowledge.assert", `{"key": "updated", "value": 13}`)
	do("ann", "knowledge.assert", `{"key": "updated", "value": 14}`)
	do("ann", "knowledge.assert", `{"key": "updated", "value": 15, "base_version": 2}`)

	s.call(AdmitMember(Member{ID: "gpu-id", Name: "gpu", Labels: map[string]string{"l": "v"}, Capacity: map[string]int{"gpu": 3}}, ""))
	for _, id := range []string{"running", "awarded", "open"} {
		do("ann", "task.submit", `{"request_type": "heavy", "request_id": "`+id+`", "needs": {"labels": {"l": "v"}, "resources": {"gpu": 2}}, "bidding": "1ms"}`)
		if id != "open" {
			do("bob", "task.bid", `{"request_id": "`+id+`", "cost": 1.5, "worker": "w", "member": "gpu"}`)
			do("eve", "task.bid", `{"request_id": "`+id+`", "cost": 2, "member": "gpu"}`)
		}
	}
	s.advance(time.Millisecond)
	do("bob", "task.claim", `{"types": ["heavy"], "max": 2, "worker": "w", "member": "gpu"}`)

	do("owner", "llm.set_policy", `{"url": "https://model.example.com", "model": "m", "api_key": "sealed", "egress": "values", "monthly_cap": 5}`)
	do("ann", "task.submit", `{"request_type": "execute_query", "request_payload": {"text": "q"}}`)
	answering := s.do("moot:dialogue@*", "task.claim", `{"types": ["execute_query"]}`).(*contracts.Claimed).Tasks[0].Fence
	asDialogue := func(op, input string) {
		command := withKey(s.command("moot:dialogue", op, input), fmt.Sprint("~", s.calls))
		if command.Fence = answering; s.call(command).Err != nil {
			t.Fatalf("%s %s was refused", op, input)
		}
	}
	for range 4 {
		asDialogue("llm.reserve", `{"revision": 1, "input_tokens": 100}`)
	}
	asDialogue("llm.settle", `{"id": 1, "input_tokens": 5, "output_tokens": 5}`)
	asDialogue("llm.settle", `{"id": 2, "failure": "f"}`)
	asDialogue("llm.settle", `{"id": 3, "failure": "f", "gave_up_after": 1}`)
	asDialogue("question.record_change", `{"table": "t", "at": "2030-01-01T00:00:00Z"}`)
	do("lee", "task.submit", `{"request_type": "execute_query", "request_id": "lesson", "request_payload": {"text": "q"}}`)
	for held := ""; held != "lesson"; {
		task := s.do("moot:dialogue@*", "task.claim", `{"types": ["execute_query"]}`).(*contracts.Claimed).Tasks[0]
		held, answering = task.Request.RequestID, task.Fence
	}
	asDialogue("question.record", `{"outcome": "declined", "tables": [{"table": "t", "version": 1}], "unknown": [{"term": "ws", "key": "w"}],
		"remember": [{"id": "i", "words": "w", "question": "q", "option": "o"}],
		"question": {"request_id": "", "text": "q", "table": "t", "follows": ["f"], "chosen": {"w": "o"}, "answered": true, "plan": {}, "keys": ["k"]}}`)
	asDialogue("feedback.record", `{"request_id": "lesson", "verdict": "wrong", "subject": "s", "calculation": "c", "table": "t", "exclude": [1]}`)
	do("owner", "document.register", `{"name": "d", "text": "t", "data_type": "k"}`)
	s.addVersion("gone", []byte("16"))
	do("owner", "table.delete", `{"name": "gone"}`)
	s.addVersion("t", []byte("17"))
	s.sendFile("t", []byte("18"))

	s.pinEvaluations(do)
	s.pinLifecycle()

	// A command with no allowance leaves its cascade in the state.
	s.withNoAllowance("task.cancel")
	do("ann", "task.cancel", `{"request_id": "gone"}`)
	return s
}

func TestStoredFormatIsPinned(t *testing.T) {
	s := everyTableFilled(t)
	state := dump(t, s.m)
	for id := store.TableID(1); id < store.EndOfTables; id++ {
		if !strings.Contains(state, fmt.Sprintf(" %x ", byte(id))) {
			t.Errorf("table %d has no row here, so nothing pins its records", id)
		}
	}
	applied, hash, _ := s.m.StateHash()
	golden(t, "testdata/state.golden", fmt.Sprintf("%shash %x after entry %d\n", state, hash, applied))
}

// withNoAllowance has an operation begin when its command is busy already.
func (s *swarm) withNoAllowance(op string) {
	h := s.m.registry.Handler(op)
	run := h.Run
	h.Run = func(tx *store.Tx, c *ops.Call, in contracts.Input) (store.Record, error) {
		for !tx.Busy() {
			timers.Timer{Kind: timers.TaskCascade}.Cancel(tx)
		}
		return run(tx, c, in)
	}
}

// fill sets every field that a command carries to something that is not zero.
func fill(v reflect.Value, within ...reflect.Type) {
	within = append(slices.Clip(within), v.Type())
	switch kind := v.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Slice) && slices.Contains(within, v.Type().Elem()): // it contains itself
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.UnixMicro(testStart).UTC()))
	case kind == reflect.String:
		v.SetString("s")
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(-100)
	case v.CanFloat():
		v.SetFloat(1.5)
	case v.CanUint():
		v.SetUint(200)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), within...)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), within...)
		fill(v.Index(1), within...)
	case kind == reflect.Array:
		fill(v.Index(0), within...)
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for _, key := range []string{"b", "c", "a"} {
			item := reflect.New(v.Type().Elem()).Elem()
			fill(item, within...)
			v.SetMapIndex(reflect.ValueOf(key), item)
		}
	default:
		for field, value := range v.Fields() {
			if field.Tag.Get("json") != "" {
				fill(value, within...)
			}
		}
	}
}

func fullCommands() (all []Command) {
	for _, op := range contracts.Operations() {
		all = append(all, Command{Op: op.Name(), Input: op.NewInput()})
	}
	for _, name := range slices.Sorted(maps.Keys(systemInputs)) {
		all = append(all, system(name, reflect.New(systemInputs[name]).Interface().(contracts.Input)))
	}
	for _, c := range all {
		fill(reflect.ValueOf(c.Input).Elem())
	}
	return all
}

func TestCommandsComeBackWholeAndTheirBytesArePinned(t *testing.T) {
	var text strings.Builder
	for _, c := range fullCommands() {
		data, err := c.Encode()
		must(t, err)
		if back, err := DecodeCommand(data); err != nil || !reflect.DeepEqual(back, c) {
			t.Errorf("%s came back as %+v, %v", c.Op, back.Input, err)
		}
		if h, err := contracts.Lookup(c.Op); err != nil || h.Writes() && !h.ServedByNode() {
			fmt.Fprintf(&text, "%s %x\n", c.Op, data)
		}
	}
	golden(t, "testdata/commands.golden", text.String())

	zero := Command{Op: "state.put", Input: &contracts.PutState{IfVersion: new(uint64(0))}}
	data, err := zero.Encode()
	must(t, err)
	if back, err := DecodeCommand(data); err != nil || !reflect.DeepEqual(back, zero) {
		t.Errorf("a pointer to zero came back as %+v, %v", back.Input, err)
	}
	for _, c := range []Command{{Op: "state.put", Input: &contracts.Empty{}}, {Op: "state.put"}, {Op: opFireTimers, Input: &contracts.Empty{}}} {
		if _, err := c.Encode(); err == nil {
			t.Errorf("%+v was encoded", c)
		}
	}
}

func FuzzDecodeCommand(f *testing.F) {
	for _, c := range fullCommands() {
		data, err := c.Encode()
		must(f, err)
		f.Add(data)
	}
	f.Add([]byte("\x81\xa1o\xdb\xff\xff\xff\xff"))
	f.Add([]byte("\x81\xa1o\xaatask.claim\x81\xa5types\xdd\x7f\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := DecodeCommand(data)
		if err != nil {
			return
		}
		first, err := c.Encode()
		must(t, err)
		c, err = DecodeCommand(first)
		must(t, err)
		if second, err := c.Encode(); err != nil || !bytes.Equal(first, second) {
			t.Errorf("%x became %x, %v", first, second, err)
		}
	})
}
