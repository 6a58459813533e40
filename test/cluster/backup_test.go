package cluster

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

const anHour = contracts.Duration(time.Hour)

// succeeds runs a command to its end, and gives what it printed.
func succeeds(t *testing.T, args ...string) string {
	t.Helper()
	p := harness.Run(t, nil, args...)
	if code := p.Wait(); code != 0 {
		t.Fatalf("status %d", code)
	}
	return p.Output()
}

func backUp(t *testing.T, s *harness.Swarm, through *harness.Node) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "backup.moot")
	succeeds(t, "backup", file, "--addr", through.URL(), "--token", s.Token)
	return file
}

// restored gives a swarm of one node, which is yet to start.
func restored(t *testing.T, file string) (*harness.Swarm, *harness.Node) {
	t.Helper()
	s := harness.New(t)
	n := s.NewNode()
	succeeds(t, "restore", file, "--data", n.Dir)
	s.Token = n.OwnerToken()
	return s, n
}

func acquire(t *testing.T, c *client.Client, name string, opts ...client.Option) uint64 {
	t.Helper()
	return must(c.LockAcquire(t.Context(), contracts.AcquireLock{Name: name, Lease: anHour}, opts...))(t).Fence
}

// fatten stores more than the sockets between two processes can hold.
func fatten(t *testing.T, c *client.Client) {
	t.Helper()
	noise := make([]byte, 700<<10)
	for i := range 24 {
		rand.Read(noise)
		put(t, c, fmt.Sprint("noise", i), string(must(json.Marshal(noise))(t)))
	}
}

func TestABackupThroughAReplicaRestoresToASwarmThatGrowsAgain(t *testing.T) {
	t.Parallel()
	ctx, old := t.Context(), harness.Start(t, 2)
	c := old.Client(old.Nodes[0])
	agent := must(c.AgentCreate(ctx, contracts.CreateAgent{Name: "bot"}))(t).Token
	ca := must(c.SwarmCA(ctx, contracts.Empty{}))(t)
	job, claim := contracts.SubmitTask{RequestType: "job"}, contracts.ClaimTasks{Types: []string{"job"}, Lease: anHour}
	first := must(c.TaskSubmit(ctx, job, client.WithKey("submit")))(t).Task
	claimed := must(c.TaskClaim(ctx, claim, client.WithKey("claim")))(t).Tasks[0]
	acquire(t, c, "door", client.WithKey("lock"))
	invite := old.Invite(contracts.CreateInvite{})
	put(t, c, "last", "1")
	// Nothing lies between the last answer and the backup.
	stream := must(old.Client(old.Nodes[1]).SwarmBackup(ctx, contracts.Empty{}))(t)
	file := filepath.Join(t.TempDir(), "backup.moot")
	must(moot.SaveBackup(file, stream))(t)
	_ = stream.Close()
	put(t, c, "last", "2")

	s, n := restored(t, file)
	n.Start()
	if out := succeeds(t, "status", "--data", n.Dir) + succeeds(t, "invite", "--data", n.Dir); strings.Contains(out, "problem") || !strings.Contains(out, "moot join") {
		t.Error(out)
	}
	c = s.ClientAs(old.Token)
	has(t, c, "last", "1")
	if got := must(s.ClientAs(agent).SwarmCA(ctx, contracts.Empty{}))(t); got != ca || s.Token == old.Token {
		t.Error("the CA is another, or the owner's token is not")
	}

	// Stored answers still keep a write from happening twice, and revive no lease.
	if again := must(c.TaskSubmit(ctx, job, client.WithKey("submit")))(t).Task; again.Request.RequestID != first.Request.RequestID {
		t.Error("a submit happened twice")
	}
	if again := must(c.TaskClaim(ctx, claim, client.WithKey("claim")))(t); len(again.Tasks) != 0 {
		t.Errorf("a repeated claim gave %+v", again)
	}
	_, err := c.LockAcquire(ctx, contracts.AcquireLock{Name: "door", Lease: anHour}, client.WithKey("lock"))
	refused(t, err, contracts.ErrStaleFence)
	_, err = c.TaskComplete(ctx, contracts.CompleteTask{Fence: claimed.Fence})
	refused(t, err, contracts.ErrStaleFence)
	if again := must(c.TaskClaim(ctx, claim))(t).Tasks; len(again) != 1 || again[0].Attempt != 1 || acquire(t, c, "door") <= again[0].Fence {
		t.Errorf("the task is %+v", again)
	}
	if invites := must(c.InviteList(ctx, contracts.ListInvites{}))(t).Items; len(invites) != 1 || invites[0].ID == invite.ID {
		t.Errorf("the invites are %+v", invites)
	}

	s.Join()
	s.Join()
	s.AwaitVoters(3)
	s.AwaitEqualStates()
	n.Kill()
	has(t, s.Client(), "last", "1")
	n.Start()
	s.AwaitEqualStates()
	if status := s.AwaitVoters(3); len(status.Problems) != 0 || len(status.Members) != 3 {
		t.Errorf("%+v", status)
	}
}

func TestARestoreDoneTwiceFromOneBackupGivesNoFenceOrVersionTwice(t *testing.T) {
	t.Parallel()
	var fence, version uint64
	work := func(s *harness.Swarm) {
		c := s.Client()
		for range 20 {
			nextFence := acquire(t, c, rand.Text())
			next := must(c.StatePut(t.Context(), contracts.PutState{Key: "k", Value: json.RawMessage("1")}))(t)
			if nextFence <= fence || nextFence > contracts.MaxFence || next.Version <= version {
				t.Fatalf("fence %d after %d, and version %d after %d", nextFence, fence, next.Version, version)
			}
			fence, version = nextFence, next.Version
		}
	}
	old := harness.Start(t, 1)
	work(old)
	file := backUp(t, old, old.Nodes[0])
	work(old)
	old.Nodes[0].Kill()

	// The folder that was restored first is the last to run.
	spare, _ := restored(t, file)
	second, _ := restored(t, file)
	for _, s := range []*harness.Swarm{second, spare} {
		s.Nodes[0].Start()
		work(s)
		s.Nodes[0].Kill()
	}
}

func TestOnlyAServerAdminGetsABackupAndOnlyWhileTheTokenLasts(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), harness.Start(t, 1)
	n, c, dir := s.Nodes[0], s.Client(), t.TempDir()
	file := filepath.Join(dir, "backup.moot")
	agent := must(c.AgentCreate(ctx, contracts.CreateAgent{Name: "bot"}))(t).Token
	harness.Run(t, nil, "backup", file, "--addr", n.URL(), "--token", agent).Fails("denied")
	harness.Run(t, nil, "backup", filepath.Join(dir, "no", "such"), "--data", n.Dir).Fails("cannot write in the folder")
	harness.Run(t, nil, "call", "swarm.backup", "--data", n.Dir).Fails("answers with a stream")
	if status, _ := n.Get("/v1/swarm.backup"); status != http.StatusUnauthorized {
		t.Errorf("status %d without a token", status)
	}
	piped := succeeds(t, "backup", "-", "--data", n.Dir)
	must(moot.CheckBackup(strings.NewReader(piped)))(t)

	fatten(t, c)
	passing := must(c.TokenCreate(ctx, contracts.CreateToken{}))(t)
	var streams []contracts.Stream
	for _, token := range []string{s.Token, passing.Token} {
		stream := must(s.ClientAs(token).SwarmBackup(ctx, contracts.Empty{}))(t)
		defer stream.Close()
		streams = append(streams, stream)
	}
	overloaded(t, n, "/v1/swarm.backup", "", "2 backups already")
	must(c.TokenRevoke(ctx, contracts.RevokeToken{ID: passing.ID}))(t)
	_, err := moot.SaveBackup(file, streams[1])
	if left := must(os.ReadDir(dir))(t); err == nil || !strings.Contains(err.Error(), "broke off") || len(left) != 0 {
		t.Fatalf("%v, and %v is left", err, left)
	}
	must(moot.SaveBackup(file, streams[0]))(t)
	harness.Run(t, nil, "backup", file, "--data", n.Dir).Fails("replaces nothing")
}

func TestARestoreThatCannotBeDoneSaysWhyAndLeavesNothing(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	n := s.Nodes[0]
	put(t, s.Client(), "k", "1")
	file := backUp(t, s, n)
	whole := must(os.ReadFile(file))(t)
	flipped := func(at int) []byte {
		altered := bytes.Clone(whole)
		altered[at] ^= 1
		return altered
	}
	for _, c := range []struct {
		content []byte
		says    string
	}{
		{nil, "empty"}, {[]byte("a,b\n1,2\n"), "not a moot backup"},
		{whole[:len(whole)/2], "cut short"}, {whole[:len(whole)-1], "cut short"},
		{flipped(30), "damaged"}, {flipped(len(whole) / 2), "damaged"}, {flipped(len(whole) - 1), "damaged"},
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "bad"), c.content)
		harness.Run(t, nil, "restore", filepath.Join(dir, "bad"), "--data", filepath.Join(dir, "new", "data")).Fails(c.says)
		if left := must(os.ReadDir(dir))(t); len(left) != 1 {
			t.Errorf("%s: %v is left", c.says, left)
		}
	}
	harness.Run(t, nil, "restore", file).Fails("--data is missing")
	harness.Run(t, nil, "restore", file, "--data", filepath.Dir(file)).Fails("not a moot data folder")
	harness.Run(t, nil, "restore", file, "--data", n.Dir).Fails("in use by another node")
	n.Stop()
	harness.Run(t, nil, "restore", file, "--data", n.Dir).Fails("is not empty")
	n.Start()
	has(t, s.Client(), "k", "1")
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

// crashing copies a folder as a crash would leave it, in place of its first read.
type crashing struct{ from, to string }

func (c crashing) Read([]byte) (int, error) {
	if err := os.CopyFS(c.to, os.DirFS(c.from)); err != nil {
		return 0, err
	}
	return 0, io.EOF
}

func TestAnInterruptedRestoreIsNoSwarmAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	old := harness.Start(t, 1)
	put(t, old.Client(), "k", "1")
	file := backUp(t, old, old.Nodes[0])
	whole, s := must(os.ReadFile(file))(t), harness.New(t)
	n, dir := s.NewNode(), t.TempDir()
	if _, err := moot.Restore(t.Context(), io.MultiReader(bytes.NewReader(whole[:len(whole)/2]), crashing{dir, n.Dir}), dir); err == nil {
		t.Fatal("half a backup was restored")
	}
	n.Launch("node").Fails("was interrupted")
	succeeds(t, "restore", file, "--data", n.Dir)
	n.Start()
	has(t, s.ClientAs(old.Token), "k", "1")
}
