package consensus

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

// Writes run while members crash, are cut off and hand over, with so short a log
// that most returns take a snapshot.
func TestAcknowledgedWritesSurviveMixedFaults(t *testing.T) {
	s := newSwarm(t, 3, quickElections, shortTrail, func(c *Config) { c.SnapshotEntries = 5 })
	random := rand.New(rand.NewPCG(3, 4))
	var mu sync.Mutex
	places := map[string]int{}
	for round := range 8 {
		leader := s.leader().Log
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		var writers sync.WaitGroup
		for writer := range 4 {
			writers.Go(func() {
				for _, command := range numbered(fmt.Sprint(round, "/", writer, "/"), 200) {
					results, _, err := leader.Propose(ctx, asBytes(command))
					if err != nil {
						return
					}
					mu.Lock()
					places[command] = results[0]
					mu.Unlock()
				}
			})
		}
		s.write(fmt.Sprint("before", round))
		victim := s.all[random.IntN(len(s.all))]
		switch random.IntN(3) {
		case 0:
			victim.stop()
		case 1:
			victim.side.Store(1)
		default:
			_ = leader.HandOver(ctx)
		}
		s.write(numbered(fmt.Sprint("during", round, "/"), 25)...)
		cancel()
		writers.Wait()
		if victim.side.Store(0); victim.Log == nil {
			victim.start()
		}
	}
	s.write("last")
	s.settle()
	if n := len(s.reachable()); n != 3 {
		t.Errorf("%d members are left", n)
	}
	commands := s.leader().machine.commands()
	for command, place := range places {
		if got := slices.Index(commands, command); got != place {
			t.Errorf("%s was acknowledged at %d, and is at %d", command, place, got)
		}
	}
}
