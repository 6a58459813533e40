// Package otlp reads OTLP's requests to export traces into the inputs of
// graph.observe, and writes OTLP's answers.
//
// It steps over all of a span but its ids, times and a few names. The generated
// message types would build every prompt and event in memory, up to a hundred
// times the request's size, and those of the service link all of gRPC.
//
// The package makes no compatibility promise.
package otlp

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/moot/moot/contracts"
)

// MaxSpans is how many spans one request may have.
const MaxSpans = 50_000

const kindServer = 2

// Export is a request, as far as it matters to the graph.
type Export struct {
	// Rejected counts the spans that are not valid, and Reason is the first one's fault.
	Rejected int
	Reason   string

	spans []span
}

// span is one as either encoding has it.
type span struct {
	trace, id, parent string // in hex, if they are valid
	name              string
	kind              uint64
	start, end        uint64
	names
}

// names are the attributes that are read, of a span or a resource.
type names struct{ operation, agent, agentID, tool, method, service string }

// field gives the place of an attribute, or nil for one that is not read.
func (n *names) field(key string) *string {
	switch key {
	case "gen_ai.operation.name":
		return &n.operation
	case "gen_ai.agent.name":
		return &n.agent
	case "gen_ai.agent.id":
		return &n.agentID
	case "gen_ai.tool.name":
		return &n.tool
	case "mcp.method.name":
		return &n.method
	case "service.name":
		return &n.service
	}
	return nil
}

func (e *Export) add(s span) error {
	if len(e.spans) == MaxSpans {
		return contracts.ErrTooLarge.Errorf("the request has more than %d spans: lower the exporter's batch size", MaxSpans)
	}
	e.spans = append(e.spans, s)
	return nil
}

// belongTo names the service of the spans from an index on. A resource may come after its spans.
func (e *Export) belongTo(first int, resource names) {
	for i := first; i < len(e.spans); i++ {
		e.spans[i].service = resource.service
	}
}

// Inputs gives at least one input, and counts the spans that it leaves out as not valid.
func (e *Export) Inputs() []contracts.ObserveSpans {
	slices.SortStableFunc(e.spans, func(a, b span) int { return strings.Compare(a.trace, b.trace) })
	inputs, room := make([]contracts.ObserveSpans, 1), contracts.MaxSpans
	for i := range e.spans {
		s := &e.spans[i]
		compact := s.compact()
		if err := s.check(&compact); err != nil {
			e.Rejected, e.Reason = e.Rejected+1, cmp.Or(e.Reason, contracts.AsError(err).Detail)
			continue
		}
		if compact.Role == "" && compact.Parent == "" {
			continue // it leads to nothing
		}
		if room--; room < 0 {
			inputs, room = append(inputs, contracts.ObserveSpans{}), contracts.MaxSpans-1
		}
		in := &inputs[len(inputs)-1]
		if n := len(in.Traces); n == 0 || in.Traces[n-1].TraceID != s.trace {
			in.Traces = append(in.Traces, contracts.TraceSpans{TraceID: s.trace})
		}
		trace := &in.Traces[len(in.Traces)-1]
		trace.Spans = append(trace.Spans, compact)
	}
	return inputs
}

// compact follows OpenTelemetry's conventions for GenAI and MCP, by which a
// span's own name is its operation and its target.
func (s *span) compact() contracts.Span {
	out := contracts.Span{ID: s.id}
	if strings.Trim(s.parent, "0") != "" {
		out.Parent = s.parent
	}
	verb, target, _ := strings.Cut(s.name, " ")
	if verb != "invoke_agent" && verb != "execute_tool" && verb != "tools/call" {
		target = ""
	}
	operation, tool := cmp.Or(s.operation, verb), cmp.Or(s.tool, target)
	switch overMCP := cmp.Or(s.method, verb) == "tools/call"; {
	case operation == "invoke_agent":
		out.Role, out.Name = contracts.SpanAgent, cmp.Or(s.agent, target, s.agentID, s.service)
	case tool == "" || !overMCP && operation != "execute_tool":
		return out
	case overMCP && s.kind == kindServer:
		out.Role, out.Name, out.Owner = contracts.SpanMCPServer, tool, s.service
	case overMCP:
		out.Role, out.Name, out.Owner = contracts.SpanMCPClient, tool, s.agent
	default:
		out.Role, out.Name, out.Owner = contracts.SpanTool, tool, s.agent
	}
	out.Start, out.End = timeOf(s.start), timeOf(s.end)
	return out
}

func timeOf(nanos uint64) time.Time {
	if nanos == 0 {
		return time.Time{}
	}
	return time.UnixMicro(int64(nanos / 1000)).UTC()
}

func (s *span) check(compact *contracts.Span) error {
	if _, err := hex.DecodeString(s.trace); err != nil || len(s.trace) != 32 || strings.Trim(s.trace, "0") == "" {
		return contracts.ErrInvalid.Errorf("a span's trace id is %.40q: give 16 bytes, in JSON as 32 hex digits, not all zero", s.trace)
	}
	if text := compact.Name + compact.Owner; strings.ContainsRune(text, utf8.RuneError) {
		return contracts.ErrInvalid.Errorf("a name in span %.20q is not UTF-8: send that encoding", s.id)
	}
	return compact.Check()
}

// Summary is the error_message of a partial success, or empty.
func (e *Export) Summary(warnings []string) string {
	if e.Rejected > 1 {
		warnings = append(warnings, fmt.Sprintf("%d spans are not valid, such as this: %s", e.Rejected, e.Reason))
	} else if e.Reason != "" {
		warnings = append(warnings, e.Reason)
	}
	slices.Sort(warnings)
	return strings.Join(slices.Compact(warnings), "; ")
}
