//go:build faults && linux

package faults

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/lab"
	"github.com/moot/moot/test/harness"
)

var diskFaults = []fault{
	// A leader that is short of space refuses growth.
	{name: "disk-full", outage: true, inject: fillDisk},
	{name: "disk-stall", inject: stallDisk},
	{name: "power-cut", inject: func(r *run) func() {
		h := r.victim()
		lab.CutPower(h)
		return h.Start
	}},
	{name: "power-cut-all", outage: true, inject: func(r *run) func() {
		lab.CutPower(r.Hosts()...)
		return r.startAll
	}},
	{name: "cut-in-snapshot", inject: cutInSnapshot},
}

var weight = harness.Noise(512 << 10)

func ballast(number int) contracts.PutState {
	return contracts.PutState{Key: fmt.Sprint("ballast", number%8), Value: weight}
}

// trimPast writes until the node's log starts after index.
func (r *run) trimPast(h *lab.Host, index float64) {
	for i := 0; !(h.Metric("moot_log_first_index") > index); i++ {
		if i == 2000 {
			r.Fatalf("the log of %s is never trimmed", h)
		}
		lab.Do(r.Lab, contracts.StatePut, ballast(i))
	}
}

// trimLogs sees to it that every node has a snapshot, and every newcomer needs one.
func (r *run) trimLogs() {
	for _, h := range r.Hosts() {
		r.trimPast(h, 2)
	}
}

// fillDisk also writes enough that the node has to find new space.
func fillDisk(r *run) func() {
	h := r.victim()
	c := r.Client(r.Others(h)...)
	defer c.Close()
	ctx, stop := context.WithTimeout(context.Background(), 3*time.Second)
	defer stop()
	for i := 0; i < 40 && ctx.Err() == nil && h.Running(); i++ {
		h.Disk.Fill()
		_, _ = c.StatePut(ctx, ballast(i))
	}
	return func() {
		h.Disk.Free()
		r.reviveAfterDisk(h)
	}
}

func stallDisk(r *run) func() {
	h, long := r.victim(), r.again && r.oneIn(4)
	h.Disk.Freeze()
	if long { // for longer than a node bears it
		r.linger(22*time.Second, 25*time.Second)
	}
	return func() {
		h.Disk.Thaw()
		r.reviveAfterDisk(h)
	}
}

// reviveAfterDisk restarts a node that has given up on its disk. It must have said so.
func (r *run) reviveAfterDisk(h *lab.Host) {
	harness.Eventually(r, "the node to serve or to end", func() error {
		if !h.Running() {
			return nil
		}
		return h.Ready()
	})
	if h.Running() {
		return
	}
	if h.Wait() == 0 || !strings.Contains(h.Output(), "then start the node again") {
		r.Fatalf("%s has ended without naming the remedy: %s", h, h.LastWords())
	}
	r.stoppedForDisk++
	h.Start()
}

// cutInSnapshot leaves a node so far behind that it needs a snapshot, and cuts
// its power about when that arrives.
func cutInSnapshot(r *run) func() {
	h := r.follower()
	lab.Kill(h)
	leader := r.Leader()
	r.trimPast(leader, leader.Metric("moot_log_last_index"))
	before := harness.Snapshot.Files(h.Data)
	h.Start()
	harness.Eventually(r, "a snapshot", func() error {
		if slices.Equal(harness.Snapshot.Files(h.Data), before) && !(h.Metric("moot_log_last_index") >= leader.Metric("moot_snapshot_index")) {
			return fmt.Errorf("%s gets none", h)
		}
		return nil
	})
	r.linger(0, 100*time.Millisecond)
	lab.CutPower(h)
	return h.Start
}
