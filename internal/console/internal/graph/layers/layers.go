// Package layers lays a directed graph out in columns, by Sugiyama's method: it
// turns edges round until no cycle is left, puts each node right of those that
// lead to it, orders the columns for few crossings, and straightens the edges.
//
// The same graph always gets the same layout.
package layers

import "slices"

// The least room that a node, and an edge that passes a column, have from centre to centre.
const (
	NodeRoom = 38
	EdgeRoom = 10
)

// Edge joins two different nodes, which are numbered from 0.
type Edge struct{ From, To int }

// Point is a centre.
type Point struct{ Column, Y int }

// Layout has a point for each node, and a route for each edge: its point in every
// column on its way. The route of an edge that closes a cycle runs leftwards.
type Layout struct {
	Nodes           []Point
	Routes          [][]Point
	Columns, Height int
}

// stop is a node, or an edge where it passes a column.
type stop struct {
	column      int
	part        int // shared by all that are joined, from 1
	room, y     float64
	left, right []*stop
}

func (s *stop) spread(part int) {
	if s.part == 0 {
		s.part = part
		for _, next := range slices.Concat(s.left, s.right) {
			next.spread(part)
		}
	}
}

// Arrange lays out a graph. Where it has a choice, lower numbers come first.
func Arrange(nodes int, edges []Edge) Layout {
	rank, columnOf := rankOf(nodes, edges), make([]int, nodes)
	forward := slices.Clone(edges)
	for i, e := range forward {
		if rank[e.From] > rank[e.To] {
			forward[i] = Edge{e.To, e.From}
		}
	}
	assign(columnOf, forward, rank)

	var columns [][]*stop
	add := func(column int, room float64) *stop {
		for len(columns) <= column {
			columns = append(columns, nil)
		}
		s := &stop{column: column, room: room}
		columns[column] = append(columns[column], s)
		return s
	}
	stops, routes := make([]*stop, nodes), make([][]*stop, len(edges))
	for n := range stops {
		stops[n] = add(columnOf[n], NodeRoom)
	}
	for i, e := range forward {
		routes[i] = []*stop{stops[e.From]}
		for at := stops[e.From]; at != stops[e.To]; {
			next := stops[e.To]
			if at.column+1 < next.column {
				next = add(at.column+1, EdgeRoom)
			}
			at.right, next.left = append(at.right, next), append(next.left, at)
			routes[i], at = append(routes[i], next), next
		}
		if e != edges[i] {
			slices.Reverse(routes[i])
		}
	}
	for n, s := range stops {
		s.spread(n + 1)
	}
	order(columns)
	layout := Layout{Columns: len(columns), Height: place(columns), Nodes: points(stops)}
	for _, route := range routes {
		layout.Routes = append(layout.Routes, points(route))
	}
	return layout
}

func points(stops []*stop) (all []Point) {
	for _, s := range stops {
		all = append(all, Point{s.column, int(s.y)})
	}
	return all
}

// rankOf numbers the nodes so that only edges which close a cycle lead downwards.
// The search starts where nothing leads to, since that is where work starts.
func rankOf(nodes int, edges []Edge) []int {
	targets, entered := make([][]int, nodes), make([]bool, nodes)
	for _, e := range edges {
		targets[e.From], entered[e.To] = append(targets[e.From], e.To), true
	}
	rank, seen, next := make([]int, nodes), make([]bool, nodes), nodes
	var visit func(int)
	visit = func(n int) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, to := range targets[n] {
			visit(to)
		}
		next--
		rank[n] = next
	}
	for n := range nodes {
		if !entered[n] {
			visit(n)
		}
	}
	for n := range nodes {
		visit(n)
	}
	return rank
}

// assign puts each node at the end of the longest path to it. One that nothing
// leads to then moves up to its nearest target.
func assign(columnOf []int, forward []Edge, rank []int) {
	sorted := slices.SortedStableFunc(slices.Values(forward), func(a, b Edge) int { return rank[a.From] - rank[b.From] })
	for _, e := range sorted {
		columnOf[e.To] = max(columnOf[e.To], columnOf[e.From]+1)
	}
	nearest := map[int]int{}
	for _, e := range sorted {
		if known, ok := nearest[e.From]; columnOf[e.From] == 0 && (!ok || columnOf[e.To] < known) {
			nearest[e.From] = columnOf[e.To]
		}
	}
	for n, column := range nearest {
		columnOf[n] = column - 1
	}
}
