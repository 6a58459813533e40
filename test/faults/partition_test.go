//go:build faults && linux

package faults

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/lab"
	"github.com/moot/moot/test/harness"
)

// gossipMemory is how long gossip remembers the dead, and then a whole round of
// probes for it to act on that.
const gossipMemory = 30*time.Second + 5*time.Second

func TestAPartitionOutlastsGossipsMemoryAndHealsByItself(t *testing.T) {
	l := lab.Start(t, 3)
	cut := l.Leader()
	alone, rest := l.Client(cut), l.Client(l.Others(cut)...)
	defer alone.Close()
	defer rest.Close()
	awaitAlive := func(fromCut, fromRest int) {
		harness.Eventually(t, "what gossip says", func() error {
			var alive [2]int
			for i, status := range []contracts.Status{
				harness.Must(alone.SwarmStatus(t.Context(), contracts.GetStatus{Stale: true}))(t),
				harness.Must(rest.SwarmStatus(t.Context(), contracts.GetStatus{Stale: true}))(t),
			} {
				for _, m := range status.Members {
					if m.Alive {
						alive[i]++
					}
				}
			}
			if alive != [2]int{fromCut, fromRest} {
				return fmt.Errorf("the sides count %v alive", alive)
			}
			return nil
		})
	}

	l.Split(cut)
	awaitAlive(1, 2)
	time.Sleep(gossipMemory) // the fault itself
	harness.Must(rest.StatePut(t.Context(), contracts.PutState{Key: "k", Value: json.RawMessage("1")}))(t)
	l.Mend()
	awaitAlive(3, 3)
	l.AwaitHealth()

	// The node that was cut off is needed for a majority now.
	lab.Kill(l.Others(cut)[0])
	if got := lab.Do(l, contracts.StateGet, contracts.GetState{Key: "k"}); string(got.Value) != "1" {
		t.Errorf("k is %s", got.Value)
	}
}
