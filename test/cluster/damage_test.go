package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// refusesToServe asks a damaged node for the value until it has ended.
func refusesToServe(t *testing.T, n *harness.Node, value json.RawMessage, files []string) {
	t.Helper()
	harness.Eventually(t, "the damaged node to stop", func() error {
		if status, body := n.Post("/v1/default/state.get", `{"key":"target","stale":true}`); status == http.StatusOK && !strings.Contains(body, string(value)) {
			t.Fatalf("it serves %.200s", body)
		}
		if n.Running() {
			return fmt.Errorf("%s runs", n.Name)
		}
		return nil
	})
	if n.Wait() == 0 || !harness.NamesDamage(n.Output(), files...) {
		t.Fatalf("it does not name %q and the remedy", files)
	}
}

// allHave reads the value from each node's own copy.
func allHave(t *testing.T, s *harness.Swarm, value json.RawMessage) {
	t.Helper()
	s.AwaitEqualStates()
	for _, n := range s.Running() {
		if got := must(s.Client(n).StateGet(t.Context(), contracts.GetState{Key: "target", Stale: true}))(t); string(got.Value) != string(value) {
			t.Errorf("%s has %.80s", n.Name, got.Value)
		}
	}
}

func TestADamagedNodeRefusesToServeAndSpreadsNothing(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	for _, part := range []harness.Part{harness.Log, harness.State} {
		value := harness.Noise(4096)
		put(t, s.Client(), "target", string(value))
		s.AwaitEqualStates()
		damaged, _ := s.Leader()
		damaged.Stop()
		files := part.Damage(t, damaged.Dir, value)
		for range 2 { // a restart does not paper over it
			damaged.Launch("node")
			refusesToServe(t, damaged, value, files)
		}
		rejoin(t, s, damaged)
		damaged.AwaitReady()
		s.AwaitVoters(3)
		allHave(t, s, value)
	}
}

// outgrowTheLog writes until a newcomer needs a snapshot.
func outgrowTheLog(t *testing.T, s *harness.Swarm, n *harness.Node) {
	t.Helper()
	c, filler := s.Client(n), string(harness.Noise(512<<10))
	for i := 0; !(n.Metric("moot_log_first_index") > 2); i++ {
		if i == 2000 {
			t.Fatal("the log is never trimmed")
		}
		put(t, c, fmt.Sprint("filler", i%16), filler)
	}
}

func TestADamagedSnapshotIsNeverSent(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	first, value := s.Nodes[0], harness.Noise(4096)
	put(t, s.Client(), "target", string(value))
	outgrowTheLog(t, s, first)
	invite, newcomer := s.Invite(contracts.CreateInvite{}), s.NewNode()
	first.Stop()
	files := harness.Snapshot.Damage(t, first.Dir, value)
	first.Start()
	newcomer.Launch("join", invite.Invite)
	refusesToServe(t, first, value, files)
	if got := harness.Snapshot.Files(newcomer.Dir); len(got) > 0 || newcomer.Ready() == nil {
		t.Errorf("the newcomer has %q, and its readiness is %v", got, newcomer.Ready())
	}
}

func TestANodeIsKilledWhileItInstallsASnapshot(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	value := harness.Noise(4096)
	put(t, s.Client(), "target", string(value))
	outgrowTheLog(t, s, s.Nodes[0])
	n := s.NewNode()
	arriving := func(files []string) bool { return strings.Contains(strings.Join(files, " "), "scratch-") }
	recorded := func(files []string) bool { return len(files) > 0 && !arriving(files) }
	for stage, reached := range map[string]func([]string) bool{"while it arrives": arriving, "once it is recorded": recorded} {
		// A busy machine may let the moment pass unseen.
		harness.Eventually(t, "a kill "+stage, func() error {
			rejoin(t, s, n)
			for began := time.Now(); n.Running() && time.Since(began) < harness.Patience; time.Sleep(time.Millisecond) {
				if files := harness.Snapshot.Files(n.Dir); reached(files) || recorded(files) {
					break
				}
			}
			if n.Kill(); !reached(harness.Snapshot.Files(n.Dir)) {
				return errors.New("the moment was missed")
			}
			return nil
		})
		n.Start()
		allHave(t, s, value)
		n.Stop()
	}
}
