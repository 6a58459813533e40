package cluster

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// keepsakes stores one thing of each kind, and gives a check that all are still there.
func keepsakes(t *testing.T, s *harness.Swarm) (stillThere func()) {
	t.Helper()
	c := s.Client()
	put(t, c, "kept", "1")
	id := submit(t, c, "kept")
	lock := must(c.LockAcquire(t.Context(), contracts.AcquireLock{Name: "kept", Lease: forever}))(t)
	return func() {
		t.Helper()
		c := s.Client()
		has(t, c, "kept", "1")
		must(c.LeaseRenew(t.Context(), contracts.RenewLease{Fence: lock.Fence}))(t)
		tasks := must(c.TaskClaim(t.Context(), contracts.ClaimTasks{Types: []string{"kept"}, Max: 2, Lease: forever}))(t).Tasks
		if len(tasks) != 1 || tasks[0].Request.RequestID != id || tasks[0].Fence <= lock.Fence {
			t.Fatalf("after fence %d, the claim gives %+v", lock.Fence, tasks)
		}
		s.AwaitEqualStates()
	}
}

func restartAll(s *harness.Swarm, args ...string) {
	for _, n := range s.Nodes {
		n.Launch(args...)
	}
	for _, n := range s.Nodes {
		n.AwaitReady()
	}
	s.AwaitVoters(len(s.Nodes))
}

func TestAllNodesStopGracefullyAndStartAgain(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	stillThere := keepsakes(t, s)
	for _, n := range s.Nodes { // one by one
		n.Stop()
	}
	restartAll(s, "node")
	for _, n := range s.Nodes { // all at once
		n.Signal(syscall.SIGTERM)
	}
	for _, n := range s.Nodes {
		if status := n.Wait(); status != 0 {
			t.Fatalf("%s ended with status %d", n.Name, status)
		}
	}
	restartAll(s, "node")
	stillThere()
}

func TestAllNodesComeBackAtNewAddresses(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	stillThere := keepsakes(t, s)
	var peers []string
	for _, n := range s.Nodes {
		n.Kill()
		n.Move()
		peers = append(peers, n.Cluster)
	}
	restartAll(s, "node", "--peers", strings.Join(peers, ","))
	stillThere()

	// They keep the new addresses.
	for _, n := range s.Nodes {
		n.Stop()
	}
	restartAll(s, "node")
}

// rejoin wipes a node that has ended, and joins it under its old name and address.
func rejoin(t *testing.T, s *harness.Swarm, n *harness.Node) {
	t.Helper()
	if err := os.RemoveAll(n.Dir); err != nil {
		t.Fatal(err)
	}
	n.Launch("join", s.Invite(contracts.CreateInvite{}).Invite)
}

func TestAWipedNodeRejoinsUnderItsOldNameAndAddress(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	stillThere := keepsakes(t, s)
	wiped, others := s.Leader()
	old := member(s.AwaitVoters(3), wiped.Name)
	wiped.Kill()
	rejoin(t, s, wiped)
	wiped.AwaitReady()
	s.Await("the replacement", func(status contracts.Status) bool {
		m := member(status, wiped.Name)
		return len(status.Members) == 3 && m.ID != old.ID && m.Cluster == old.Cluster && m.Role == contracts.MemberVoter
	})
	s.AwaitEqualStates()
	others[0].Kill() // now its vote is needed
	stillThere()
}

func TestThreeFreshNodesAreKilledJustAfterTheyFormed(t *testing.T) {
	t.Parallel()
	for name, formed := range map[string]func(*harness.Node) bool{
		"at the first entry": func(n *harness.Node) bool { return n.Metric("moot_log_last_index") > 0 },
		"at the first write": func(n *harness.Node) bool {
			status, _ := n.Get("/readyz")
			return status == http.StatusOK
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, flags := foundTogether(t, 3)
			for _, n := range s.Nodes {
				n.Launch(flags...)
			}
			harness.Eventually(t, "the founding", func() error {
				if !formed(s.Nodes[0]) {
					return fmt.Errorf("%s is not there yet", s.Nodes[0].Name)
				}
				return nil
			})
			s.Token = s.Nodes[0].OwnerToken()
			ready := s.Nodes[0].Metric("moot_has_leader") == 1
			if ready {
				put(t, s.Client(), "first", "1")
			}
			for _, n := range s.Nodes {
				n.Signal(os.Kill)
			}
			for _, n := range s.Nodes {
				n.Wait()
			}
			restartAll(s, flags...)
			if ready {
				has(t, s.Client(), "first", "1")
			}
			keepsakes(t, s)()
		})
	}
}
