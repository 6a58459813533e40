package node

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/gossip"
	"github.com/moot/moot/node/internal/roster"
	"github.com/moot/moot/node/internal/standing"
)

// status answers from the node's own state and from gossip, so it needs no quorum.
func (m *member) status(ctx context.Context, in *contracts.GetStatus) (*contracts.Status, error) {
	var asked time.Time
	if !in.Stale {
		asked = time.Now()
		m.pool.Refresh(ctx)
	}
	status := m.survey(asked)
	booked, _ := m.node.state.Booked() // a storage error stops the node
	for i := range status.Members {
		status.Members[i].Booked = booked[status.Members[i].Name]
	}
	return status, nil
}

// survey counts as alive those that gossip has heard from since asked.
func (m *member) survey(asked time.Time) *contracts.Status {
	n, raft, voters := m.node, m.log.Status(), m.voters()
	status := &contracts.Status{Node: n.Name(), Term: raft.Term, Problems: []string{}}
	problem := func(format string, args ...any) {
		status.Problems = append(status.Problems, fmt.Sprintf(format, args...))
	}
	heard := m.heardByID()
	liveVoters, cutOffVoters := 0, 0
	var live []gossip.Member
	for _, listed := range m.everyone(heard) {
		peer := heard[listed.ID]
		if listed.ID == n.ID() {
			peer.Digest, peer.Heard = n.digest(), time.Now()
		}
		member := contracts.Member{
			Name: listed.Name, ID: listed.ID, Role: contracts.MemberReplica, Alive: peer.Alive && !peer.Heard.Before(asked),
			HTTP: peer.URL, Cluster: cmp.Or(peer.ClusterAddr, listed.Addr), AppliedIndex: peer.Digest.Applied,
			StateHash: peer.Digest.StateHash, Version: peer.Digest.Release, Labels: listed.Labels, Capacity: listed.Capacity,
			Term: peer.Digest.Term,
		}
		if peer.Name = listed.Name; member.Alive {
			live = append(live, peer)
		}
		if voters[listed.ID] {
			if member.Role = contracts.MemberVoter; member.Alive {
				if liveVoters++; standing.CutOff(peer.Digest) {
					cutOffVoters++
				}
			} else {
				problem(`the voter %q does not answer: start it, or "moot remove" it if it is gone for good`, listed.Name)
			}
		}
		if listed.ID == raft.Leader {
			status.Leader = listed.Name
		}
		if member.Alive && peer.Digest.DiskLow {
			problem("the disk of %q is down to its reserve: free some space there, or shorten the retention", listed.Name)
		}
		if member.Alive && peer.SkewKnown && peer.Skew.Abs() > maxClockSkew {
			problem("the clocks of %q and %q are %v apart: set them right, as a leader whose clock differs from most expires nothing", listed.Name, n.Name(), peer.Skew.Abs().Round(time.Second))
		}
		status.Members = append(status.Members, member)
	}
	slices.SortFunc(status.Members, func(a, b contracts.Member) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID))
	})

	quorum := len(voters)/2 + 1
	status.FailuresTolerated = max(liveVoters-cutOffVoters-quorum, 0)
	switch {
	case len(voters) == 0:
		problem("this node has not heard from a leader yet: check that the members can reach it at %s", n.advertised)
	case liveVoters < quorum:
		problem("no quorum: this node reaches %d of %d voters, and writes need %d: start the others, or mend the network; if they are lost for good, see \"moot recover --help\"", liveVoters, len(voters), quorum)
	case raft.Leader == "":
		problem(`there is no leader just now: an election should end within seconds; if it does not, run "moot doctor"`)
	case len(voters)%2 == 0:
		problem("%d voters survive no more failures than %d: join another node", len(voters), len(voters)-1)
	}
	describe(status, live, n.ID(), liveVoters >= quorum || len(voters) == 0)
	if addr := n.outdated.Load(); addr != nil && raft.Leader == "" {
		problem("%s", otherIncarnation(*addr))
	}
	if full := m.full.Load(); full != nil && raft.Leader == n.ID() {
		problem("%s", full.Detail)
	}
	for _, d := range m.compare() {
		problem("%v", d.problem(n.Name()))
	}
	return status
}

func (m *member) heardByID() map[string]gossip.Member {
	heard := map[string]gossip.Member{}
	for _, peer := range m.pool.Members() {
		heard[peer.ID] = peer
	}
	return heard
}

// everyone is the roster, and any node that this one's copy of it lacks yet.
func (m *member) everyone(heard map[string]gossip.Member) []fsm.Member {
	all := slices.Clone(m.node.state.Roster())
	for _, server := range m.log.Servers() {
		if roster.Find(all, server.ID) == nil {
			all = append(all, fsm.Member{ID: server.ID, Name: cmp.Or(heard[server.ID].Name, server.ID)})
		}
	}
	if roster.Find(all, m.node.ID()) == nil {
		all = append(all, m.node.profile())
	}
	return slices.DeleteFunc(all, func(listed fsm.Member) bool { return listed.State == fsm.MemberRemoved })
}
