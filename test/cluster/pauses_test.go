//go:build unix

package cluster

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestALeaderStallsForLongerThanEveryLease(t *testing.T) {
	t.Parallel()
	const term = 5 * time.Second
	for _, nodes := range []int{1, 3} {
		t.Run(fmt.Sprint(nodes, " nodes"), func(t *testing.T) {
			t.Parallel()
			s := harness.Start(t, nodes)
			leader, others := s.Leader()
			c := s.Client(append([]*harness.Node{leader}, others...)...)
			submit(t, c, "long")
			lock := func(name string) uint64 {
				return must(c.LockAcquire(t.Context(), contracts.AcquireLock{Name: name, Lease: contracts.Duration(term)}))(t).Fence
			}
			lock("abandoned")
			fences := []uint64{lock("renewed"), must(c.TaskClaim(t.Context(), contracts.ClaimTasks{Types: []string{"long"}, Lease: contracts.Duration(term)}))(t).Tasks[0].Fence}

			leader.Signal(syscall.SIGSTOP)
			over, stop := make(chan struct{}), make(chan struct{})
			time.AfterFunc(term+time.Second, func() {
				leader.Signal(syscall.SIGCONT)
				close(over)
			})
			renewed := later(t, func() (struct{}, error) {
				for last := false; !last; {
					select {
					case <-stop:
						last = true
					case <-time.After(term / 10):
					}
					for _, fence := range fences {
						if _, err := c.LeaseRenew(t.Context(), contracts.RenewLease{Fence: fence}); err != nil {
							return struct{}{}, err
						}
					}
				}
				return struct{}{}, nil
			})
			<-over
			// This shows that leases expire again.
			must(s.Client(leader).LockAcquire(t.Context(), contracts.AcquireLock{Name: "abandoned", Wait: forever}))(t)
			close(stop)
			must(renewed())(t)
		})
	}
}

func TestAWriteRetriedAcrossAnElectionHappensOnce(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	leader, others := s.Leader()
	submitUnder := func(n *harness.Node, key string) (int, string) {
		return n.Post("/v1/default/task.submit", `{"request_type":"`+key+`"}`, "Idempotency-Key", key)
	}
	_, first := submitUnder(leader, "answered")

	// The leader dies while it has two more in its log and no answer from the others.
	logged := leader.Metric("moot_log_last_index")
	for _, n := range others {
		n.Signal(syscall.SIGSTOP)
	}
	c := s.Client(leader, others[0], others[1])
	byClient := later(t, func() (contracts.Submitted, error) {
		return c.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: "by-client"})
	})
	unanswered := later(t, func() (int, error) {
		status, _ := submitUnder(leader, "unanswered")
		return status, nil
	})
	harness.Eventually(t, "the writes to be in the log", func() error {
		if leader.Metric("moot_is_leader") == 1 && (leader.Metric("moot_requests_in_flight") < 2 || leader.Metric("moot_log_last_index") == logged) {
			return fmt.Errorf("it ends at %v", logged)
		}
		return nil
	})
	leader.Kill()
	if must(unanswered())(t) == http.StatusOK {
		t.Fatal("a write was acknowledged that only the leader had")
	}
	for _, n := range others {
		n.Signal(syscall.SIGCONT)
	}

	must(byClient())(t)
	leader.Start()
	for _, n := range s.Nodes {
		must(s.Client(n).TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: "unanswered"}, client.WithKey("unanswered")))(t)
		if _, again := submitUnder(n, "answered"); again != first || !strings.Contains(first, "request_id") {
			t.Errorf("the first answer was %s, and %s gives %s", first, n.Name, again)
		}
	}
	counts := must(c.TaskCount(t.Context(), contracts.CountTasks{}))(t).Items
	if len(counts) != 3 || counts[0].Queued != 1 || counts[1].Queued != 1 || counts[2].Queued != 1 {
		t.Errorf("the tasks are %+v", counts)
	}
}

func TestNobodyWaitsForALaptopThatSleeps(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	leader, _ := s.Leader()
	c, laptop := s.Client(), s.Join("--replica")
	laptop.Signal(syscall.SIGSTOP)
	// More than its sockets hold, so that whoever writes to it would hang.
	value := string(harness.Noise(512 << 10))
	for range 24 {
		put(t, c, "k", value)
	}
	leader.Stop()
	put(t, c, "k", "1")
	leader.Start()
	status := s.AwaitVoters(3)
	if m := member(status, laptop.Name); m.Alive || m.Role != contracts.MemberReplica || status.FailuresTolerated != 1 {
		t.Errorf("%+v", status)
	}
	laptop.Signal(syscall.SIGCONT)
	s.AwaitEqualStates()
	has(t, s.Client(laptop), "k", "1")
}
