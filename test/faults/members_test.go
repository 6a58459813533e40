//go:build faults && linux

package faults

import (
	"os"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/lab"
)

// The swarm wanders between these sizes.
const fewestNodes, mostNodes = 3, 5

var memberFaults = []fault{
	{name: "join", inject: func(r *run) func() {
		if len(r.Hosts()) >= mostNodes {
			r.remove(r.victim())
		}
		r.NewHost().Join().AwaitReady()
		return func() {}
	}},
	{name: "remove", inject: func(r *run) func() {
		if len(r.Hosts()) <= fewestNodes {
			r.NewHost().Join()
			r.AwaitHealth()
		}
		r.remove(r.victim())
		return func() {}
	}},
}

// remove names the member by its id, so that a repeat is harmless.
func (r *run) remove(h *lab.Host) {
	r.Note("remove %s", h)
	members := lab.Do(r.Lab, contracts.SwarmStatus, contracts.GetStatus{}).Members
	i := slices.IndexFunc(members, func(m contracts.Member) bool { return m.Name == h.Name })
	if i < 0 {
		r.Fatalf("%s is not among the members %+v", h, members)
	}
	if h.Running() && r.oneIn(3) {
		lab.Kill(h)
	}
	wasRunning := h.Running()
	lab.Do(r.Lab, contracts.SwarmRemove, contracts.RemoveMember{Name: members[i].ID})
	if h.Wait(); wasRunning && !strings.Contains(h.Output(), "was removed") {
		r.Errorf("%s does not say that it was removed: %s", h, h.LastWords())
	}
	r.Scrap(h)
}

// rejoin follows the advice of a damaged node, under its old name and address.
func (r *run) rejoin(h *lab.Host) {
	r.Note("wipe %s", h)
	if err := os.RemoveAll(h.Data); err != nil {
		r.Fatal(err)
	}
	h.Join()
}
