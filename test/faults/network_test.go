//go:build faults && linux

package faults

import (
	"github.com/moot/moot/test/faults/lab"
)

var networkFaults = []fault{
	{name: "partition", inject: func(r *run) func() {
		side := r.minority()
		r.Split(side...)
		r.Silence(side...)
		return r.Mend
	}},
	{name: "one-way", inject: func(r *run) func() {
		from := []*lab.Host{r.believedLeader()}
		to := r.Others(from...)
		if r.oneIn(3) { // only one link
			to = []*lab.Host{pick(r, to)}
		}
		if r.oneIn(2) {
			from, to = to, from
		}
		r.Block(from, to)
		return r.Mend
	}},
	{name: "leader-cut-off", inject: func(r *run) func() {
		r.Split(r.believedLeader())
		return r.Mend
	}},
	{name: "packet-loss", inject: func(r *run) func() {
		r.Lose(5 + r.IntN(16))
		return r.Mend
	}},
}

// believedLeader does not wait, as it may come on top of a fault that leaves no leader.
func (r *run) believedLeader() *lab.Host {
	leader := pick(r, r.Hosts())
	for _, h := range r.Hosts() {
		if h.Running() && h.Metric("moot_is_leader") == 1 {
			return h
		}
	}
	return leader
}

// minority is as many nodes as the swarm can lose, the leader among them half of the time.
func (r *run) minority() []*lab.Host {
	side := []*lab.Host{pick(r, r.Hosts())}
	if r.oneIn(2) {
		side[0] = r.believedLeader()
	}
	if len(r.Hosts()) >= 5 {
		side = append(side, pick(r, r.Others(side...)))
	}
	return side
}
