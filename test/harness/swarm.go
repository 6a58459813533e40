// Package harness runs swarms of real moot processes on loopback, for tests. It
// ends only processes that it started, and waits for conditions, never for a
// time. The package makes no compatibility promise.
package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Patience bounds every wait. It is generous, as a busy machine is no failure.
const Patience = 90 * time.Second

// Binary is the moot command that [Main] built.
var Binary string

// Main builds the command, and runs the tests. With MOOT_TEST_RACE set, the
// nodes too run under the race detector.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "moot-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if Binary, err = Build(dir, "cmd/moot"); err != nil {
		panic(err)
	}
	m.Run()
}

// Build compiles one of the module's programs into dir, and gives its path.
func Build(dir, program string, flags ...string) (string, error) {
	binary := filepath.Join(dir, filepath.Base(program))
	args := append([]string{"build", fmt.Sprint("-race=", os.Getenv("MOOT_TEST_RACE") != ""), "-buildvcs=false", "-ldflags=-w", "-o", binary}, flags...)
	if out, err := exec.Command("go", append(args, "github.com/moot/moot/"+program)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", program, err, out)
	}
	return binary, nil
}

// Swarm is some nodes, and the owner's token.
type Swarm struct {
	Nodes []*Node
	Token string
	// Binary is the command that the nodes run.
	Binary string
	t      testing.TB
}

// New gives a swarm with no node yet.
func New(t testing.TB) *Swarm { return &Swarm{Binary: Binary, t: t} }

// Start founds a swarm, joins the other nodes by invite, and waits until all
// that should vote do.
func Start(t testing.TB, nodes int) *Swarm {
	t.Helper()
	s := New(t)
	first := s.NewNode()
	first.Start()
	s.Token = first.OwnerToken()
	for range nodes - 1 {
		s.Join()
	}
	s.AwaitVoters(min(nodes-1+nodes%2, 5))
	return s
}

// Join adds a node by invite, and waits until it is ready.
func (s *Swarm) Join(flags ...string) *Node {
	s.t.Helper()
	invite := s.Invite(contracts.CreateInvite{})
	n := s.NewNode()
	n.Launch(append([]string{"join", invite.Invite}, flags...)...)
	n.AwaitReady()
	return n
}

// Invite makes an invite.
func (s *Swarm) Invite(in contracts.CreateInvite) contracts.NewInvite {
	s.t.Helper()
	return Must(s.Client().InviteCreate(s.t.Context(), in))(s.t)
}

// Running lists the nodes that have a process.
func (s *Swarm) Running() (running []*Node) {
	for _, n := range s.Nodes {
		if n.Running() {
			running = append(running, n)
		}
	}
	return running
}

// Client calls these nodes, or all that run, as the owner.
func (s *Swarm) Client(nodes ...*Node) *client.Client { return s.ClientAs(s.Token, nodes...) }

// ClientAs is Client with another token.
func (s *Swarm) ClientAs(token string, nodes ...*Node) *client.Client {
	s.t.Helper()
	if len(nodes) == 0 {
		nodes = s.Running()
	}
	cfg := client.Config{Token: token, Patience: Patience}
	for _, n := range nodes {
		cfg.Addrs = append(cfg.Addrs, n.URL())
	}
	c := Must(client.Dial(cfg))(s.t)
	s.t.Cleanup(func() { _ = c.Close() })
	return c
}

// Await waits for a status that ok accepts.
func (s *Swarm) Await(what string, ok func(contracts.Status) bool) (status contracts.Status) {
	s.t.Helper()
	c := s.Client()
	defer c.Close()
	Eventually(s.t, what, func() (err error) {
		if status, err = c.SwarmStatus(s.t.Context(), contracts.GetStatus{}); err == nil && !ok(status) {
			err = fmt.Errorf("the status is %+v", status)
		}
		return err
	})
	return status
}

// AwaitVoters waits until there are just so many voters, all alive, with a leader.
func (s *Swarm) AwaitVoters(want int) contracts.Status {
	s.t.Helper()
	return s.Await(fmt.Sprint(want, " live voters"), func(status contracts.Status) bool {
		voters, alive := 0, true
		for _, m := range status.Members {
			if m.Role == contracts.MemberVoter {
				voters, alive = voters+1, alive && m.Alive
			}
		}
		return voters == want && alive && status.Leader != ""
	})
}

// Leader waits until a running node leads, and gives it and the other running ones.
func (s *Swarm) Leader() (leader *Node, others []*Node) {
	s.t.Helper()
	Eventually(s.t, "a leader", func() error {
		leader, others = nil, nil
		for _, n := range s.Running() {
			if leader == nil && n.Metric("moot_is_leader") == 1 && n.Ready() == nil {
				leader = n
			} else {
				others = append(others, n)
			}
		}
		if leader == nil {
			return fmt.Errorf("none of %d nodes leads", len(others))
		}
		return nil
	})
	return leader, others
}

// AwaitEqualStates waits until all live members have one state hash at one index.
func (s *Swarm) AwaitEqualStates() {
	s.t.Helper()
	s.Await("equal states", func(status contracts.Status) bool {
		states, alive := map[string]bool{}, 0
		for _, m := range status.Members {
			if m.Alive {
				states[fmt.Sprint(m.AppliedIndex, m.StateHash)], alive = true, alive+1
			}
		}
		return len(states) == 1 && alive == len(s.Running())
	})
}

// Eventually waits until check passes, and fails the test with its last error.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	ctx, stop := context.WithTimeout(context.Background(), Patience)
	defer stop()
	for err := check(); err != nil; err = check() {
		select {
		case <-ctx.Done():
			t.Fatalf("waiting for %s: %v", what, err)
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// Must gives the value, or fails the test: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
