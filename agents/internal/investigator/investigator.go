// Package investigator is A5: it looks into what people keep asking for in vain, or
// keep rejecting, and reports causes and candidates.
//
// It always stops at a person's review. It asserts nothing, asks no question and
// publishes no event, so no answer changes by its work and nothing follows from it.
package investigator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/runs"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Slots is how many tasks one node works on at once. Most of that time it waits for A6 and A7.
const Slots = 8

// patience is how long A6 and A7 have. It outlasts the lease of a node that dies with their task.
const patience = 30 * time.Second

// Agent serves all domains.
type Agent struct{ Catalog *catalog.Catalog }

// work is one attempt at a task.
type work struct {
	job    *agents.Job
	client *client.Client
	tables *catalog.Catalog
	view   *catalog.View // see open
}

// Handle is the handler of all the agent's tasks.
func (a Agent) Handle(ctx context.Context, job *agents.Job) (agents.Result, error) {
	w := &work{job: job, client: job.Client(), tables: a.Catalog}
	switch kind := job.Request.RequestType; kind {
	case contracts.RequestStartInvestigation:
		return w.onRequest(ctx)
	case contracts.EventDemandAccumulated.Name():
		return onEvent(ctx, job, w.onDemand)
	case contracts.EventRepeatedRejection.Name():
		return onEvent(ctx, job, w.onRejection)
	case contracts.EventDomainRegistered.Name():
		return w.onNewDomain(ctx)
	case contracts.EventDataUpdated.Name():
		return w.onNewData(ctx)
	default:
		return agents.Result{}, agents.Permanent(fmt.Errorf("%s does not serve %s", contracts.AgentInvestigator, kind))
	}
}

func onEvent[T any](ctx context.Context, job *agents.Job, handle func(context.Context, T) (agents.Result, error)) (agents.Result, error) {
	var event struct {
		Payload T `json:"payload"`
	}
	if err := job.Decode(&event); err != nil {
		return agents.Result{}, err
	}
	return handle(ctx, event.Payload)
}

func (w *work) onRequest(ctx context.Context) (agents.Result, error) {
	s, err := w.requested(ctx)
	if errors.Is(err, contracts.ErrInvalid) || errors.Is(err, contracts.ErrNotFound) {
		return agents.Result{Status: contracts.ResultFailed, Reason: contracts.AsError(err).Detail}, nil
	} else if err != nil {
		return agents.Result{}, err
	}
	return w.once(ctx, s)
}

func (w *work) onDemand(ctx context.Context, d contracts.Demand) (agents.Result, error) {
	return w.once(ctx, subject{kind: contracts.InvestigateTerm, term: d.Term, questions: d.Questions, asked: d.Count})
}

func (w *work) onRejection(ctx context.Context, r contracts.RepeatedRejection) (agents.Result, error) {
	if r.Cause == contracts.CauseTable {
		return w.once(ctx, subject{kind: contracts.InvestigateTable, table: r.Key, questions: r.Questions, rejected: r.Count})
	}
	return w.once(ctx, subject{kind: contracts.InvestigateQuestion, table: r.Table, questions: append([]string{r.Key}, r.Questions...), rejected: r.Count})
}

// once investigates, unless an investigation of the target waits for review, or was
// under way when the task came. Then the task goes on that one's record.
func (w *work) once(ctx context.Context, s subject) (agents.Result, error) {
	last, err := w.client.InvestigationGet(ctx, contracts.GetRun{Target: s.target()})
	if err != nil && !errors.Is(err, contracts.ErrNotFound) {
		return agents.Result{}, err
	}
	waits := last.Investigation.Report.Status == contracts.InvestigationWaiting
	kept, err := runs.OnceWhile(ctx, w.job, s.target(), "", waits && !s.again, func(*runs.Kept[contracts.Investigation]) (runs.Record[contracts.Investigation], error) {
		report, err := w.investigate(ctx, s)
		return record(report), err
	})
	if err != nil {
		return agents.Result{}, err
	}
	now, err := w.client.InvestigationGet(ctx, contracts.GetRun{ID: kept.ID})
	return outcome(now.Investigation, !kept.RanBy(w.job)), err
}

func record(report contracts.Investigation) runs.Record[contracts.Investigation] {
	brief := report
	brief.Questions, brief.Tables, brief.Causes, brief.Candidates, brief.Passages, brief.Helpers = nil, nil, nil, nil, nil, nil
	return runs.Record[contracts.Investigation]{Report: report, Brief: brief}
}

func outcome(run contracts.Run[contracts.Investigation], duplicate bool) agents.Result {
	result := agents.Result{Payload: contracts.InvestigationOutcome{Investigation: run, Duplicate: duplicate}}
	if duplicate {
		result.Notes = append(result.Notes, fmt.Sprintf("Investigation %d is about the same, so no other was run. With again, one is.", run.ID))
	}
	if run.Report.Status == contracts.InvestigationWaiting {
		result.Notes = append(result.Notes, fmt.Sprintf(`Nothing has changed yet: a learner or an admin decides with "moot investigation review %d".`, run.ID))
	}
	for _, h := range run.Report.Helpers {
		if h.Failure != "" {
			result.Status, result.Reason = contracts.ResultPartial, fmt.Sprintf("the request to %s gave nothing: %s", h.Unit, h.Failure)
			result.FailedUnits = choose.Distinct(append(result.FailedUnits, h.Unit))
		}
	}
	return result
}
