package investigator

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/runs"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// surveyOwed is in the agent's private state from a domain's start until its first table.
const surveyOwed = "survey-owed"

var survey = subject{kind: contracts.InvestigateDomain}

func (w *work) onNewDomain(ctx context.Context) (agents.Result, error) {
	tables, err := catalog.ListTables(ctx, w.client)
	if err != nil {
		return agents.Result{}, err
	}
	if len(tables) > 0 {
		return w.once(ctx, survey)
	}
	_, err = w.client.StatePut(ctx, contracts.PutState{Key: surveyOwed, Value: json.RawMessage("true")})
	return agents.Result{}, err
}

func (w *work) onNewData(ctx context.Context) (result agents.Result, _ error) {
	if w.job.Authorization.Learn {
		if err := errors.Join(w.retryDemand(ctx), w.retryInvestigations(ctx)); err != nil {
			return result, err
		}
	}
	if _, err := w.client.StateGet(ctx, contracts.GetState{Key: surveyOwed}); errors.Is(err, contracts.ErrNotFound) {
		return result, nil
	} else if err != nil {
		return result, err
	}
	result, err := w.once(ctx, survey)
	if err == nil {
		_, err = w.client.StateDelete(ctx, contracts.DeleteState{Key: surveyOwed})
	}
	return result, err
}

// retryDemand ends the demand for the terms that the data now explains.
func (w *work) retryDemand(ctx context.Context) error {
	for d, err := range client.All(ctx, w.client, contracts.DemandList, contracts.ListDemand{Status: contracts.DemandOpen, Limit: contracts.MaxPageItems}) {
		if err != nil {
			return err
		}
		known, err := w.knows(ctx, d.Term, "", d.Questions)
		if known {
			_, err = w.client.DemandClose(ctx, contracts.CloseDemand{Term: d.Term, Status: contracts.DemandMet, Reason: "new data explains it"})
		}
		if err != nil && !errors.Is(err, contracts.ErrNotFound) {
			return err
		}
	}
	return nil
}

// retryInvestigations resolves those that wait for the meaning of such a term.
func (w *work) retryInvestigations(ctx context.Context) error {
	for brief, err := range client.All(ctx, w.client, contracts.InvestigationList, contracts.ListRuns{Limit: contracts.MaxPageItems}) {
		if err != nil {
			return err
		}
		if brief.Report.Status != contracts.InvestigationWaiting || !brief.Report.Unknown {
			continue
		}
		kept, err := runs.Read[contracts.Investigation](ctx, w.job, contracts.GetRun{ID: brief.ID})
		if err != nil {
			return err
		}
		report := kept.Report
		known, err := w.knows(ctx, report.Term, report.Table, report.Questions)
		if known {
			report.Status = contracts.InvestigationResolved
			_, err = runs.Amend(ctx, w.job, kept.Run, record(report))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
