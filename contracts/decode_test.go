package contracts_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestBadInputNamesItsCause(t *testing.T) {
	submit := func(payload string) string { return `{"request_type":"a","request_payload":` + payload + `}` }
	for _, c := range []struct {
		op, input string
		code      contracts.Code
		says      string
	}{
		{"schedule.put", `{"name":"n","subject":"s","trigger":"cron","expected_interval":"0s"}`, contracts.ErrInvalid, "expected_interval is 0: give 1s to 366d"},
		{"schedule.put", `{"name":"n","subject":"s","trigger":"cron","expected_interval":null,"grace_factor":0.0}`, contracts.ErrInvalid, "grace_factor is 0"},
		{"proposal.propose", `{"value":1,"topic":"t","topic_ttl":0}`, contracts.ErrInvalid, "topic_ttl is 0"},
		{"knowledge.list", `{"key":"a","prefix":"b"}`, contracts.ErrInvalid, "keep one"},
		{"knowledge.search", `{}`, contracts.ErrInvalid, "query has no letter"},
		{"gate.set", `{"approvals":0}`, contracts.ErrInvalid, "approvals is 0"},
		{"gate.set", `{"expires":0}`, contracts.ErrInvalid, "expires is 0"},
		{"approval.decide", `{"uses":0,"valid_for":0}`, contracts.ErrInvalid, "valid_for is 0"},
		{"task.list", `{"result_status":"bad"}`, contracts.ErrInvalid, `result_status is "bad"`},
		{"event.list", `{"newest_first":true,"wait":"1s"}`, contracts.ErrInvalid, "nothing to wait for"},
		{"task.submit", ``, "invalid", "request_type is missing"},
		{"task.submit", `[1]`, "invalid", "must be a JSON object"},
		{"task.submit", `{"request_type":"a"`, "invalid", "ends too early"},
		{"task.submit", `{request_type:1}`, "invalid", "not valid JSON at byte 1"},
		{"task.submit", `{"request_type":"a"} x`, "invalid", "not valid JSON"},
		{"task.submit", "{\"request_type\":\"\xff\"}", "invalid", "UTF-8"},
		{"task.submit", `{"request_type":"a","payload":1}`, "invalid", `the nearest is "request_payload"`},
		{"task.submit", `{"request_type":"a","Priority":1}`, "invalid", `the nearest is "priority"`},
		{"task.submit", `{"request_type":"a","request_type":"b"}`, "invalid", "given twice"},
		{"task.submit", `{"request_type":"a\u001b"}`, "invalid", "control character"},
		{"task.submit", `{"request_type":"` + strings.Repeat("x", 201) + `"}`, "invalid", "shorten it to 200"},
		{"task.submit", `{"request_type":"a","priority":"high"}`, "invalid", `"priority" must be a whole number`},
		{"task.submit", `{"request_type":"a","deadline":"soon"}`, "invalid", "neither a time"},
		{"task.submit", submit(nested(65)), "invalid", "nested 65 levels"},
		{"task.submit", submit(nested(20000)), "invalid", "nested deeper than 64"},
		{"task.submit", submit(`"` + strings.Repeat("x", 1<<20) + `"`), "too_large", "request_payload has 1048578 bytes"},
		{"task.submit", submit(`"` + strings.Repeat("x", 2<<20) + `"`), "too_large", "the input has"},
		{"task.claim", `{"types":"a"}`, "invalid", `"types" must be a list`},
		{"task.claim", `{"types":["a"],"lease":"10ms"}`, "invalid", "give 1s to 1h"},
		{"task.claim", `{"types":["a"],"wait":-1}`, "invalid", `"wait": "-1" is not a duration`},
		{"task.claim", `{"types":["a"],"wait":301}`, "invalid", "at most 5m"},
		{"task.complete", `{"fence":-1}`, "invalid", "not negative"},
		{"task.complete", `{"fence":1,"next":{"type":["a"]}}`, "invalid", `"next.type": the nearest is "types"`},
		{"task.complete", `{"fence":1,"next":{}}`, "invalid", "in next, types is missing"},
		{"task.complete", `{"fence":1,"result_status":"needs_user"}`, "invalid", "question"},
		{"task.complete", `{"fence":1,"retry":true}`, "invalid", "only for a failure"},
		{"lock.acquire", `{"name":"a","names":["b"]}`, "invalid", "either name"},
		{"agent.create", `{"name":"a/b"}`, "invalid", "letters and digits"},
		{"swarm.leave", `{"x":1}`, "invalid", "takes none"},
	} {
		op, err := contracts.Lookup(c.op)
		if err != nil {
			t.Fatal(err)
		}
		if _, err = op.Decode([]byte(c.input)); !errors.Is(err, c.code) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s %.60s: got %.300v, want %s with %q", c.op, c.input, err, c.code, c.says)
		}
	}
}

func TestPayloadKeepsNumbersAndOrder(t *testing.T) {
	in, err := contracts.TaskSubmit.Decode([]byte("\xef\xbb\xbf" +
		`{"request_type": "a", "request_payload": {"z": 1.10, "a": [12345678901234567890, "<\u00e9 \" [>"], "n": ` + nested(63) + `}}`))
	if err != nil {
		t.Fatal(err)
	}
	want := `{"z":1.10,"a":[12345678901234567890,"<\u00e9 \" [>"],"n":` + nested(63) + `}`
	if got := in.(*contracts.SubmitTask); string(got.RequestPayload) != want || got.MaxAttempts != 3 || got.FormatVersion != 1 {
		t.Errorf("got %s, %d attempts, version %d", got.RequestPayload, got.MaxAttempts, got.FormatVersion)
	}
}

func TestWaitIsTakenOutOfTheInput(t *testing.T) {
	in, err := contracts.TaskComplete.Decode([]byte(`{"fence":1,"next":{"types":["a","a"],"wait":1.5}}`))
	if err != nil {
		t.Fatal(err)
	}
	if wait := contracts.TaskComplete.TakeWait(in); wait != 1500*time.Millisecond {
		t.Errorf("wait = %v", wait)
	}
	want := &contracts.ClaimTasks{Types: []string{"a"}, Lease: contracts.Duration(30 * time.Second), Max: 1}
	if got := in.(*contracts.CompleteTask).Next; !reflect.DeepEqual(got, want) {
		t.Errorf("next = %+v", got)
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]string{
		`"500ms"`: "500ms", `"5m"`: "5m", `"2d"`: "2d", `"1d12h"`: "36h", `90`: "1m30s", `0.25`: "250ms", `"10"`: "10s", `"1.5d"`: "36h",
	} {
		var d contracts.Duration
		if err := json.Unmarshal([]byte(text), &d); err != nil || d.String() != want {
			t.Errorf("%s gives %v, %v; want %s", text, d, err, want)
		}
	}
	for _, text := range []string{"", "NaN", "Inf", "1e30", "-5s", "1d-1h", "d", "99999d", "5 minutes"} {
		if d, err := contracts.ParseDuration(text); err == nil {
			t.Errorf("%q gives %v, want an error", text, d)
		}
	}
}

func TestBatchLimitsAndBadCallsFailAlone(t *testing.T) {
	calls := func(n int) []byte { return []byte(`{"calls":[{}` + strings.Repeat(",{}", n-1) + `]}`) }
	if batch, err := contracts.DecodeBatch(calls(1000)); err != nil || len(batch.Calls) != 1000 {
		t.Errorf("1000 calls: %v", err)
	}
	if _, err := contracts.DecodeBatch(calls(1001)); !errors.Is(err, contracts.ErrTooLarge) {
		t.Errorf("1001 calls: %v", err)
	}
	if _, err := contracts.DecodeBatch([]byte(`{"calls":[{"opp":"x"}]}`)); err == nil || !strings.Contains(err.Error(), `nearest is "op"`) {
		t.Errorf("unknown field: %v", err)
	}
	if _, err := contracts.DecodeBatch([]byte(`{"calls":[{"op":"x","input":{"a":1,"a":2}}]}`)); err != nil {
		t.Errorf("a bad input failed the whole batch: %v", err)
	}
}

func TestUnknownOperationNamesTheNearest(t *testing.T) {
	if _, err := contracts.Lookup("task.clam"); !errors.Is(err, contracts.ErrNotFound) || !strings.Contains(err.Error(), `"task.claim"`) {
		t.Error(err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"fence":1,"next":{"types":["a"],"wait":"1d"},"evidence_list":[{}]}`))
	f.Add([]byte(`{"calls":[{"op":"task.get","input":{"request_id":"x"}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, batchErr := contracts.DecodeBatch(data)
		errs := []error{batchErr}
		for _, op := range contracts.Operations() {
			_, err := op.Decode(data)
			errs = append(errs, err)
		}
		for _, err := range errs {
			if err != nil && !errors.Is(err, contracts.ErrInvalid) && !errors.Is(err, contracts.ErrTooLarge) {
				t.Fatalf("refused as %v", err)
			}
		}
	})
}
