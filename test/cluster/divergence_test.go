package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/test/harness"
)

const outvoted = "differed from that of a majority"

// alter stops a node, and leaves in its state a write that the log never had, in
// the place of one of the log's entries. Every checksum is good.
func alter(t *testing.T, s *harness.Swarm, n *harness.Node, flags ...string) {
	t.Helper()
	state, earlier := filepath.Join(n.Dir, "state"), filepath.Join(t.TempDir(), "state")
	s.AwaitEqualStates()
	n.Stop()
	err := os.CopyFS(earlier, os.DirFS(state))
	n.Start(flags...)
	put(t, s.Client(), "k", `"true"`)
	s.AwaitEqualStates()
	n.Stop()
	if err := errors.Join(err, os.RemoveAll(state), os.Rename(earlier, state)); err != nil {
		t.Fatal(err)
	}
	machine := must(fsm.Open(fsm.Config{Dir: state}))(t)
	command := must(fsm.Command{
		Op: contracts.StatePut.Name(), Domain: contracts.DefaultDomain, Token: sha256.Sum256([]byte(s.Token)),
		Input: &contracts.PutState{Key: "false", Value: json.RawMessage("1")},
	}.Encode())(t)
	now := time.Now().UnixMicro()
	commit := must(machine.Apply(fsm.Entry{Index: machine.Applied() + 1, Version: 1, Time: now, Since: now, Commands: [][]byte{command}}, true))(t)
	if err := machine.Close(); err != nil || commit.Results[0].Err != nil {
		t.Fatal(err, commit.Results[0].Err)
	}
}

func TestAnAlteredLeaderIsDisputedThenOutvotedAndStaysOut(t *testing.T) {
	t.Parallel()
	// The log of a restored swarm has no beginning, so each newcomer needs a snapshot.
	old := harness.Start(t, 1)
	s, altered := restored(t, backUp(t, old, old.Nodes[0]))
	old.Nodes[0].Kill()
	altered.Start()
	witness, third := s.Join(), s.Join()
	s.AwaitVoters(3)
	// The witness lacks a write, so of those two only the altered node can be elected.
	witness.Stop()
	alter(t, s, altered)
	third.Stop()
	altered.Launch("node")
	witness.Start()

	for _, n := range []*harness.Node{altered, witness} {
		n.AwaitMetric("moot_state_disputes", 1)
		awaitProblem(t, n, "no majority of the voters says which is right")
		if status, body := n.Post("/v1/swarm.backup", ""); status != http.StatusServiceUnavailable || !strings.Contains(body, "differ at entry") {
			t.Errorf("a backup of a disputed state: %d %.200q", status, body)
		}
	}
	altered.AwaitMetric("moot_is_leader", 1)
	newcomer := s.NewNode()
	newcomer.Launch("join", s.Invite(contracts.CreateInvite{}).Invite, "--replica")
	harness.Eventually(t, "the leader's refusal", func() error {
		if !strings.Contains(altered.Output(), "a snapshot is held back") || newcomer.Metric("moot_applied_index") != 0 {
			return errors.New("the disputed state is not held back")
		}
		return nil
	})

	third.Launch("node")
	altered.Fails(outvoted)
	newcomer.AwaitReady()
	has(t, s.Client(), "k", `"true"`)
	_, err := s.Client().StateGet(t.Context(), contracts.GetState{Key: "false"})
	refused(t, err, contracts.ErrNotFound)

	kept := filesIn(t, altered.Dir)
	altered.Launch("node").Fails(`join as a new member with "moot join"`)
	harness.Run(t, nil, "recover", "--data", altered.Dir).Fails("was found to differ")
	if !maps.Equal(kept, filesIn(t, altered.Dir)) {
		t.Error("the folder has changed")
	}
	altered.Dir += "-new"
	altered.Launch("join", s.Invite(contracts.CreateInvite{}).Invite)
	altered.AwaitReady()
	s.Await("no problem", func(status contracts.Status) bool { return len(status.Problems) == 0 && status.FailuresTolerated == 1 })
	s.AwaitEqualStates()
}

func TestUnderLoadAnAlteredReplicaStopsAndOneThatLagsDoesNot(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	altered, lagging := s.Join("--replica"), s.Join("--replica")
	lagging.Kill()
	alter(t, s, altered, "--replica")

	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()
	c := s.Client(s.Nodes[0])
	load.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			_, _ = c.StatePut(ctx, contracts.PutState{Key: "load", Value: fmt.Append(nil, i)})
		}
	})
	harness.Eventually(t, "some marks", func() error {
		if applied := s.Nodes[0].Metric("moot_applied_index"); !(applied > 600) {
			return fmt.Errorf("at entry %v", applied)
		}
		return nil
	})
	lagging.Start("--replica")
	altered.Launch("node", "--replica").Fails(outvoted)
	stop()
	s.AwaitEqualStates()
	if !lagging.Running() || !s.Nodes[0].Running() {
		t.Error("a sound node has stopped")
	}
}
