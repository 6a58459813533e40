// Package demo shows a swarm that survives its leader: three node processes,
// agents that checksum a folder's files, and a SIGKILL half way. It only reads
// that folder, and every number that it reports is counted. Then it fills the
// swarm for a look at the console.
//
// The package makes no compatibility promise.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/procs"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/showcase"
)

const (
	requestType = "checksum"
	stepLimit   = 90 * time.Second
)

// Tell prints one line of the story.
type Tell func(format string, args ...any)

// Demo is one showing: [Demo.Play], then [Demo.Furnish], then perhaps [Demo.Stay].
type Demo struct {
	swarm
	tell   Tell
	crew   *crew
	killed string
	shop   *showcase.Shop
}

// New makes the demo's temporary folder.
func New(watch *procs.Watch, tell Tell) (*Demo, error) {
	scratch, err := os.MkdirTemp("", "moot-demo-")
	if err != nil {
		return nil, err
	}
	return &Demo{swarm: swarm{watch: watch, scratch: scratch}, tell: tell}, nil
}

// Close ends the nodes, and leaves nothing behind.
func (d *Demo) Close() {
	d.stop()
	os.RemoveAll(d.scratch)
}

// Play tells the story of the killed leader, on the files under folder.
func (d *Demo) Play(ctx context.Context, folder string) (Counts, error) {
	if err := d.form(ctx); err != nil {
		return Counts{}, err
	}
	ids, err := d.submit(ctx, folder)
	if err != nil {
		return Counts{}, err
	}
	// A stall is what a lost task looks like, so the count is still made.
	stall := d.work(ctx, len(ids))
	if ctx.Err() != nil {
		return Counts{}, ctx.Err()
	}
	counts, err := d.check(ctx, ids)
	return counts, errors.Join(stall, err)
}

func (d *Demo) form(ctx context.Context) error {
	d.tell("Starting three nodes, each a process of its own, in %s", d.scratch)
	err := d.start(ctx, []string{"ash", "birch", "cedar"}, func(m *member) {
		d.tell("  %-5s  %s  (process %d)", m.name, m.url, m.group.PID())
	})
	if err != nil {
		return err
	}
	status, err := d.awaitStatus(ctx, "the growth to three voters", func(s contracts.Status) bool { return s.FailuresTolerated > 0 })
	if err == nil {
		d.tell("All three vote, and %s leads. The swarm can lose any one of them.", status.Leader)
	}
	return err
}

func (d *Demo) submit(ctx context.Context, folder string) (ids []string, err error) {
	paths := findFiles(folder, d.scratch)
	samples, err := writeSamples(d.scratch, fewestFiles-len(paths))
	if err != nil {
		return nil, err
	}
	for _, path := range append(paths, samples...) {
		payload, err := json.Marshal(file{Path: path})
		if err != nil {
			return nil, err
		}
		submitted, err := d.owner.TaskSubmit(ctx, contracts.SubmitTask{RequestType: requestType, RequestPayload: payload})
		if err != nil {
			return nil, err
		}
		ids = append(ids, submitted.Task.Request.RequestID)
	}
	d.tell("")
	d.tell("Submitted %d tasks: each asks for the checksum and the line count of one file.", len(ids))
	switch {
	case len(samples) > 0:
		d.tell("  The files are %d from %s, and %d samples to make up the number.", len(paths), folder, len(samples))
	case len(paths) == mostFiles:
		d.tell("  The files are the first %d in %s.", len(paths), folder)
	default:
		d.tell("  The files are those in %s.", folder)
	}
	return ids, nil
}

func (d *Demo) work(ctx context.Context, tasks int) error {
	d.crew = newCrew(tasks)
	ctx, stop := context.WithCancelCause(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop(nil)
	for i, m := range d.members {
		agent, err := d.owner.AgentCreate(ctx, contracts.CreateAgent{Name: "agent-" + m.name})
		if err != nil {
			return err
		}
		c, err := d.dial(agent.Token, i)
		if err != nil {
			return err
		}
		workers.Go(func() {
			watched := client.New(witness{c.Caller(), d.crew}, "")
			stop(agents.Run(ctx, watched, agents.Config{Types: []string{requestType}, Concurrency: 2}, d.crew.handle))
		})
	}
	d.tell("Three agents start work, each through another node.")

	err := d.killLeader(ctx, tasks)
	if err == nil {
		err = d.await(ctx, "the rest of the work", func() bool { return d.crew.finished() >= tasks })
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (d *Demo) killLeader(ctx context.Context, tasks int) error {
	select {
	case <-d.crew.halfway:
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(stepLimit):
		return fmt.Errorf("half of the work took more than %v", stepLimit)
	}
	before, err := d.awaitStatus(ctx, "the search for the leader", func(contracts.Status) bool { return true })
	if err != nil {
		return err
	}
	leader := d.find(before.Leader)
	d.tell("")
	d.tell("With %d of %d done and more in the agents' hands, the leader gets SIGKILL: %s, process %d.",
		d.crew.finished(), tasks, before.Leader, d.members[leader].group.PID())
	killed := time.Now()
	d.kill(leader)
	d.killed = before.Leader
	close(d.crew.killed)
	after, err := d.awaitStatus(ctx, "the election", func(s contracts.Status) bool { return s.Term > before.Term })
	if err == nil {
		d.tell("After %.1f s %s leads, in term %d. The agents carry on; nobody restarted anything.", time.Since(killed).Seconds(), after.Leader, after.Term)
	}
	return err
}

func (d *Demo) check(ctx context.Context, ids []string) (Counts, error) {
	var listed []contracts.Task
	byAgent, lines := map[string]int{}, 0
	for task, err := range client.All(ctx, d.owner, contracts.TaskList, contracts.ListTasks{}) {
		if err != nil {
			return Counts{}, err
		}
		listed = append(listed, task)
		var result digest
		if task.Result != nil && json.Unmarshal(task.Result.ResultPayload, &result) == nil {
			byAgent[task.Holder]++
			lines += result.Lines
		}
	}
	d.tell("")
	d.tell("Read back every task from the %d nodes that are left, and compared it with what the agents did:", len(d.members))
	d.tell("  agent-ash did %d files, agent-birch %d and agent-cedar %d, with %d lines in all.",
		byAgent["agent-ash"], byAgent["agent-birch"], byAgent["agent-cedar"], lines)
	return d.crew.count(ids, listed), nil
}
