package dialogue_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/dialogue"
	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/agents/internal/model"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// script is a model that does as it is told.
type script struct {
	draft     func(context.Context) (*contracts.QueryPlan, error)
	sentences []string
}

func (s *script) Draft(ctx context.Context, _ *client.Client, _ *sheet.Catalog, _ interpreter.Request) (interpreter.Reading, error) {
	plan, err := s.draft(ctx)
	return interpreter.Reading{Plan: plan}, err
}

func (s *script) Word(context.Context, *client.Client, model.Wording) (sentence string, _ error) {
	if len(s.sentences) == 0 {
		return "", model.ErrNone
	}
	sentence, s.sentences = s.sentences[0], s.sentences[1:]
	return sentence, nil
}

func drafts(plan *contracts.QueryPlan, err error, sentences ...string) *script {
	return &script{func(context.Context) (*contracts.QueryPlan, error) { return plan, err }, sentences}
}

func aggregate(op contracts.Operator, column string) *contracts.QueryPlan {
	value := contracts.Expression{Op: op, Args: []contracts.Expression{{Op: contracts.OpColumn, Column: column}}}
	return &contracts.QueryPlan{Table: "orders", Select: []contracts.PlanOutput{{Name: "the figure", Value: value}}}
}

// noFormulas answers the call that an account cannot make in a built-in agent's place.
type noFormulas struct{ contracts.Caller }

func (c noFormulas) Call(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
	if call.Op == contracts.AssetFormulas.Name() {
		return json.RawMessage(`{}`), nil
	}
	return c.Caller.Call(ctx, call)
}

// askOf puts a question to an agent with other helpers, which works for the
// asker on a request type of its own.
func (a asker) askOf(agent *dialogue.Agent, text string, deadline time.Duration) reply {
	a.t.Helper()
	agent.Tables, agent.Logger = catalog.New(catalog.DefaultBytes), slog.New(slog.DiscardHandler)
	defer agent.Tables.Close()
	agent.StartSpan = func(_, _ string, parent contracts.TraceParent) (contracts.TraceParent, func(contracts.Code)) {
		return parent, func(contracts.Code) {}
	}
	if agent.Interpreter == nil {
		agent.Interpreter = dialogue.Interpret
	}
	if agent.Model == nil {
		agent.Model = drafts(nil, model.ErrNone)
	}
	ctx, stop := context.WithCancel(a.t.Context())
	var worker sync.WaitGroup
	defer worker.Wait()
	defer stop()
	as := client.New(noFormulas{a.Caller()}, a.Domain())
	worker.Go(func() { _ = agents.Run(ctx, as, agents.Config{Types: []string{"query"}}, agent.Answer) })
	id := must(a.TaskSubmit(ctx, contracts.SubmitTask{
		RequestType: "query", RequestPayload: must(json.Marshal(contracts.Query{Text: text}))(a.t), Deadline: contracts.When{In: contracts.Duration(deadline)},
	}))(a.t).Task.Request.RequestID
	task := must(a.TaskGet(ctx, contracts.GetTask{RequestID: id, Wait: contracts.Duration(harness.Patience)}))(a.t).Task
	if task.Result == nil {
		a.t.Fatalf("the task is %s: %s", task.State, task.LastFailure)
	}
	return a.read(contracts.OneResult{Result: *task.Result}, nil)
}

func (r reply) blames(units ...string) reply {
	r.t.Helper()
	if !slices.Equal(r.FailedUnitsList, units) {
		r.t.Errorf("the failed units are %q, want %q", r.FailedUnitsList, units)
	}
	return r
}

const total = "total quantity"

func testHelpersThatFail(t *testing.T, owner asker) {
	for _, a1 := range []func(*sheet.Catalog, contracts.Request) contracts.Result{
		func(*sheet.Catalog, contracts.Request) contracts.Result { panic("the cell Tea") },
		func(tables *sheet.Catalog, request contracts.Request) contracts.Result {
			request.Requester.InternalUserID = string(contracts.AgentExplorer) // which is not of the pair
			return dialogue.Interpret(tables, request)
		},
	} {
		r := owner.askOf(&dialogue.Agent{Interpreter: a1}, total, 0).is(contracts.ResultPartial, contracts.ReasonHelperFailed).blames("interpreter")
		if r.Reached != "interpret" || strings.Contains(fmt.Sprint(r.Answer, r.UserNotesList), "Tea") {
			t.Errorf("got %s", r.ResultPayload)
		}
	}

	stuck := make(chan struct{})
	late := &dialogue.Agent{Interpreter: func(*sheet.Catalog, contracts.Request) contracts.Result { <-stuck; return contracts.Result{} }}
	defer late.Wait()
	defer close(stuck)
	if r := owner.askOf(late, total, 2*time.Second).is(contracts.ResultPartial, contracts.ReasonDeadline); r.Reached != "interpret" || len(r.EvidenceList) > 0 {
		t.Errorf("got %s", r.ResultPayload)
	}

	broken := &script{draft: func(context.Context) (*contracts.QueryPlan, error) { panic("a fault") }}
	owner.askOf(&dialogue.Agent{Model: broken}, total, 0).is(contracts.ResultPartial, contracts.ReasonHelperFailed).blames("model").says("21")
}

func testModel(t *testing.T, owner asker) {
	with := func(m *script, text string) reply { return owner.askOf(&dialogue.Agent{Model: m}, text, 0) }
	if r := with(drafts(aggregate(contracts.OpMax, "quantity"), nil), "the zorbled quantity").gives("[[10]]"); r.PlannedBy != contracts.ByModel {
		t.Errorf("got %s", r.ResultPayload)
	}
	with(drafts(aggregate(contracts.OpMax, "weight"), nil), "the zorbled quantity").is(contracts.ResultPartial, contracts.ReasonDeclined)
	with(drafts(nil, fmt.Errorf("%w: it is over the cap", model.ErrUnavailable)), total).gives("[[21]]").says("over the cap").blames()
	slow := &script{draft: func(ctx context.Context) (*contracts.QueryPlan, error) { <-ctx.Done(); return nil, ctx.Err() }}
	owner.askOf(&dialogue.Agent{Model: slow}, total, 3*time.Second).gives("[[21]]").says("too slow")

	if r := with(drafts(aggregate(contracts.OpSum, "quantity"), nil), total).gives("[[21]]"); len(r.EvidenceList) != 1 || len(r.UserNotesList) > 0 {
		t.Errorf("plans that agree give %+v", r.Result)
	}
	for _, rule := range []contracts.ConflictRule{contracts.ByEvidence, contracts.ByTier} {
		r := with(drafts(aggregate(contracts.OpMax, "quantity"), nil), total).gives("[[21]]").says("differently")
		var decision contracts.Evidence
		if json.Unmarshal(r.EvidenceList[1], &decision) != nil || decision.Rule != rule || decision.Winner != contracts.ByInterpreter || decision.Rival == nil {
			t.Errorf("the decision is %s, want one by %s", r.EvidenceList[1], rule)
		}
		must(client.Do(t.Context(), owner.Client, contracts.StructureConfirm, contracts.ConfirmStructure{Table: "orders"}))(t)
	}

	const wrong, right = "The total quantity is 22.", "The quantity comes to 21."
	if r := with(drafts(nil, model.ErrUnusable, wrong, right), total).gives("[[21]]"); r.Answer != right || r.WordedBy != contracts.ByModel {
		t.Errorf("got %s", r.ResultPayload)
	}
	if r := with(drafts(nil, model.ErrUnusable, wrong, wrong, right), total).gives("[[21]]").says("not used"); r.WordedBy != contracts.ByTemplate {
		t.Errorf("got %s", r.ResultPayload)
	}
}
