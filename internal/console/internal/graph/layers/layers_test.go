package layers

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestAnyGraphGetsWholeRoutesAndNoOverlap(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		nodes := 2 + random.IntN(199)
		var edges []Edge
		for range random.IntN(2 * nodes) {
			if e := (Edge{random.IntN(nodes), random.IntN(nodes)}); e.From != e.To {
				edges = append(edges, e)
			}
		}
		layout := Arrange(nodes, edges)
		if !reflect.DeepEqual(layout, Arrange(nodes, edges)) {
			t.Fatalf("seed %d: two layouts of one graph differ", seed)
		}
		inColumn := map[int][]Point{}
		crowded := func(p Point, room int) bool {
			for _, node := range inColumn[p.Column] {
				if max(p.Y-node.Y, node.Y-p.Y) < room {
					return true
				}
			}
			return p.Y < 0 || p.Y > layout.Height || p.Column >= layout.Columns
		}
		for n, p := range layout.Nodes {
			if crowded(p, NodeRoom) {
				t.Fatalf("seed %d: node %d has no room at %v", seed, n, p)
			}
			inColumn[p.Column] = append(inColumn[p.Column], p)
		}
		for i, route := range layout.Routes {
			if route[0] != layout.Nodes[edges[i].From] || route[len(route)-1] != layout.Nodes[edges[i].To] {
				t.Fatalf("seed %d: %v does not join the ends of %v", seed, route, edges[i])
			}
			for j := 1; j < len(route); j++ {
				step := route[j].Column - route[j-1].Column
				if step*step != 1 || j < len(route)-1 && crowded(route[j], (NodeRoom+EdgeRoom)/2) {
					t.Fatalf("seed %d: %v skips a column, or runs through a node", seed, route)
				}
			}
		}
	}
}

func TestOnlyTheEdgeThatClosesACycleRunsLeftwards(t *testing.T) {
	edges := []Edge{{1, 2}, {2, 0}, {0, 1}, {3, 1}}
	for i, route := range Arrange(4, edges).Routes {
		if leftwards := route[0].Column > route[1].Column; leftwards != (edges[i] == Edge{0, 1}) {
			t.Errorf("%v has the route %v", edges[i], route)
		}
	}
}

func TestTreesHaveNoCrossing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	const nodes, roots = 120, 3
	shuffled := random.Perm(nodes)
	var edges []Edge
	for n := roots; n < nodes; n++ {
		edges = append(edges, Edge{shuffled[random.IntN(n)], shuffled[n]})
	}
	routes := Arrange(nodes, edges).Routes
	for _, a := range routes {
		for _, b := range routes {
			if a[0].Column == b[0].Column && a[0].Y < b[0].Y && a[1].Y > b[1].Y {
				t.Fatalf("%v crosses %v", a, b)
			}
		}
	}
}
