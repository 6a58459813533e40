//go:build faults && linux

package faults

import (
	"time"

	"github.com/moot/moot/test/faults/lab"
)

var clockFaults = []fault{
	{name: "clock-forward", inject: func(r *run) func() { return r.jump(false) }},
	{name: "clock-back", inject: func(r *run) func() { return r.jump(true) }},
}

// jump moves one node's clock or all, by less or more than the members put up
// with. To set it right is a second jump. The moot command has no such knob, so
// the nodes first restart, one by one, as a program that has.
func (r *run) jump(back bool) func() {
	for _, h := range r.Hosts() {
		if !h.Clocked {
			h.Stop()
			h.StartClocked()
			h.AwaitReady()
		}
	}
	hosts := []*lab.Host{r.victim()}
	if r.oneIn(3) {
		hosts = r.Hosts()
	}
	by := pick(r, []time.Duration{900 * time.Millisecond, 3 * time.Second, 40 * time.Second, 15 * time.Minute})
	if back {
		by = -by
	}
	set := func(ahead time.Duration) {
		for _, h := range hosts {
			h.SetClock(ahead)
		}
	}
	r.linger(200*time.Millisecond, 500*time.Millisecond)
	set(by)
	return func() { set(0) }
}
