package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// workOneTask makes a task, works it off and reads it back. A call that was done twice or lost fails it.
func workOneTask(ctx context.Context, c *client.Client, kind string) error {
	made, err := c.TaskSubmit(ctx, contracts.SubmitTask{RequestType: kind})
	if err != nil {
		return err
	}
	id := made.Task.Request.RequestID
	claimed, err := c.TaskClaim(ctx, contracts.ClaimTasks{Types: []string{kind}, Max: 2, Lease: forever})
	if err != nil || len(claimed.Tasks) != 1 || claimed.Tasks[0].Request.RequestID != id {
		return errors.Join(err, fmt.Errorf("the claim of %s gave %+v", id, claimed.Tasks))
	}
	if _, err := c.Call(ctx, contracts.TaskComplete.Name(), fmt.Appendf(nil, `{"fence":%d}`, claimed.Tasks[0].Fence)); err != nil {
		return err
	}
	got, err := c.TaskGet(ctx, contracts.GetTask{RequestID: id})
	if err == nil && got.Task.State != contracts.TaskDone {
		err = fmt.Errorf("after its completion the task is %s", got.Task.State)
	}
	return err
}

func TestARollingRestartUnderLoadFailsNoCallAndLogsNoWarning(t *testing.T) {
	t.Parallel()
	s, flags := foundTogether(t, 3)
	flags = append(flags, "--log-format", "json")
	for _, n := range s.Nodes {
		n.Launch(flags...)
	}
	for _, n := range s.Nodes {
		n.AwaitReady()
	}
	s.Token = s.Nodes[0].OwnerToken()
	s.AwaitVoters(3)

	// Each caller prefers another node, and has no more patience than by default.
	var callers sync.WaitGroup
	var enough atomic.Bool
	rounds := make([]atomic.Int64, len(s.Nodes))
	endLoad := func() { enough.Store(true); callers.Wait() }
	defer endLoad()
	for i := range s.Nodes {
		cfg := client.Config{Token: s.Token}
		for j := range s.Nodes {
			cfg.Addrs = append(cfg.Addrs, s.Nodes[(i+j)%len(s.Nodes)].URL())
		}
		c := must(client.Dial(cfg))(t)
		callers.Go(func() {
			defer c.Close()
			for ; !enough.Load(); rounds[i].Add(1) {
				if err := workOneTask(t.Context(), c, fmt.Sprint("kind", i)); err != nil {
					t.Errorf("caller %d: %v", i, err)
					return
				}
			}
		})
	}
	allGetOn := func() {
		for i := range rounds {
			goal := rounds[i].Load() + 20
			harness.Eventually(t, "more work", func() error {
				if rounds[i].Load() < goal && !t.Failed() {
					return fmt.Errorf("caller %d is stuck", i)
				}
				return nil
			})
		}
	}

	// The leader goes first, so that the lead changes hands at least twice.
	var runs []*harness.Process
	leader, others := s.Leader()
	for _, n := range append([]*harness.Node{leader}, others...) {
		allGetOn()
		n.Stop()
		runs = append(runs, n.Process)
		allGetOn()
		now, _ := s.Leader()
		awaitRecord(t, now.Process, `"msg":"a member is away","member":"`+n.Name+`"`)
		n.Launch(flags...)
		if ready := harness.Run(t, nil, "ready", "--http", n.HTTP, "--wait", "1m"); ready.Wait() != 0 {
			t.Fatal(ready.Output())
		}
		awaitRecord(t, n.Process, `"msg":"the swarm has a leader","leader":"n`)
	}
	allGetOn()
	endLoad()
	s.AwaitEqualStates()

	for _, n := range s.Nodes {
		runs = append(runs, n.Process)
	}
	for _, run := range runs {
		output := run.Output()
		if strings.Count(output, "\n") > 30 {
			t.Errorf("the log grows with the load:\n%.3000s", output)
		}
		for line := range strings.Lines(output) {
			var record struct{ Level string }
			if err := json.Unmarshal([]byte(line), &record); err != nil || record.Level != "INFO" {
				t.Errorf("a healthy node printed %s", line)
			}
		}
	}
}

func awaitRecord(t *testing.T, p *harness.Process, text string) {
	t.Helper()
	harness.Eventually(t, "a record in the log", func() error {
		if !strings.Contains(p.Output(), text) {
			return fmt.Errorf("there is no %s", text)
		}
		return nil
	})
}
