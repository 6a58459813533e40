//go:build faults && linux

package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/lab"
	"github.com/moot/moot/test/harness"
)

var damageFaults = []fault{
	{name: "flip-log", inject: func(r *run) func() { return r.damageStopped(harness.Log) }},
	{name: "flip-state", inject: func(r *run) func() { return r.damageStopped(harness.State) }},
	{name: "flip-snapshot", inject: damageSnapshot},
}

// damageStopped flips bits in a value that the node is then asked for, and one
// more anywhere in each file that holds it.
func (r *run) damageStopped(part harness.Part) func() {
	h, value := r.victim(), harness.Noise(4096)
	lab.Do(r.Lab, contracts.StatePut, contracts.PutState{Key: "target", Value: value})
	harness.Eventually(r, "the value to damage", func() error {
		if !bytes.Equal(r.readTarget(h), value) {
			return fmt.Errorf("%s lacks it", h)
		}
		return nil
	})
	h.Stop()
	files := part.Damage(r, h.Data, value)
	for _, file := range files {
		place := r.IntN(int(harness.Must(os.Stat(file))(r).Size()))
		r.Note("flip bits in %s, one of them at %d", file, place)
		harness.FlipBits(r, file, place)
	}
	h.Start()
	harness.Eventually(r, "the damaged node to stop", func() error {
		if got := r.readTarget(h); got != nil && !bytes.Equal(got, value) {
			r.Fatalf("%s serves a damaged value from its %s", h, part)
		}
		if h.Running() {
			return fmt.Errorf("%s runs", h)
		}
		return nil
	})
	r.namesDamage(h, files...)
	return func() { r.rejoin(h) }
}

func (r *run) readTarget(h *lab.Host) json.RawMessage {
	c := r.Client(h)
	defer c.Close()
	ctx, stop := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer stop()
	item, _ := c.StateGet(ctx, contracts.GetState{Key: "target", Stale: true})
	return item.Value
}

func (r *run) namesDamage(h *lab.Host, files ...string) {
	if h.Wait() == 0 || !harness.NamesDamage(h.Output(), files...) {
		r.Fatalf("%s has ended without naming %q and the remedy: %s", h, files, h.LastWords())
	}
	r.stoppedForDamage++
}

// damageSnapshot has a newcomer ask for the leader's damaged snapshot.
func damageSnapshot(r *run) func() {
	if len(r.Hosts()) >= mostNodes {
		r.remove(r.follower())
		r.AwaitHealth()
	}
	leader := r.Leader()
	file := harness.Snapshot.Files(leader.Data)[0]
	// The middle half holds data, whatever the format.
	size := int(harness.Must(os.Stat(file))(r).Size())
	place := size/4 + r.IntN(size/2)
	r.Note("flip a bit in %s at %d", file, place)
	harness.FlipBits(r, file, place)
	newcomer := r.NewHost().Join()
	newcomer.AwaitReady()

	// An election or a newer snapshot may have spared it, and must not leave the
	// damage to a later round.
	if leader.Running() && leader.Ready() == nil {
		if leader.Metric("moot_is_leader") == 1 && slices.Contains(harness.Snapshot.Files(leader.Data), file) {
			r.Fatal("the leader serves on, though a newcomer needed its damaged snapshot")
		}
		lab.Kill(leader)
	} else {
		r.namesDamage(leader, file)
	}
	return func() { r.rejoin(leader) }
}
