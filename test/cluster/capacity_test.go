//go:build unix

package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func gpus(n int) *contracts.Needs { return &contracts.Needs{Resources: map[string]int{"gpu": n}} }

// gpuSwarm has two members with four GPUs each beside one that has none.
type gpuSwarm struct {
	*harness.Swarm
	leader     *harness.Node
	ash, birch *harness.Node
}

func TestHeavyWorkIsNegotiated(t *testing.T) {
	t.Parallel()
	s := gpuSwarm{Swarm: harness.Start(t, 1)}
	s.ash, s.birch = s.Join("--capacity", "gpu=4"), s.Join("--capacity", "gpu=4")
	s.AwaitVoters(3)
	s.leader, _ = s.Leader()
	t.Run("the least booked member that asks goes first", s.leastBookedFirst)
	t.Run("a Go worker bids on what opened before it", s.goWorkerBids)
	t.Run("the next bidder takes over from a killed winner", s.winnerIsKilled)
}

func (s gpuSwarm) leastBookedFirst(t *testing.T) {
	c, ctx := s.Client(s.leader), t.Context()
	got := make(chan contracts.Task, 8)
	var waits []func() (contracts.Claimed, error)
	for _, n := range []*harness.Node{s.ash, s.ash, s.ash, s.ash, s.birch, s.birch} {
		waits = append(waits, later(t, func() (contracts.Claimed, error) {
			claimed, err := c.TaskClaim(ctx, contracts.ClaimTasks{Types: []string{"spread"}, Member: n.Name, Wait: forever, Lease: forever})
			for _, task := range claimed.Tasks {
				got <- task
			}
			return claimed, err
		}))
		s.leader.AwaitMetric("moot_parked_calls", float64(len(waits)))
	}
	var held []contracts.Task
	// In the end birch is less booked and has no worker asking, which holds up nobody.
	for i, want := range []*harness.Node{s.ash, s.birch, s.ash, s.birch, s.ash, s.ash} {
		must(c.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "spread", Needs: gpus(1)}))(t)
		held = append(held, must(later(t, func() (contracts.Task, error) { return <-got, nil })())(t))
		if held[i].Member != want.Name {
			t.Fatalf("task %d went to %s, not %s", i, held[i].Member, want.Name)
		}
		s.leader.AwaitMetric("moot_parked_calls", float64(5-i))
	}
	if booked := member(must(c.SwarmStatus(ctx, contracts.GetStatus{}))(t), s.ash.Name).Booked; booked["gpu"] != 4 {
		t.Errorf("it has %v booked", booked)
	}
	for i, wait := range waits {
		must(wait())(t)
		must(c.TaskComplete(ctx, contracts.CompleteTask{Fence: held[i].Fence}))(t)
	}
}

func (s gpuSwarm) goWorkerBids(t *testing.T) {
	c := s.Client()
	for _, id := range []string{"declined", "wanted"} {
		must(c.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: "go", RequestID: id, Needs: gpus(2), Bidding: contracts.Duration(time.Millisecond)}))(t)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopped := later(t, func() (struct{}, error) {
		return struct{}{}, agents.Run(ctx, c, agents.Config{
			Types: []string{"go"}, Member: s.birch.Name,
			Bid: func(_ context.Context, task contracts.Task) (contracts.Cost, error) {
				return map[string]contracts.Cost{"wanted": "0.1"}[task.Request.RequestID], nil
			},
		}, func(_ context.Context, job *agents.Job) (agents.Result, error) {
			return agents.Result{Payload: job.Units["gpu"]}, nil
		})
	})
	task := must(c.TaskGet(ctx, contracts.GetTask{RequestID: "wanted", Wait: contracts.Duration(harness.Patience)}))(t).Task
	if task.Result == nil || string(task.Result.ResultPayload) != "[0,1]" || string(task.Auction.Award.Cost) != "0.1" {
		t.Errorf("the task is %+v", task)
	}
	if task := must(c.TaskGet(ctx, contracts.GetTask{RequestID: "declined"}))(t).Task; task.State != contracts.TaskBidding || task.Auction.Bids > 0 {
		t.Errorf("the task is %+v", task)
	}
	stop()
	must(stopped())(t)
}

func (s gpuSwarm) winnerIsKilled(t *testing.T) {
	c, ctx := s.Client(s.leader), t.Context()
	s.leader.AwaitMetric("moot_parked_calls", 0)
	// One account, and each worker finds its member by itself.
	token := must(c.AgentCreate(ctx, contracts.CreateAgent{Name: "trainer"}))(t).Token
	work := func(n *harness.Node, cost, program string) *harness.Process {
		return harness.Run(t, []string{"MOOT_TOKEN=" + token, "MOOT_ADDR=" + n.URL()}, "work", "train", "--lease", "3s", "--bid", "echo "+cost, "--", "sh", "-c", program)
	}
	cheap := work(s.birch, "1.5", "sleep 600")
	work(s.ash, "2", `echo "$MOOT_AMOUNT_GPU: $MOOT_RESOURCE_GPU"`)
	s.leader.AwaitMetric("moot_parked_calls", 4)

	must(c.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "train", RequestID: "job", Needs: gpus(3), Bidding: contracts.Duration(3 * time.Second)}))(t)
	harness.Eventually(t, "the cheaper worker has it", func() error {
		if task := must(c.TaskGet(ctx, contracts.GetTask{RequestID: "job"}))(t).Task; task.Member != s.birch.Name {
			return fmt.Errorf("the task is %+v", task)
		}
		return nil
	})
	cheap.Kill()
	task := must(c.TaskGet(ctx, contracts.GetTask{RequestID: "job", Wait: contracts.Duration(harness.Patience)}))(t).Task
	if task.Result == nil || string(task.Result.ResultPayload) != `"3: 0,1,2"` || task.Member != s.ash.Name {
		t.Fatalf("the task is %+v", task)
	}
	var awards []string
	for _, entry := range must(c.LedgerList(ctx, contracts.ListLedger{Kinds: []string{"award"}, Subject: "job"}))(t).Items {
		var detail struct {
			Winner   contracts.Award `json:"winner"`
			Previous string          `json:"previous_winner"`
		}
		must(0, json.Unmarshal(entry.Detail, &detail))(t)
		awards = append(awards, detail.Winner.Member, detail.Previous)
	}
	if !slices.Equal(awards, []string{s.birch.Name, "", s.ash.Name, "lease_expired"}) {
		t.Errorf("the awards are %q", awards)
	}
	for _, m := range must(c.SwarmStatus(ctx, contracts.GetStatus{}))(t).Members {
		if len(m.Booked) > 0 {
			t.Errorf("%s still has %v booked", m.Name, m.Booked)
		}
	}
}

func TestTheExampleSharesGPUs(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithTimeout(t.Context(), 2*harness.Patience)
	defer stop()
	cmd := exec.CommandContext(ctx, "sh", "../../examples/gpus/run.sh")
	cmd.Env = []string{"PATH=" + filepath.Dir(harness.Binary) + ":" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir()}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	out, err := cmd.CombinedOutput()
	want := regexp.MustCompile(`finetune: "ran on ash \(a100\), GPU 0,1"
transcribe: "ran on birch \(l4\), GPU 0"
thumbnails: "ran on cedar \(t4\), GPU 0"
.*
(sweep-\d: "ran on .*\n){7}.*
render: "ran on birch \(l4\), GPU 0,1"
.*
.*no member meets its needs`)
	if err != nil || !want.Match(out) {
		t.Fatalf("%v:\n%s", err, out)
	}
}
