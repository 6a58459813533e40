package founding

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// Nodes take turns in any order, miss answers, and are wiped before any of them runs.
func TestNoOrderMakesTwoSwarms(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		peers := []string{"a", "b", "c", "d", "e", "f"}[:1+random.IntN(6)]
		nodes := map[string]Hello{}
		for _, addr := range peers {
			nodes[addr] = Hello{ID: addr, Peers: peers}
		}
		running := 0
		for step := range 1000 {
			addr := peers[random.IntN(len(peers))]
			self := nodes[addr]
			if self.Running {
				continue
			}
			if running == 0 && step < 20 && random.IntN(10) == 0 {
				nodes[addr] = Hello{ID: fmt.Sprint(addr, step), Peers: peers}
				continue
			}
			heard := map[string]Hello{}
			for _, peer := range peers {
				if random.IntN(10) > 0 {
					heard[peer] = nodes[peer]
				}
			}
			verdict, err := Decide(self, heard)
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			self.Incarnation, self.Founders, self.Running = verdict.Incarnation, verdict.Founders, verdict.Start
			if nodes[addr] = self; self.Running {
				running++
			}
		}
		for _, node := range nodes {
			want := []int{0, 1, 1, 3, 3, 5, 5}[len(peers)]
			if !node.Running || node.Incarnation != nodes["a"].Incarnation || len(node.Founders) != want {
				t.Fatalf("seed %d: %+v", seed, nodes)
			}
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	peers := []string{"a", "b"}
	self := Hello{ID: "a", Peers: peers, Replica: true}
	for says, other := range map[string]Hello{
		"the same list":      {ID: "b", Peers: []string{"b"}},
		"owner-token-file":   {ID: "b", Peers: peers, OwnerToken: "x"},
		"the same node":      self,
		"every node in --pe": {ID: "b", Peers: peers, Replica: true},
	} {
		if _, err := Decide(self, map[string]Hello{"a": self, "b": other}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
