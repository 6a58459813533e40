package contracts

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
)

// EdgeObserved is the type of the events that make the graph. Its payload is an
// [Edge]. Accounts publish it, and so does moot for delegated tasks and traces.
const EdgeObserved = "edge.observed"

// EdgeKind says what one name does with another.
type EdgeKind string

// The kinds that the graph keeps. An event of any other kind leaves it as it is.
const (
	EdgeDelegation EdgeKind = "delegation" // hands work to an agent
	EdgeMCPServer  EdgeKind = "mcp_server" // uses a server
	EdgeMCPTool    EdgeKind = "mcp_tool"   // calls a tool, over MCP or not
)

var edgeKinds = []EdgeKind{EdgeDelegation, EdgeMCPServer, EdgeMCPTool}

// EdgeMode says whether a use reads or writes.
type EdgeMode string

// The modes.
const (
	ModeUnknown   EdgeMode = "unknown"
	ModeRead      EdgeMode = "read"
	ModeWrite     EdgeMode = "write"
	ModeReadWrite EdgeMode = "read_write"
)

// The values of signal_source that moot itself gives.
const (
	SourceEvent = "event" // a published event that names no source
	SourceTask  = "task"
	SourceOTLP  = "otlp"
)

// Edge is the payload of an [EdgeObserved] event, which may have further fields.
type Edge struct {
	Kind         EdgeKind `json:"kind" help:"delegation, mcp_server or mcp_tool."`
	From         string   `json:"from" help:"Who delegates or calls."`
	To           string   `json:"to" help:"The agent, server or tool."`
	Mode         EdgeMode `json:"mode,omitzero" help:"read, write, read_write or unknown (unknown)."`
	Confidence   *float64 `json:"confidence,omitzero" help:"From 0 to 1 (1)."`
	SignalSource string   `json:"signal_source,omitzero" help:"What noticed it (event)."`
}

// ParseEdge reads the payload of an [EdgeObserved] event, and fills in its
// defaults. It gives nil for one that is of none of the graph's kinds.
// It is for moot's own packages, and promises nothing.
func ParseEdge(payload json.RawMessage) (*Edge, error) {
	var head struct {
		Kind EdgeKind `json:"kind"`
	}
	if known := jsonv2.Unmarshal(payload, &head) == nil && slices.Contains(edgeKinds, head.Kind); !known {
		return nil, nil
	}
	e := new(Edge)
	if err := e.read(payload); err != nil {
		return nil, ErrInvalid.Errorf("in the payload of this %s, %s", EdgeObserved, AsError(err).Detail)
	}
	return e, nil
}

func (e *Edge) read(payload json.RawMessage) error {
	if err := jsonv2.Unmarshal(payload, e); err != nil {
		return explain(err)
	}
	e.Mode, e.SignalSource, e.Confidence = cmp.Or(e.Mode, ModeUnknown), cmp.Or(e.SignalSource, SourceEvent), cmp.Or(e.Confidence, new(1.0))
	if *e.Confidence < 0 || *e.Confidence > 1 {
		return ErrInvalid.Errorf("confidence is %v: give 0 to 1", *e.Confidence)
	}
	return cmp.Or(
		CheckName("from", e.From), CheckName("to", e.To), CheckName("signal_source", e.SignalSource),
		checkChoice("mode", e.Mode, ModeRead, ModeWrite, ModeReadWrite, ModeUnknown),
	)
}

// checkEdgeKinds also splits at commas, as a query or a flag has them.
func checkEdgeKinds(kinds *[]string) error {
	var split []string
	for _, list := range *kinds {
		for kind := range strings.SplitSeq(list, ",") {
			kind = strings.TrimSpace(kind)
			if err := checkChoice("a kind", EdgeKind(kind), edgeKinds...); err != nil {
				return err
			}
			if !slices.Contains(split, kind) {
				split = append(split, kind)
			}
		}
	}
	*kinds = split
	return nil
}
