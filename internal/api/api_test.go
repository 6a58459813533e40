package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

type callerFunc func(context.Context, contracts.Call) (json.RawMessage, error)

func (f callerFunc) Call(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
	return f(ctx, call)
}

func (f callerFunc) CallAll(ctx context.Context, calls []contracts.Call) (replies []contracts.Reply, _ error) {
	for _, call := range calls {
		output, err := f(ctx, call)
		if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
			return nil, err // as a node does
		}
		replies = append(replies, contracts.Reply{Output: output, Error: contracts.AsError(err), WouldWait: call.NoWait})
	}
	return replies, nil
}

// mirror checks a call as a node would, and answers with the call itself. A
// domain that is named after a code gives that error.
func mirror(_ context.Context, call contracts.Call) (json.RawMessage, error) {
	op, err := contracts.Lookup(call.Op)
	if err == nil {
		_, err = op.Decode(call.Input)
	}
	if code, ok := strings.CutPrefix(call.Domain, "fail-"); ok {
		err = contracts.Code(code).Errorf("as the test wants")
	}
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(call.Input)) == 0 {
		call.Input = nil
	}
	return json.Marshal(call)
}

func doorTo(caller callerFunc) *door {
	return New(Config{
		As:    func(string) contracts.Caller { return caller },
		Ready: func(context.Context) error { return nil },
		Metrics: func(context.Context, string) (http.Handler, error) {
			return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "up 1") }), nil
		},
	}).(*door)
}

// ask sends a request such as "POST /v1/batch", with a token unless the headers
// ("Name: value") have their own Authorization.
func ask(h http.Handler, request, body string, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	for _, header := range headers {
		if name, value, ok := strings.Cut(header, ":"); ok {
			r.Header.Add(name, strings.TrimSpace(value))
		}
	}
	if r.Header["Authorization"] == nil {
		r.Header.Set("Authorization", "bearer secret")
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func TestRequestsBecomeCalls(t *testing.T) {
	for _, tc := range []struct {
		request, body string
		headers       []string
		want          string
	}{
		{"POST /v1/swarm.status", "", nil, `{"op":"swarm.status"}`},
		{"POST /v1/%C3%A9quipe/state.put", `{"key":"k","value":1.50}`, []string{"Idempotency-Key: once", "Moot-Fence: 7", "Content-Type: text/plain"},
			`{"domain":"équipe","op":"state.put","input":{"key":"k","value":1.50},"key":"once","fence":7}`},
		{"GET /v1/d/task.list?limit=5&stale&request_type=12", "", nil, `{"domain":"d","op":"task.list","input":{"limit":5,"request_type":"12","stale":true}}`},
		{"GET /v1/d/task.get?request_id=a%22b&wait=5s&stale=0", "", nil, `{"domain":"d","op":"task.get","input":{"request_id":"a\"b","stale":false,"wait":"5s"}}`},
		{"GET /v1/d/task.get?request_id=a&wait=1.5", "", nil, `{"domain":"d","op":"task.get","input":{"request_id":"a","wait":1.5}}`},
		{"POST /v1/batch", `{"calls":[]}`, nil, `{"results":[]}`},
		{"POST /v1/batch", `{"calls":[{"op":"swarm.ca","no_wait":true},{"op":"domain.get","domain":"fail-denied"}]}`, nil,
			`{"results":[{"output":{"op":"swarm.ca","no_wait":true},"would_wait":true},{"error":{"type":"about:blank","title":"Forbidden","status":403,"code":"denied","detail":"as the test wants"}}]}`},
		{"GET /healthz", "", []string{"Authorization:"}, "ok"},
		{"HEAD /readyz", "", []string{"Authorization:"}, "ok"},
		{"GET /metrics", "", []string{"Authorization:"}, "up 1"},
	} {
		w := ask(doorTo(mirror), tc.request, tc.body, tc.headers...)
		if got := strings.TrimSpace(w.Body.String()); w.Code != http.StatusOK || got != tc.want {
			t.Errorf("%s gave %d %s, want %s", tc.request, w.Code, got, tc.want)
		}
	}
}

func TestListsInAQueryAreRepeatedParameters(t *testing.T) {
	got, err := queryInput(contracts.TaskClaim.Operation, "types=a,b&types=7")
	if want := `{"types":["a,b","7"]}`; err != nil || string(got) != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}

func TestProblemsSayWhatToDo(t *testing.T) {
	for _, tc := range []struct {
		request, body, header string
		status                int
		says, answersWith     string
	}{
		{"GET /", "", "", 404, "/openapi.json", ""},
		{"POST /v1/a/b/c", "", "", 404, "/v1/{domain}/{operation}", ""},
		{"POST /v1//task.list", "", "", 404, "/v1/{domain}/{operation}", ""},
		{"POST /v1/d/task.clam", "", "", 404, `"task.claim"`, ""},
		{"POST /v1/d/swarm.status", "", "", 404, "use /v1/swarm.status", ""},
		{"POST /v1/task.claim", "", "", 404, "/v1/default/task.claim", ""},
		{"POST /v1/d/batch", "", "", 404, "POST /v1/batch", ""},
		{"GET /debug/pprof/heap", "", "", 404, "--pprof", ""},
		{"GET /v1/d/task.claim", "", "", 405, "use POST", "Allow: POST"},
		{"DELETE /v1/d/task.get", "", "", 405, "GET or POST", "Allow: GET, POST"},
		{"GET /v1/batch", "", "", 405, "use POST", "Allow: POST"},
		{"POST /healthz", "", "", 405, "use GET", "Allow: GET, HEAD"},
		{"POST /v1/swarm.status", "", "Authorization:", 401, "Bearer TOKEN", `WWW-Authenticate: Bearer realm="moot"`},
		{"POST /v1/batch", "", "Authorization: Basic abc", 401, "Bearer TOKEN", ""},
		{"POST /v1/d/domain.set", "", "Moot-Fence:", 400, "Moot-Fence", ""},
		{"POST /v1/d/domain.set", "", "Moot-Fence: 0", 400, "Moot-Fence", ""},
		{"POST /v1/d/domain.set", "", "Moot-Fence: 9007199254740992", 400, "Moot-Fence", ""},
		{"POST /v1/d/domain.set", "", "Idempotency-Key:", 400, "Idempotency-Key", ""},
		{"POST /v1/batch", "", "Moot-Fence: 1", 400, "each call", ""},
		{"POST /v1/batch", `{"cals":[]}`, "", 400, `"calls"`, ""},
		{"POST /v1/batch", `{"calls":[{}` + strings.Repeat(",{}", 1000) + `]}`, "", 413, "split", ""},
		{"POST /v1/d/task.list?limit=1", "", "", 400, "in the body", ""},
		{"GET /v1/d/task.list", `{"limit":1}`, "", 400, "use POST", ""},
		{"GET /v1/d/task.list?limt=1", "", "", 400, `"limit"`, ""},
		{"GET /v1/d/task.list?limit=many", "", "", 400, "whole number", ""},
		{"GET /v1/d/task.list?limit=1,%22stale%22:true", "", "", 400, "whole number", ""},
		{"GET /v1/d/task.list?stale=perhaps", "", "", 400, "true or false", ""},
		{"GET /v1/d/task.list?limit=1&limit=2", "", "", 400, "twice", ""},
		{"GET /v1/d/task.list?after=%ff", "", "", 400, "UTF-8", ""},
		{"GET /v1/d/task.list?after=%zz", "", "", 400, "percent", ""},
		{"GET /v1/fail-overloaded/task.list", "", "", 429, "test wants", "Retry-After: 1"},
		{"GET /v1/fail-no_quorum/task.list", "", "", 503, "test wants", "Retry-After: 1"},
		{"GET /v1/fail-stale_fence/task.list", "", "", 409, "test wants", ""},
	} {
		w := ask(doorTo(mirror), tc.request, tc.body, tc.header)
		var problem contracts.Error
		err := json.Unmarshal(w.Body.Bytes(), &problem)
		name, value, _ := strings.Cut(tc.answersWith, ": ")
		if err != nil || w.Code != tc.status || problem.Status != tc.status || problem.Code == "" || !strings.Contains(problem.Detail, tc.says) ||
			w.Header().Get("Content-Type") != problemType || w.Header().Get(name) != value {
			t.Errorf("%s with %q gave %d %v %s", tc.request, tc.header, w.Code, w.Header(), w.Body)
		}
	}
}

func TestAnInterruptedWriteHasAnUnknownOutcome(t *testing.T) {
	d := doorTo(func(context.Context, contracts.Call) (json.RawMessage, error) { return nil, context.Canceled })
	got := []int{ask(d, "POST /v1/d/domain.set", "").Code, ask(d, "POST /v1/d/domain.get", "").Code}
	if !reflect.DeepEqual(got, []int{504, 503}) {
		t.Errorf("a write and a read gave %v", got)
	}
}

func TestANodeThatIsNotReadyIsStillHealthy(t *testing.T) {
	d := doorTo(mirror)
	d.Ready = func(context.Context) error { return errors.New("no leader") }
	ready, healthy := ask(d, "GET /readyz", ""), ask(d, "GET /healthz", "")
	if ready.Code != 503 || !strings.Contains(ready.Body.String(), "no leader") || healthy.Code != 200 {
		t.Errorf("readyz gave %d %s, and healthz %d", ready.Code, ready.Body, healthy.Code)
	}
}

func TestProfilesAreForAdminsAndThisMachine(t *testing.T) {
	d := doorTo(mirror)
	d.Pprof = true
	d.As = func(token string) contracts.Caller {
		return callerFunc(func(context.Context, contracts.Call) (json.RawMessage, error) {
			return json.Marshal(contracts.Identity{Account: contracts.Account{ServerAdmin: token == "admin"}})
		})
	}
	local := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.RemoteAddr = "127.0.0.1:50000"
		d.ServeHTTP(w, r)
	})
	const base, none = "GET http://localhost:7400/debug/pprof", "Authorization:"
	for i, tc := range []struct {
		got  *httptest.ResponseRecorder
		want int
	}{
		{ask(d, base+"/heap", "", none), 401},
		{ask(d, base+"/heap", "", "Authorization: Bearer agent"), 403},
		{ask(d, base+"/heap", "", "Authorization: Bearer admin"), 200},
		{ask(local, base, "", none), 200},
		{ask(local, base+"/goroutine?debug=1", "", none), 200},
		{ask(local, base+"/profile?seconds=0.01", "", none), 200},
		{ask(local, base+"/trace?seconds=0.01", "", none), 200},
		{ask(local, base+"/profile?seconds=1000", "", none), 400},
		{ask(local, base+"/cmdline", "", none), 404},
		{ask(local, base+"/heap", "", none, "X-Forwarded-For: 192.0.2.1"), 401},
		{ask(local, "GET http://page.invalid/debug/pprof/heap", "", none), 401},
	} {
		if tc.got.Code != tc.want || tc.got.Body.Len() == 0 {
			t.Errorf("case %d gave %d with %d bytes, want %d", i, tc.got.Code, tc.got.Body.Len(), tc.want)
		}
	}
}
