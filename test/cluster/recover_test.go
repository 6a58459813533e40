package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moot/moot"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func outcome[T any](t *testing.T, args ...string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeeds(t, append(args, "--json")...)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// awaitProblem waits until one node's status says this.
func awaitProblem(t *testing.T, n *harness.Node, says string) {
	t.Helper()
	harness.Eventually(t, "a problem", func() error {
		if _, body := n.Post("/v1/swarm.status", ""); !strings.Contains(body, says) {
			return fmt.Errorf("no %q in %s", says, body)
		}
		return nil
	})
}

func TestTheBestSurvivorRecoversAllAndTheOldNodesAreToldWhyTheyAreOut(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	lost, others := s.Leader()
	best, behind := others[0], others[1]
	harness.Run(t, nil, "recover", "--data", behind.Dir).Fails("is running")
	behind.Stop()
	harness.Run(t, nil, "recover", "--data", behind.Dir).Fails("still has a quorum")

	c := s.Client(lost)
	fence := acquire(t, c, "door")
	put(t, c, "k", "1")
	// The survivor has the last write in its log, and may not know that it is committed.
	lost.Kill()
	best.Kill()
	a, b := outcome[moot.Survivor](t, "recover", "--dry-run", "--data", best.Dir), outcome[moot.Survivor](t, "recover", "--dry-run", "--data", behind.Dir)
	if a.Term < b.Term || a.Index <= b.Index {
		t.Fatalf("the best is at %+v, and the other at %+v", a, b)
	}
	made := outcome[moot.Incarnation](t, "recover", "--data", best.Dir)
	if kept := must(moot.Examine(made.Kept))(t); made.Index != a.Index || kept != a || len(made.Warnings) != 0 {
		t.Errorf("%+v, with the old folder at %+v", made, kept)
	}
	best.Start()
	succeeds(t, "invite", "--data", best.Dir)
	c = s.Client(best)
	has(t, c, "k", "1")
	if next := acquire(t, c, "door"); next <= fence {
		t.Errorf("fence %d after %d", next, fence)
	}

	behind.Launch("node")
	awaitProblem(t, behind, "another incarnation")
	if status := must(c.SwarmStatus(t.Context(), contracts.GetStatus{}))(t); len(status.Members) != 1 || status.Leader != best.Name || behind.Ready() == nil {
		t.Errorf("%+v", status)
	}
	doctor := harness.Run(t, []string{"MOOT_TOKEN=" + s.Token}, "doctor", "--addr", behind.URL())
	if doctor.Wait(); !strings.Contains(doctor.Output(), "another incarnation") || strings.Contains(doctor.Output(), "moot recover") {
		t.Errorf("the doctor says:\n%s", doctor.Output())
	}
	behind.Kill()
	invite := s.Invite(contracts.CreateInvite{}).Invite
	behind.Launch("join", invite).Fails("before and after a restore or recovery")
	// A founder's settings are no obstacle to an invite, unless they are typed beside it.
	secret, settings := filepath.Join(t.TempDir(), "secret"), filepath.Join(t.TempDir(), "moot.toml")
	write(t, secret, []byte(moot.NewSecret()))
	write(t, settings, fmt.Appendf(nil, "secret-file = %q\npeers = [%q, %q, %q]\n", secret, best.Cluster, behind.Cluster, lost.Cluster))
	for _, n := range []*harness.Node{behind, lost} {
		n.Dir += "-new"
		n.Launch("join", invite, "--secret-file", secret).Fails("leave out --secret-file")
		n.Launch("join", invite, "--config", settings)
	}
	s.AwaitVoters(3)
	s.AwaitEqualStates()
}

func TestRecoveryRebuildsADamagedStateAndAFailedOneChangesNothing(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	n := s.Nodes[0]
	put(t, s.Client(), "k", `"precious"`)
	n.Stop()
	nowhere := filepath.Join(t.TempDir(), "nothing")
	harness.Run(t, nil, "recover", "--data", nowhere).Fails("holds no node")

	flipPrecious := func() {
		for path, content := range filesIn(t, filepath.Join(n.Dir, "raft")) {
			write(t, path, []byte(strings.NewReplacer("precious", "qrecious", "qrecious", "precious").Replace(content)))
		}
	}
	for path, content := range filesIn(t, filepath.Join(n.Dir, "state")) {
		write(t, path, []byte(strings.Repeat("x", len(content))))
	}
	flipPrecious()
	before := fmt.Sprint(must(os.ReadDir(n.Dir))(t), n.OwnerToken())
	harness.Run(t, nil, "recover", "--data", n.Dir).Fails("is damaged")
	if after := fmt.Sprint(must(os.ReadDir(n.Dir))(t), n.OwnerToken()); after != before {
		t.Error("the folder has changed")
	}
	flipPrecious()
	if made := outcome[moot.Incarnation](t, "recover", "--data", n.Dir); len(made.Warnings) != 1 {
		t.Errorf("%+v", made)
	}
	n.Start()
	has(t, s.Client(), "k", `"precious"`)
}

func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(must(os.ReadFile(path))(t))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestWhoeverHoldsAMembersFolderReplacesTheOwnersToken(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), harness.Start(t, 2)
	leader, replica := s.Nodes[0], s.Nodes[1]
	put(t, s.Client(), "k", "1")
	agent := must(s.Client().AgentCreate(ctx, contracts.CreateAgent{Name: "bot"}))(t).Token
	ended := []string{s.Token, must(s.Client().TokenCreate(ctx, contracts.CreateToken{}))(t).Token}
	for range 2 { // first while the folder's node runs, and then without it
		succeeds(t, "token", "replace-owner", "--data", replica.Dir)
		for _, token := range ended {
			_, err := s.ClientAs(token, leader).AccountWhoami(ctx, contracts.Whoami{})
			refused(t, err, contracts.ErrUnauthenticated)
		}
		has(t, s.ClientAs(replica.OwnerToken(), leader), "k", "1")
		ended = append(ended, replica.OwnerToken())
		replica.Kill()
	}
	must(s.ClientAs(agent).AccountWhoami(ctx, contracts.Whoami{}))(t)
	leader.Stop()
	leader.Start()
	awaitRecord(t, leader.Process, `Ready. To call it from this machine, give a token to "moot login`)
	leader.Stop()
	harness.Run(t, nil, "token", "replace-owner", "--data", replica.Dir).Fails("start the swarm")
	harness.Run(t, nil, "token", "replace-owner", "--data", t.TempDir()).Fails("holds no node")
	if replica.OwnerToken() != ended[len(ended)-1] || strings.Contains(leader.Output(), replica.OwnerToken()) {
		t.Error("the token was lost, or is in a log")
	}
}
