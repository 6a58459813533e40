package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/graph/layers"
)

const (
	// mostNodes is as many as a person can still follow.
	mostNodes = 200
	// A label has at most labelCells letters of a monospaced font, each cellWidth wide.
	labelCells = 26
	cellWidth  = 7.3

	nodeHeight = 26
	padding    = 11
	columnGap  = 84
	margin     = 20
	// An edge that runs leftwards lies this much lower, clear of one that it answers.
	lane = 7
)

type drawing struct {
	Width, Height int
	Nodes         []*node
	// LeftOut counts the relations for whose names there was no room.
	LeftOut int
}

// node has the edges that leave it, so that pointing at it can bring them out.
type node struct {
	Name, Label, Class        string
	X, Y, Width, TextX, TextY int
	Root                      bool
	Edges                     []edge
}

type edge struct{ Path, Head, Class, Title string }

var classes = map[contracts.EdgeKind]string{contracts.EdgeDelegation: "agent", contracts.EdgeMCPServer: "server", contracts.EdgeMCPTool: "tool"}

// draw takes relations in their order, for as long as their names have room.
func draw(relations []contracts.Relation, root string) drawing {
	var d drawing
	numbers := map[string]int{}
	number := func(name string) int {
		if _, known := numbers[name]; !known {
			numbers[name] = len(d.Nodes)
			d.Nodes = append(d.Nodes, &node{Name: name, Label: label(name), Class: "agent", Root: name == root})
		}
		return numbers[name]
	}
	var drawn []contracts.Relation
	var joins []layers.Edge
	for _, r := range relations {
		fresh := slices.DeleteFunc(slices.Compact([]string{r.From, r.To}), func(name string) bool { _, known := numbers[name]; return known })
		if len(d.Nodes)+len(fresh) > mostNodes {
			d.LeftOut++
			continue
		}
		join := layers.Edge{From: number(r.From), To: number(r.To)}
		if drawn = append(drawn, r); r.From != r.To {
			joins = append(joins, join)
		}
		if r.Kind != contracts.EdgeDelegation {
			d.Nodes[join.To].Class = classes[r.Kind]
		}
	}

	layout := layers.Arrange(len(d.Nodes), joins)
	columns := make([]column, layout.Columns)
	for i, n := range d.Nodes {
		c := &columns[layout.Nodes[i].Column]
		c.width = max(c.width, int(float64(cells(n.Label))*cellWidth)+2*padding)
	}
	// Steep edges need more room to be told apart.
	x, gap := margin, min(columnGap+layout.Height/30, 2*columnGap)
	for i := range columns {
		columns[i].x, x = x, x+columns[i].width+gap
	}
	d.Width, d.Height = x-gap+margin, layout.Height+2*margin
	for i, n := range d.Nodes {
		c, y := columns[layout.Nodes[i].Column], layout.Nodes[i].Y+margin
		n.X, n.Y, n.Width, n.TextX, n.TextY = c.x, y-nodeHeight/2, c.width, c.x+padding, y+4
	}
	for _, r := range drawn {
		from := d.Nodes[numbers[r.From]]
		e := loop(from)
		if r.From != r.To {
			e, layout.Routes = along(layout.Routes[0], columns), layout.Routes[1:]
		}
		e.Class, e.Title = "to-"+classes[r.Kind], fmt.Sprintf("%s → %s, seen %d×", r.From, r.To, r.Count)
		if r.Mode == contracts.ModeWrite || r.Mode == contracts.ModeReadWrite {
			e.Class += " writes"
		}
		from.Edges = append(from.Edges, e)
	}
	return d
}

// column is as wide as its widest node, and so are all its nodes.
type column struct{ x, width int }

// along bends only between columns, so an edge crosses no node.
func along(route []layers.Point, columns []column) edge {
	direction, lower := 1, 0
	if route[0].Column > route[1].Column {
		direction, lower = -1, lane
	}
	sides := func(p layers.Point) (entry, exit, y int) {
		c := columns[p.Column]
		if direction < 0 {
			return c.x + c.width, c.x, p.Y + margin + lower
		}
		return c.x, c.x + c.width, p.Y + margin
	}
	const head = 7
	var path strings.Builder
	_, x, y := sides(route[0])
	fmt.Fprintf(&path, "M%d %d", x, y)
	for i, p := range route[1:] {
		entry, exit, nextY := sides(p)
		if i == len(route)-2 {
			entry, exit = entry-head*direction, entry-head*direction
		}
		if middle := (x + entry) / 2; nextY != y {
			fmt.Fprintf(&path, "C%d %d %d %d %d %d", middle, y, middle, nextY, entry, nextY)
		}
		fmt.Fprintf(&path, "H%d", exit)
		x, y = exit, nextY
	}
	return edge{Path: path.String(), Head: fmt.Sprintf("M%d %dv7l%d -3.5z", x, y-3, head*direction)}
}

// loop is the edge from a node to itself, over its corner.
func loop(n *node) edge {
	x := n.X + n.Width
	return edge{Path: fmt.Sprintf("M%d %dc18 0 14 -18 0 -18q-10 0 -10 5", x, n.Y+6), Head: fmt.Sprintf("M%d %dh7l-3.5 7z", x-13, n.Y-7)}
}

// cells counts a letter of East Asia, or an emoji, twice.
func cells(text string) (n int) {
	for _, r := range text {
		if n++; r >= 0x2e80 {
			n++
		}
	}
	return n
}

// label cuts a long name in the middle, since tools often differ only at their ends.
func label(name string) string {
	if cells(name) <= labelCells {
		return name
	}
	runes := []rune(name)
	for kept := min(len(runes), labelCells) - 1; ; kept-- {
		if cut := string(runes[:kept/2]) + "…" + string(runes[len(runes)-(kept+1)/2:]); cells(cut) <= labelCells {
			return cut
		}
	}
}
