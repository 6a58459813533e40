package contracts

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// GraphObserve is the operation behind POST /v1/{domain}/otlp/v1/traces.
var GraphObserve = declare[ObserveSpans, SpansObserved]("graph.observe", write, MayCoordinate,
	"Derive edges from the spans of traces, which may come in any order and more than once.")

// MaxSpans is how many spans one call of graph.observe takes.
const MaxSpans = 1000

// SpanRole says what a span means for the graph. One that has none only leads
// from the spans below it to those above.
type SpanRole string

// The roles.
const (
	SpanAgent     SpanRole = "agent"      // an agent runs
	SpanTool      SpanRole = "tool"       // a tool runs
	SpanMCPClient SpanRole = "mcp_client" // a tool is called over MCP
	SpanMCPServer SpanRole = "mcp_server" // a server answers such a call
)

// Span is what the graph needs of an OpenTelemetry span.
type Span struct {
	ID     string    `json:"id" help:"The span's id: 16 hex digits."`
	Parent string    `json:"parent,omitzero" help:"Its parent's id."`
	Role   SpanRole  `json:"role,omitzero" help:"agent, tool, mcp_client or mcp_server. Of a span without one, only the ids count."`
	Name   string    `json:"name,omitzero" help:"With a role: the name of the agent or the tool."`
	Owner  string    `json:"owner,omitzero" help:"The calling agent, if a tool's span names it; for mcp_server, the server."`
	Start  time.Time `json:"start,omitzero" help:"When it began."`
	End    time.Time `json:"end,omitzero" help:"When it ended."`
}

// Check reports why graph.observe would refuse the span.
// It is for moot's own packages, and promises nothing.
func (s *Span) Check() error {
	err := checkHexID("a span's id", s.ID, 16)
	if s.Parent != "" {
		err = cmp.Or(err, checkHexID("a span's parent", s.Parent, 16))
	}
	if s.Role == "" && s.Name == "" && s.Owner == "" || err != nil {
		return err
	}
	return cmp.Or(
		checkChoice("the role of span "+s.ID, s.Role, SpanAgent, SpanTool, SpanMCPClient, SpanMCPServer),
		CheckName(fmt.Sprintf("the name in %s span %s", s.Role, s.ID), s.Name),
		optionalName("the name of the agent or server in span "+s.ID, s.Owner),
	)
}

func checkHexID(field, id string, digits int) error {
	if len(id) != digits || strings.Trim(id, "0123456789abcdef") != "" || strings.Trim(id, "0") == "" {
		return ErrInvalid.Errorf("%s is %s: give %d lower-case hex digits, not all zero", field, quote(id), digits)
	}
	return nil
}

// TraceSpans is some spans of one trace.
type TraceSpans struct {
	TraceID string `json:"trace_id" help:"The trace's id: 32 hex digits."`
	Spans   []Span `json:"spans" help:"Any of its spans."`
}

// ObserveSpans is the input of graph.observe.
type ObserveSpans struct {
	Traces []TraceSpans `json:"traces,omitzero" help:"Traces, with at most 1000 spans in all."`
}

func (in *ObserveSpans) prepare() error {
	spans := 0
	for _, trace := range in.Traces {
		if spans += max(len(trace.Spans), 1); spans > MaxSpans {
			return ErrTooLarge.Errorf("there are more than %d spans: send them in several calls", MaxSpans)
		}
		if err := checkHexID("trace_id", trace.TraceID, 32); err != nil {
			return err
		}
		for i := range trace.Spans {
			if err := trace.Spans[i].Check(); err != nil {
				return err
			}
		}
	}
	return nil
}

// SpansObserved is the output of graph.observe.
type SpansObserved struct {
	Rejected int      `json:"rejected" help:"How many spans were left out, because their trace has too many."`
	Warnings []string `json:"warnings" help:"Why spans or edges were left out, if any were."`
}
