package contracts

import (
	"cmp"
	"time"
)

// The operations on a domain's graph: who delegates to whom, and who uses which
// tool. It is derived from the events of the type [EdgeObserved].
var (
	GraphGet = declare[GetGraph, Graph]("graph.get", write|recorded|shrinks, MayViewDomain,
		"Read the graph's relations. The ledger records each read.")
	GraphForget = declare[ForgetRelations, Forgotten]("graph.forget", write|shrinks, MayManageDomain,
		"Remove relations from the graph, until they are observed again.")
)

// The kinds of the ledger's entries about the graph.
var (
	LedgerGraphRead      = ledgerKind("graph_read", "A page of the graph was read. The subject is the root, if there was one.")
	LedgerGraphForgotten = ledgerKind("graph_forgotten", "An admin removed relations from the graph.")
)

// MaxRelations is how many relations the graph of one domain holds.
const MaxRelations = 500_000

// Relation is all that was observed of one kind of edge between two names.
type Relation struct {
	Kind         EdgeKind  `json:"kind" help:"delegation, mcp_server or mcp_tool."`
	From         string    `json:"from" help:"Who delegates or calls."`
	To           string    `json:"to" help:"The agent, server or tool."`
	SignalSource string    `json:"signal_source" help:"The source of the most confident observation; among equals, the first in the alphabet."`
	Mode         EdgeMode  `json:"mode" help:"read, write, read_write if both were seen, or unknown if neither was."`
	Confidence   float64   `json:"confidence" help:"The highest of all observations, from 0 to 1."`
	Count        int64     `json:"count" help:"How often it was observed."`
	FirstSeen    time.Time `json:"first_seen" help:"The earliest observation. That of a span is the span's end."`
	LastSeen     time.Time `json:"last_seen" help:"The latest observation."`
}

// GetGraph is the input of graph.get.
type GetGraph struct {
	Root  string   `json:"root,omitzero" help:"Only what can be reached from this name, nearest first."`
	Depth int      `json:"depth,omitzero" help:"With root: at most this many steps from it. Any number, if left out."`
	Kinds []string `json:"kinds,omitzero" help:"Only these kinds: delegation, mcp_server, mcp_tool."`
	Since When     `json:"since,omitzero" help:"Only relations last seen at or after this time, or within this long before now."`
	After string   `json:"after,omitzero" help:"The next of the page before."`
	Limit int      `json:"limit,omitzero" help:"The most relations on the page (100, at most 1000)."`
	Stale bool     `json:"stale,omitzero" help:"Refused, because the read has to be recorded."`
}

func (in *GetGraph) prepare() error {
	switch {
	case in.Stale:
		return ErrInvalid.Errorf("graph.get cannot be stale, because the ledger records each read of the graph, and that takes a quorum: leave stale out")
	case in.Depth < 0:
		return ErrInvalid.Errorf("depth is %d: give 1 or more, or leave it out", in.Depth)
	case in.Depth > 0 && in.Root == "":
		return ErrInvalid.Errorf("depth counts the steps from a root: give root too, or leave depth out")
	}
	return cmp.Or(optionalName("root", in.Root), checkEdgeKinds(&in.Kinds), checkPage(in.After, &in.Limit))
}

// Graph is the output of graph.get. It can be short, or even empty, and still
// have a next: one call looks at only so many relations that it leaves out.
type Graph struct {
	Relations []Relation `json:"relations" help:"By from, kind and to. With a root, those of nearer names come first."`
	Next      string     `json:"next,omitzero" help:"Pass it as after, for the next page. The last page has none."`
	Truncated bool       `json:"truncated,omitzero" help:"The root reaches more than one walk can cover, and the pages end early."`
	Warnings  []string   `json:"warnings" help:"Why relations are missing, if any are, and what to do."`
}

// ForgetRelations is the input of graph.forget. A relation has to match all that is given.
type ForgetRelations struct {
	From   string   `json:"from,omitzero" help:"Only relations from this name."`
	To     string   `json:"to,omitzero" help:"Only relations to this name."`
	Kinds  []string `json:"kinds,omitzero" help:"Only these kinds: delegation, mcp_server, mcp_tool."`
	Before When     `json:"before,omitzero" help:"Only relations last seen no later than this time, or at least this long ago. 0s is all."`
	After  string   `json:"after,omitzero" help:"The next of the call before."`
}

func (in *ForgetRelations) prepare() error {
	if in.From == "" && in.To == "" && len(in.Kinds) == 0 && in.Before.IsZero() {
		return ErrInvalid.Errorf(`say what to forget: give from, to, kinds or before; a before of "0s" is the whole graph`)
	}
	return cmp.Or(optionalName("from", in.From), optionalName("to", in.To), checkEdgeKinds(&in.Kinds), checkText("after", in.After))
}

// Forgotten is the output of graph.forget.
type Forgotten struct {
	Forgotten int    `json:"forgotten" help:"How many relations were removed."`
	Next      string `json:"next,omitzero" help:"There are more to look at: call again, with this as after."`
}
