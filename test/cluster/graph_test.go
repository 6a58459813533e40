package cluster

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// recording makes spans with the SDK, on a clock that ticks at each start and end.
type recording struct {
	*tracetest.SpanRecorder
	now time.Time
}

// service is a process whose spans go into a recording.
type service struct {
	*recording
	tracer trace.Tracer
}

func (r *recording) service(name string) service {
	about := resource.NewSchemaless(attribute.String("service.name", name))
	return service{r, sdktrace.NewTracerProvider(sdktrace.WithResource(about), sdktrace.WithSpanProcessor(r)).Tracer("test")}
}

func (r *recording) tick() trace.SpanEventOption {
	r.now = r.now.Add(time.Millisecond)
	return trace.WithTimestamp(r.now)
}

func (s service) span(ctx context.Context, name string, kind trace.SpanKind, body func(context.Context), pairs ...string) {
	ctx, span := s.tracer.Start(ctx, name, s.tick(), trace.WithSpanKind(kind))
	for pair := range slices.Chunk(append(pairs, "gen_ai.input.messages", "a private prompt"), 2) {
		span.SetAttributes(attribute.String(pair[0], pair[1]))
	}
	if body != nil {
		body(ctx)
	}
	span.End(s.tick())
}

func (s service) plain(ctx context.Context, body func(context.Context)) {
	s.span(ctx, "a private step", trace.SpanKindInternal, body)
}

func (s service) agent(ctx context.Context, name string, body func(context.Context)) {
	s.span(ctx, "run", trace.SpanKindInternal, body, "gen_ai.operation.name", "invoke_agent", "gen_ai.agent.name", name)
}

func (s service) tool(ctx context.Context, name string, body func(context.Context)) {
	s.span(ctx, "execute_tool "+name, trace.SpanKindInternal, body, "gen_ai.operation.name", "execute_tool")
}

func (s service) mcp(ctx context.Context, kind trace.SpanKind, tool string, body func(context.Context)) {
	s.span(ctx, "call", kind, body, "gen_ai.operation.name", "execute_tool", "gen_ai.tool.name", tool, "mcp.method.name", "tools/call")
}

// agentsAtWork has a trace for each way in which frameworks record delegation.
func agentsAtWork(ctx context.Context) []sdktrace.ReadOnlySpan {
	r := &recording{tracetest.NewSpanRecorder(), time.Now().Add(-time.Minute)}
	app, server := r.service("app"), r.service("maps")
	app.agent(ctx, "editor", func(ctx context.Context) {
		app.tool(ctx, "ask_writer", func(ctx context.Context) {
			app.plain(ctx, func(ctx context.Context) { app.agent(ctx, "writer", nil) })
		})
	})
	app.plain(ctx, func(ctx context.Context) {
		app.agent(ctx, "desk", func(ctx context.Context) { app.tool(ctx, "transfer_to_agent", nil) })
		app.agent(ctx, "returns", func(ctx context.Context) {
			app.plain(ctx, func(ctx context.Context) { app.tool(ctx, "print_label", nil) })
		})
	})
	app.agent(ctx, "guide", func(ctx context.Context) {
		app.mcp(ctx, trace.SpanKindClient, "route", func(ctx context.Context) { server.mcp(ctx, trace.SpanKindServer, "route", nil) })
	})
	app.plain(ctx, func(workflow context.Context) {
		app.agent(workflow, "planner", func(ctx context.Context) {
			app.tool(ctx, "translate", func(context.Context) { app.agent(workflow, "linguist", nil) })
		})
	})
	app.plain(ctx, func(ctx context.Context) { app.plain(ctx, nil) })
	return r.Ended()
}

func exporterTo(t *testing.T, n *harness.Node, token string, more ...otlptracehttp.Option) sdktrace.SpanExporter {
	exporter := must(otlptracehttp.New(t.Context(), append(more,
		otlptracehttp.WithEndpointURL(n.URL()+"/v1/default/otlp/v1/traces"),
		otlptracehttp.WithHeaders(map[string]string{"Authorization": "Bearer " + token}),
		otlptracehttp.WithTimeout(harness.Patience),
		otlptracehttp.WithRetry(otlptracehttp.RetryConfig{Enabled: true, InitialInterval: time.Second / 10, MaxInterval: time.Second, MaxElapsedTime: harness.Patience}),
	)...))(t)
	t.Cleanup(func() { _ = exporter.Shutdown(context.Background()) })
	return exporter
}

func TestSpansFromTheRealExporterMakeTheGraphAtAnyNodeAndThroughAnElection(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	leader, others := s.Leader()
	token := must(s.Client().AgentCreate(t.Context(), contracts.CreateAgent{Name: "collector"}))(t).Token
	exporters := []sdktrace.SpanExporter{
		exporterTo(t, others[0], token),
		exporterTo(t, others[1], token, otlptracehttp.WithCompression(otlptracehttp.GzipCompression)),
		exporterTo(t, leader, token),
	}
	spans := agentsAtWork(t.Context())
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(spans), func(i, j int) { spans[i], spans[j] = spans[j], spans[i] })
	for i := range spans {
		if i == len(spans)/2 {
			leader.Kill()
			exporters = exporters[:2]
		}
		// Each span goes twice, to two nodes.
		if err := exporters[i%len(exporters)].ExportSpans(t.Context(), spans[max(i-1, 0):i+1]); err != nil {
			t.Fatal(err)
		}
	}

	var got []string
	for _, r := range must(s.ClientAs(token, others...).WholeGraph(t.Context(), contracts.GetGraph{Limit: 4}))(t).Relations {
		got = append(got, fmt.Sprintln(r.From, r.Kind, r.To, r.Count, r.Confidence, r.SignalSource))
	}
	if want := `desk delegation returns 1 0.5 otlp
desk mcp_tool transfer_to_agent 1 1 otlp
editor delegation writer 1 1 otlp
editor mcp_tool ask_writer 1 1 otlp
guide mcp_server maps 1 1 otlp
guide mcp_tool route 1 1 otlp
planner delegation linguist 1 0.5 otlp
planner mcp_tool translate 1 1 otlp
returns mcp_tool print_label 1 1 otlp
`; strings.Join(got, "") != want {
		t.Errorf("the graph is\n%swant\n%s", strings.Join(got, ""), want)
	}

	t.Run("the exporter understands refusals and partial successes", func(t *testing.T) {
		if err := exporterTo(t, others[0], "wrong").ExportSpans(t.Context(), spans); err == nil || !strings.Contains(err.Error(), "401") {
			t.Errorf("with a wrong token: %v", err)
		}
		r := &recording{tracetest.NewSpanRecorder(), time.Now()}
		r.service("app").agent(t.Context(), "bell\a", nil)
		if err := exporters[0].ExportSpans(t.Context(), r.Ended()); err == nil || !strings.Contains(err.Error(), "control character") || !strings.Contains(err.Error(), "1 spans rejected") {
			t.Errorf("with a bad name: %v", err)
		}
	})

	t.Run("every read is recorded, by GET and under a repeated key too", func(t *testing.T) {
		get := func(query string) (int, string) {
			req := must(http.NewRequestWithContext(t.Context(), http.MethodGet, others[0].URL()+"/v1/default/graph.get?"+query, nil))(t)
			req.Header.Set("Authorization", "Bearer "+token)
			resp, err := http.DefaultClient.Do(req)
			if err != nil {
				t.Fatal(err)
			}
			defer resp.Body.Close()
			return resp.StatusCode, string(must(io.ReadAll(resp.Body))(t))
		}
		if status, body := get("root=guide&kinds=mcp_tool"); status != http.StatusOK || !strings.Contains(body, `"route"`) {
			t.Errorf("GET gave %d %s", status, body)
		}
		if status, body := get("root=guide&stale"); status != http.StatusBadRequest || !strings.Contains(body, "ledger") {
			t.Errorf("a stale read gave %d %s", status, body)
		}
		for range 2 {
			others[1].Post("/v1/default/graph.get", `{"root": "guide"}`, "Idempotency-Key", "k")
		}
		if reads := must(s.Client(others...).LedgerList(t.Context(), contracts.ListLedger{Subject: "guide"}))(t).Items; len(reads) != 3 {
			t.Errorf("three reads left %+v", reads)
		}
	})
}
