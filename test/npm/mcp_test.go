//go:build npm && unix

package npm

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// server is Server in src/connect.ts.
type server struct {
	URL     string            `json:"url,omitzero"`
	Token   string            `json:"token,omitzero"`
	Command string            `json:"command,omitzero"`
	Args    []string          `json:"args,omitzero"`
	Env     map[string]string `json:"env,omitzero"`
}

// domain is one test's own part of a swarm.
type domain struct {
	t      *testing.T
	swarm  *harness.Swarm
	owner  *client.Client
	stdio  bool
	agents int
}

func newDomain(t *testing.T, s *harness.Swarm, name string, stdio bool) *domain {
	owner := s.Client().In(name)
	harness.Must(owner.DomainCreate(t.Context(), contracts.CreateDomain{Name: name, Admin: "owner"}))(t)
	return &domain{t: t, swarm: s, owner: owner, stdio: stdio}
}

// agent gives a new agent's name, and the environment in which a script connects as it, at the next node.
func (d *domain) agent() (name string, env []string) {
	d.agents++
	name, node := fmt.Sprint(d.owner.Domain(), "-", d.agents), d.swarm.Nodes[d.agents%len(d.swarm.Nodes)]
	at := server{
		Command: harness.Binary, Args: []string{"mcp", "--as", name},
		Env: map[string]string{"MOOT_ADDR": node.URL(), "MOOT_TOKEN": d.swarm.Token, "MOOT_DOMAIN": d.owner.Domain()},
	}
	if !d.stdio {
		token := harness.Must(d.owner.AgentCreate(d.t.Context(), contracts.CreateAgent{Name: name}))(d.t).Token
		at = server{URL: node.URL() + "/v1/" + d.owner.Domain() + "/mcp", Token: token}
	}
	return name, []string{"SERVER=" + string(harness.Must(json.Marshal(at))(d.t))}
}

func TestTheOfficialClient(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	for transport, stdio := range map[string]bool{"http": false, "stdio": true} {
		t.Run("every tool over "+transport, func(t *testing.T) { tour(t, newDomain(t, s, "tour-"+transport, stdio)) })
	}
	kill := func(victim *script, _ int) { _ = victim.cmd.Process.Kill() }
	t.Run("a killed client's lease runs out over http", func(t *testing.T) {
		backlog(t, newDomain(t, s, "killed", false), "2s", 2, kill)
	})
	t.Run("a killed client's task is released over stdio", func(t *testing.T) {
		backlog(t, newDomain(t, s, "released", true), "15s", 1, kill)
	})
	t.Run("a killed client's lease runs out over stdio if its server dies too", func(t *testing.T) {
		backlog(t, newDomain(t, s, "both", true), "2s", 2, func(victim *script, server int) {
			if server <= 0 || syscall.Kill(server, syscall.SIGKILL) != nil {
				t.Fatalf("the client's server %d cannot be killed", server)
			}
			kill(victim, server)
		})
	})
}

func tour(t *testing.T, d *domain) {
	harness.Must(d.owner.GateSet(t.Context(), contracts.SetGate{}))(t)
	harness.Must(d.owner.TableUpload(t.Context(), contracts.UploadTable{Name: "sales"}, strings.NewReader("city,net amount,gross amount\nOslo,1,2\nRome,2,3\n")))(t)
	name, env := d.agent()
	run := start(t, "tour", env, name)
	asked := run.next()
	harness.Must(d.owner.ApprovalDecide(t.Context(), contracts.DecideApproval{ID: asked.Approval, PlanHash: asked.PlanHash, Approve: new(true)}))(t)
	run.finish()
	graph := harness.Must(d.owner.WholeGraph(t.Context(), contracts.GetGraph{Root: name, Kinds: []string{"mcp_tool"}}))(t)
	if len(graph.Relations) != 12 {
		t.Errorf("the graph has %+v", graph.Relations)
	}
}

// backlog has five clients each take a task, kills one, and lets the others do
// all the tasks. The victim's is to be done at the given attempt.
func backlog(t *testing.T, d *domain, victimsLease string, attempt int, kill func(victim *script, server int)) {
	const tasks = 100
	for i := range tasks {
		harness.Must(d.owner.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: "square", RequestID: fmt.Sprint(i), RequestPayload: fmt.Append(nil, i)}))(t)
	}
	workers, doneBy := map[string]*script{}, map[string]string{}
	note := func(name string, n news) {
		if other, twice := doneBy[n.Claimed]; twice {
			t.Errorf("%s and %s both had task %s", other, name, n.Claimed)
		}
		doneBy[n.Claimed] = name
	}
	for range 4 {
		name, env := d.agent()
		workers[name] = start(t, "worker", env)
	}
	for name, worker := range workers {
		note(name, worker.next())
	}
	_, env := d.agent()
	victim := start(t, "worker", env, victimsLease)
	held := victim.next()
	if other, twice := doneBy[held.Claimed]; twice {
		t.Fatalf("%s has the victim's task too", other)
	}
	for _, worker := range workers {
		harness.Must(io.WriteString(worker.in, "go\n"))(t)
	}
	kill(victim, held.Server)

	finished := make([]contracts.Task, tasks)
	for i := range finished {
		finished[i] = harness.Must(d.owner.TaskGet(t.Context(), contracts.GetTask{RequestID: fmt.Sprint(i), Wait: contracts.Duration(harness.Patience)}))(t).Task
		if finished[i].State != contracts.TaskDone {
			t.Fatalf("task %d is %s", i, finished[i].State)
		}
	}
	for name, worker := range workers {
		for _, n := range worker.finish() {
			note(name, n)
		}
	}
	for i, task := range finished {
		id, want := fmt.Sprint(i), 1
		if id == held.Claimed {
			want = attempt
		}
		if task.Holder != doneBy[id] || task.Attempt != want || string(task.Result.ResultPayload) != fmt.Sprint(i*i) {
			t.Errorf("task %d got %s from %s at attempt %d, want it from %s at %d", i, task.Result.ResultPayload, task.Holder, task.Attempt, doneBy[id], want)
		}
	}
}
