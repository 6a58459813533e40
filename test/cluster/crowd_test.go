package cluster

import (
	"os"
	"slices"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// It runs alone, since it has as many processes as a small machine can carry.
func TestTwentyFiveNodesJoinAndTenDie(t *testing.T) {
	s := harness.Start(t, 1)
	stillThere, invite := keepsakes(t, s), s.Invite(contracts.CreateInvite{})
	for range 24 {
		s.NewNode().Launch("join", invite.Invite)
	}
	for _, n := range s.Nodes {
		n.AwaitReady()
	}
	s.AwaitEqualStates()
	status := s.AwaitVoters(5)
	if len(status.Members) != 25 {
		t.Fatalf("%+v", status)
	}

	// The leader and another voter die, and eight replicas.
	leader, others := s.Leader()
	dead, left := []*harness.Node{leader}, map[contracts.MemberRole]int{contracts.MemberVoter: 1, contracts.MemberReplica: 8}
	for _, n := range others {
		if role := member(status, n.Name).Role; left[role] > 0 {
			dead, left[role] = append(dead, n), left[role]-1
		}
	}
	for _, n := range dead {
		n.Signal(os.Kill)
	}
	for _, n := range dead {
		n.Wait()
	}
	stillThere()
	status = s.AwaitVoters(5)
	status.Members = slices.DeleteFunc(status.Members, func(m contracts.Member) bool { return m.Role == contracts.MemberVoter })
	if len(s.Running()) != 15 || len(status.Members) != 20 || status.FailuresTolerated != 2 {
		t.Errorf("%d nodes run, and the replicas are %+v", len(s.Running()), status)
	}
}
