package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestTheTransports(t *testing.T) {
	inDomains(t, map[string]func(domain){
		"HTTP refuses": httpRefuses, "old revisions": oldRevisions, "HTTP leases": httpLeases, "people": people,
		"waits": waits, "renewals": renewals, "parting": parting, "bad lines": badLines, "graph": graph, "no graph": noGraph,
		"namesakes": namesakes, "cancelling": cancelling, "a fault": fault,
	})
}

func toolCall(tool, input string, args ...any) *sdk.CallToolParams {
	return &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(fmt.Sprintf(input, args...))}
}

func textOf(d domain, got *sdk.CallToolResult) result {
	return result{d.T, got.Content[0].(*sdk.TextContent).Text}
}

func message(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
}

func initialize(revision string) string {
	return message("initialize", `{"protocolVersion":"`+revision+`","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
}

// request takes headers as name, value.
func (d domain) request(ctx context.Context, method, url, body string, headers ...string) (int, result) {
	r := harness.Must(http.NewRequestWithContext(ctx, method, url, strings.NewReader(body)))(d)
	headers = append([]string{"Authorization", "Bearer " + d.ownerToken, "Content-Type", "application/json", "Accept", "application/json, text/event-stream"}, headers...)
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	r.Host, r.Close = r.Header.Get("Host"), true
	resp, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, result{d.T, err.Error()}
	}
	defer resp.Body.Close()
	return resp.StatusCode, result{d.T, string(harness.Must(io.ReadAll(resp.Body))(d))}
}

func httpRefuses(d domain) {
	submit := message("tools/call", `{"name":"task_submit","arguments":{"request_type":"a"}}`)
	for _, c := range []struct {
		status            int
		method, url, body string
		headers           []string
	}{
		{401, "POST", d.url(), submit, []string{"Authorization", ""}},
		{401, "POST", d.url(), initialize("2025-11-25"), []string{"Authorization", "Bearer moot_unknown"}},
		{403, "POST", d.url(), submit, []string{"Origin", "https://other.example"}},
		{403, "POST", d.url(), submit, []string{"Sec-Fetch-Site", "cross-site"}},
		{403, "POST", d.url(), submit, []string{"Origin", "http://other.example", "Host", "other.example", "Sec-Fetch-Site", "same-origin"}},
		{404, "POST", d.node.URL() + "/v1/none/mcp", submit, nil},
		{404, "POST", d.node.URL() + "/v1/mcp", submit, nil},
		{405, "GET", d.url(), "", nil},
		{413, "POST", d.url(), "[" + strings.Repeat(submit+",", 16) + submit + "]", nil},
		{413, "POST", d.url(), strings.Repeat(" ", 2<<20), []string{"Expect", "100-continue"}},
		{400, "POST", d.url(), "{", nil},
		{202, "POST", d.url(), `{"jsonrpc":"2.0","method":"notifications/initialized"}`, nil},
		{200, "POST", d.url(), initialize("2025-11-25"), []string{"Host", "moot.example"}}, // as through a proxy
	} {
		if status, body := d.request(d.Context(), c.method, c.url, c.body, c.headers...); status != c.status {
			d.Errorf("%s %s with %q gave %d %s, want %d", c.method, c.url, c.headers, status, body.json, c.status)
		}
	}
	d.admin("task.list", `{}`).is("items", "[]")
}

func oldRevisions(d domain) {
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		_, got := d.request(d.Context(), "POST", d.url(), initialize(revision))
		got.is("result.protocolVersion", revision, "result.serverInfo.name", "moot")
		call := message("tools/call", `{"name":"task_submit","arguments":{"request_type":"a","request_payload":`+awkward+`}}`)
		const trace = "0af7651916cd43dd8448eb211c80319c"
		_, got = d.request(d.Context(), "POST", d.url(), call, "Mcp-Protocol-Version", revision, "Traceparent", "00-"+trace+"-b7ad6b7169203331-01")
		got.is("result.structuredContent.task.request.request_payload", awkward, "result.structuredContent.task.request.trace_id", trace)
	}
	if got := d.overHTTP(d.ownerToken).session.InitializeResult().ProtocolVersion; got != "2026-07-28" {
		d.Errorf("the SDK's client speaks %s", got)
	}
}

func httpLeases(d domain) {
	ann := d.overHTTP(d.agent("ann"))
	lasts := func(r result, path string, want time.Duration) result {
		d.Helper()
		if got := time.Until(harness.Must(time.Parse(time.RFC3339, r.text(path)))(d)); got > want || got < want-2*time.Minute {
			d.Errorf("the lease has %v left, want %v", got, want)
		}
		return r
	}
	for range 2 {
		d.admin("task.submit", `{"request_type":"a"}`)
	}
	fence := lasts(ann.call("task_claim", `{"types":["a"]}`), "tasks.0.lease_expires_at", 15*time.Minute).text("tasks.0.fence")
	lasts(ann.call("task_complete", `{"fence":%s,"next":{"types":["a"]}}`, fence), "next.tasks.0.lease_expires_at", 15*time.Minute)
	lasts(ann.call("lock_acquire", `{"name":"a","lease":0}`), "lease_expires_at", 15*time.Minute)
	lasts(ann.call("lock_acquire", `{"name":"b","lease":"1h"}`), "lease_expires_at", time.Hour)
}

// It has a node of its own, whose parked calls it counts.
func TestAClientThatHangsUpIsGivenNoTask(t *testing.T) {
	inDomains(t, map[string]func(domain){"HTTP": hangingUp})
}

// hangingUp uses a revision for which the SDK itself lets the call go on.
func hangingUp(d domain) {
	waiting := func(want float64) {
		harness.Eventually(d, "the calls under way", func() error {
			_, page := d.request(d.Context(), "GET", d.node.URL()+"/metrics", "")
			if got := harness.MetricIn(page.json, "moot_parked_calls"); got != want {
				return fmt.Errorf("%v wait, want %v", got, want)
			}
			return nil
		})
	}
	ctx, hangUp := context.WithCancel(d.Context())
	var claiming sync.WaitGroup
	claiming.Go(func() {
		d.request(ctx, "POST", d.url(), message("tools/call", `{"name":"task_claim","arguments":{"types":["a"],"wait":"50s"}}`))
	})
	waiting(1)
	hangUp()
	claiming.Wait()
	hungUp := time.Now()
	if waiting(0); time.Since(hungUp) > 45*time.Second {
		d.Error("the claim sat out its wait")
	}
	d.admin("task.submit", `{"request_type":"a"}`)
	d.admin("task.claim", `{"types":["a"]}`).is("tasks.0.attempt", "1")
}

func people(d domain) {
	harness.Must(d.owner.TableUpload(d.Context(), contracts.UploadTable{Name: "sales"}, strings.NewReader(sales)))(d)
	admin := d.overHTTP(d.ownerToken)
	admin.call("knowledge_assert", `{"key":"k","value":1}`).is("item.tier", "candidate")
	admin.refused(contracts.ErrInvalid, "task_submit", `{"request_type":"structure_confirm","request_payload":{"table":"sales"}}`)
	open := admin.call("question_ask", `{"text":"total amount"}`).is("state", "waiting")
	answer := fmt.Sprintf(`{"request_id":%q,"answer":%s}`, open.text("result.request_id"), open.raw("result.result_payload.options.0"))
	admin.refused(contracts.ErrDenied, "question_ask", "%s", answer)
	admin.refused(contracts.ErrInvalid, "task_submit", "%s", answer)

	token := d.admin("account.create", `{"name":"rita","kind":"person"}`).text("token")
	d.admin("role.assign", `{"account":"rita","role":"reader"}`)
	reader := d.overHTTP(token)
	reader.refused(contracts.ErrDenied, "task_submit", `{"request_type":"a"}`)
	open = reader.call("question_ask", `{"text":"total amount"}`)
	reader.call("question_ask", `{"request_id":%q,"answer":%s}`, open.text("result.request_id"), open.raw("result.result_payload.options.0")).is("result.result_status", "ok")
}

func waits(d domain) {
	d.admin("gate.set", `{}`)
	var asked result
	var last atomic.Value
	ann := d.spiedOn(time.Minute, func(call contracts.Call) error {
		switch call.Op {
		case "approval.get": // the tool has begun to wait
			d.admin("approval.decide", `{"id":%q,"plan_hash":%q,"approve":true}`, asked.text("approval.id"), asked.text("approval.plan_hash"))
		case "event.publish", "approval.request", "approval.use", "account.whoami":
		default:
			last.Store(result{d.T, string(call.Input)})
			return contracts.ErrNoQuorum.Errorf(`nothing was done: call another node, or see "moot status"`)
		}
		return nil
	})
	asked = ann.call("approval_request", `{"action":"a","plan":1}`)
	ann.call("approval_use", `{"id":%q,"action":"a","plan":1,"wait":"50s"}`, asked.text("approval.id")).is("approval.used", "1")
	for _, c := range [][3]string{
		{"task_claim", `{"types":["a"],"wait":"1h"}`, "wait"}, {"lock_acquire", `{"name":"a","wait":300}`, "wait"},
		{"task_complete", `{"fence":1,"next":{"types":["a"],"wait":"5m"}}`, "next.wait"}, {"task_submit", `{"request_id":"a","wait":"5m"}`, "wait"},
		{"proposal_propose", `{"value":1}`, "wait"}, {"proposal_vote", `{"wait":"5m"}`, "wait"}, {"question_ask", `{"text":"a"}`, "wait"},
	} {
		ann.refused(contracts.ErrNoQuorum, c[0], "%s", c[1]).is("error.detail", "nothing was done: call another node")
		last.Load().(result).is(c[2], "50s")
	}
}

func graph(d domain) {
	ann := d.overHTTP(d.agent("ann"))
	for range 3 {
		ann.call("knowledge_search", `{}`)
		ann.call("knowledge_assert", `{"key":"k","value":1}`)
		ann.call("proposal_vote", `{}`)
	}
	got := map[string]string{}
	for _, r := range harness.Must(d.owner.WholeGraph(d.Context(), contracts.GetGraph{Root: d.account("ann")}))(d).Relations {
		got[r.To] = fmt.Sprint(r.Kind, " ", r.Mode, " ", r.SignalSource)
		if r.Count > 2 {
			d.Errorf("each call was written: %+v", r)
		}
	}
	if want := map[string]string{
		"moot": "mcp_server read_write mcp", "knowledge_search": "mcp_tool read mcp", "knowledge_assert": "mcp_tool write mcp", "proposal_vote": "mcp_tool read mcp",
	}; !maps.Equal(got, want) {
		d.Errorf("the graph has %q", got)
	}
}

func noGraph(d domain) {
	var failing atomic.Bool
	failing.Store(true)
	ann := d.spiedOn(time.Minute, func(call contracts.Call) error {
		if call.Op == "event.publish" && failing.Load() {
			return contracts.ErrNoQuorum.Errorf("an election")
		}
		return nil
	})
	ann.call("knowledge_search", `{}`)
	d.admin("graph.get", `{}`).is("relations", "[]")
	failing.Store(false)
	ann.call("knowledge_search", `{}`)
	d.admin("graph.get", `{"kinds":["mcp_tool"]}`).is("relations.0.to", "knowledge_search")
}
