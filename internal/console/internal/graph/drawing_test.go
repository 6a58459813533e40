package graph

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

func TestALongNameKeepsBothItsEnds(t *testing.T) {
	for name, want := range map[string]string{
		"planner": "planner",
		"github/repositories/create_pull_request": "github/repos…_pull_request",
		strings.Repeat("界", 14):                   strings.Repeat("界", 6) + "…" + strings.Repeat("界", 6),
	} {
		if got := label(name); got != want {
			t.Errorf("%s has the label %s, want %s", name, got, want)
		}
	}
}

func TestADrawingIsBoundedAndSaysWhatItLeavesOut(t *testing.T) {
	var relations []contracts.Relation
	for i := range mostNodes + 9 {
		relations = append(relations, contracts.Relation{Kind: contracts.EdgeMCPTool, From: "hub", To: fmt.Sprint("tool ", i)})
	}
	relations = append(relations,
		contracts.Relation{Kind: contracts.EdgeDelegation, From: "hub", To: "hub"},
		contracts.Relation{Kind: contracts.EdgeDelegation, From: "tool 0", To: "hub", Mode: contracts.ModeWrite})
	d := draw(relations, "hub")
	if len(d.Nodes) != mostNodes || d.LeftOut != 10 {
		t.Fatalf("it has %d nodes, and leaves out %d relations", len(d.Nodes), d.LeftOut)
	}
	if hub := d.Nodes[0]; !hub.Root || hub.Class != "agent" || len(hub.Edges) != mostNodes {
		t.Errorf("the hub is %q with %d edges, root %v", hub.Class, len(hub.Edges), hub.Root)
	}
	if tool := d.Nodes[1]; tool.Class != "tool" || len(tool.Edges) != 1 || tool.Edges[0].Class != "to-agent writes" {
		t.Errorf("the first tool is %+v", tool)
	}
	for _, n := range d.Nodes {
		if n.X < 0 || n.Y < 0 || n.X+n.Width > d.Width || n.Y+nodeHeight > d.Height {
			t.Fatalf("%s lies outside the drawing", n.Name)
		}
	}
}
