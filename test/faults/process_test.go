//go:build faults && linux

package faults

import (
	"syscall"
	"time"

	"github.com/moot/moot/test/faults/lab"
)

var processFaults = []fault{
	{name: "kill", inject: func(r *run) func() {
		h := r.victim()
		lab.Kill(h)
		return h.Start
	}},
	{name: "kill-all", outage: true, inject: func(r *run) func() {
		lab.Kill(r.Hosts()...)
		return r.startAll
	}},
	{name: "pause", inject: pause},
}

func (r *run) startAll() {
	for _, h := range r.Hosts() {
		h.Start()
	}
}

// pause may wake its victim where it cannot hear of a new leader, so that only
// its own care keeps it from answering with what it knew.
func pause(r *run) func() {
	h, deaf := r.victim(), !r.oneIn(3)
	if deaf {
		r.Split(h)
	}
	h.Signal(syscall.SIGSTOP)
	return func() {
		h.Signal(syscall.SIGCONT)
		if deaf {
			r.linger(300*time.Millisecond, time.Second)
			r.Mend()
		}
	}
}
