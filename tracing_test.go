package moot_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/moot/moot"
	"github.com/moot/moot/agents"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	someTrace  = "4bf92f3577b34da6a3ce929d0e0e4736"
	someSpan   = "00f067aa0ba902b7"
	someParent = "00-" + someTrace + "-" + someSpan + "-01"
)

func startTracing(t *testing.T, collector http.HandlerFunc) *moot.Node {
	server := httptest.NewServer(collector)
	t.Cleanup(server.Close)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
	t.Setenv("OTEL_BSP_SCHEDULE_DELAY", "10")
	cfg := local(t)
	cfg.Tracing = true
	return start(t, cfg)
}

// submitUnder submits over HTTP, and gives the task's trace and the answer's span.
func submitUnder(t *testing.T, node *moot.Node, parent, key string) (traceID string, span contracts.TraceParent) {
	req := must(http.NewRequestWithContext(t.Context(), http.MethodPost, node.URL()+"/v1/default/task.submit",
		strings.NewReader(`{"request_type":"`+key+`","request_payload":"confidential"}`)))(t)
	req.Close = true
	req.Header = http.Header{"Authorization": {"Bearer " + must(node.OwnerToken())(t)}, "Traceparent": {parent}, "Idempotency-Key": {key}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	var out contracts.Submitted
	if err := json.NewDecoder(resp.Body).Decode(&out); err != nil || resp.StatusCode != http.StatusOK {
		t.Fatal(resp.Status, err)
	}
	return out.Task.Request.TraceID, contracts.TraceParent(resp.Header.Get("Traceparent"))
}

func TestTraceContextIsPassedOnWithoutAnExport(t *testing.T) {
	t.Setenv("OTEL_SDK_DISABLED", "true")
	node := startTracing(t, func(http.ResponseWriter, *http.Request) { t.Error("spans were exported") })
	if trace, span := submitUnder(t, node, someParent, "a"); trace != someTrace || span != someParent {
		t.Errorf("got the trace %s and the span %s", trace, span)
	}
	if trace, _ := submitUnder(t, node, strings.Replace(someParent, "4b", "5c", 1), "a"); trace != someTrace {
		t.Errorf("a repeat in another trace got %s", trace)
	}
	if trace, span := submitUnder(t, node, someParent+"x", "b"); trace == someTrace || span != "" {
		t.Errorf("a header that is not valid gave the trace %s and the span %s", trace, span)
	}

	c := must(client.Dial(client.Config{Addrs: []string{node.URL()}, Token: must(node.OwnerToken())(t)}))(t)
	defer c.Close()
	var merged sync.WaitGroup
	for i := range 30 {
		merged.Go(func() {
			trace := fmt.Sprintf("%032x", i+1)
			out, err := c.EventPublish(client.WithTraceParent(t.Context(), "00-"+trace+"-"+someSpan+"-00"), contracts.PublishEvent{EventType: "e"})
			if err != nil || out.Event.TraceID != trace {
				t.Errorf("an event of the trace %s got %s, %v", trace, out.Event.TraceID, err)
			}
		})
	}
	merged.Wait()
	must(c.GateSet(t.Context(), contracts.SetGate{}))(t)
	must(c.ApprovalRequest(client.WithTraceParent(t.Context(), someParent), contracts.RequestApproval{Action: "a", Plan: []byte("1")}))(t)
	if asked := must(c.EventList(t.Context(), contracts.ListEvents{Types: []string{"approval.requested"}}))(t).Items[0]; asked.TraceID != someTrace {
		t.Errorf("a request for approval is in the trace %q", asked.TraceID)
	}
	replies := must(c.Caller().CallAll(t.Context(), []contracts.Call{{Op: "swarm.ca", TraceParent: someParent}, {Op: "swarm.ca"}}))(t)
	if replies[0].TraceParent != someParent || replies[1].TraceParent != "" {
		t.Errorf("a batch got the spans %q and %q", replies[0].TraceParent, replies[1].TraceParent)
	}
}

func TestSpansReachACollector(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "api-key=a%20b")
	t.Setenv("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip")
	t.Setenv("OTEL_SERVICE_NAME", "fleet")
	t.Setenv("OTEL_RESOURCE_ATTRIBUTES", "zone=eu")
	t.Setenv("OTEL_TRACES_SAMPLER", "parentbased_always_off")
	var mu sync.Mutex
	var received []byte // messages in a row read as one
	refusedOnce := false
	node := startTracing(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, err := gzip.NewReader(r.Body)
		switch {
		case err != nil || r.URL.Path != "/v1/traces" || r.Header.Get("Api-Key") != "a b" || r.Header.Get("Content-Type") != "application/x-protobuf":
			t.Errorf("%s came with %v: %v", r.URL, r.Header, err)
		case !refusedOnce:
			refusedOnce = true
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			data, _ := io.ReadAll(body)
			received = append(received, data...)
		}
	})
	_, submitted := submitUnder(t, node, someParent, "a")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	if err := agents.Run(ctx, owner(t, node), agents.Config{Types: []string{"a"}}, func(ctx context.Context, job *agents.Job) (agents.Result, error) {
		defer stop()
		_, err := job.Client().StateGet(ctx, contracts.GetState{Key: "confidential"})
		return agents.Result{Reason: fmt.Sprint(err)}, nil
	}); err != nil {
		t.Fatal(err)
	}
	token := must(node.OwnerToken())(t)
	var data tracepb.TracesData
	err := node.Close()
	mu.Lock()
	defer mu.Unlock()
	if err != nil || proto.Unmarshal(received, &data) != nil || bytes.Contains(received, []byte("confidential")) || bytes.Contains(received, []byte(token)) {
		t.Fatalf("%v, and the collector got %q", err, received)
	}

	var got []string
	for _, batch := range data.GetResourceSpans() {
		about := map[string]string{}
		for _, a := range batch.GetResource().GetAttributes() {
			about[a.GetKey()] = a.GetValue().GetStringValue()
		}
		for _, span := range batch.GetScopeSpans()[0].GetSpans() {
			for _, a := range span.GetAttributes() {
				about[a.GetKey()] = a.GetValue().GetStringValue()
			}
			if about["service.name"] != "fleet" || about["zone"] != "eu" || about["moot.domain"] != "default" || hex.EncodeToString(span.GetTraceId()) != someTrace {
				t.Errorf("%v has %v", span, about)
			}
			got = append(got, fmt.Sprintf("%s %s %x", span.GetName(), about["moot.code"], span.GetParentSpanId()))
		}
	}
	want := []string{"task.submit ok " + someSpan, "state.get not_found " + submitted.SpanID(), "task.complete ok " + submitted.SpanID()}
	if fmt.Sprint(got) != fmt.Sprint(want) || submitted.SpanID() == someSpan {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACollectorThatHangsBlocksNoCallAndNoShutdown(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "0")
	t.Setenv("OTEL_BSP_EXPORT_TIMEOUT", "3600000")
	t.Setenv("OTEL_BSP_MAX_QUEUE_SIZE", "8")
	reached := make(chan struct{})
	tell := sync.OnceFunc(func() { close(reached) })
	node := startTracing(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		tell()
		<-r.Context().Done()
	})
	c := owner(t, node)
	must(c.TaskList(t.Context(), contracts.ListTasks{}))(t)
	<-reached
	for range 100 {
		must(c.TaskList(t.Context(), contracts.ListTasks{}))(t)
	}
	if err := node.Close(); err != nil {
		t.Error(err)
	}
}
