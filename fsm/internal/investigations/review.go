package investigations

import (
	"cmp"

	"github.com/go-json-experiment/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/runs"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

type reviewer tasks.Submitter

type receipt struct {
	id   uint64
	task string
}

func (r *receipt) Fields(c *store.Codec) {
	store.Uint(c, 1, &r.id)
	store.String(c, 2, &r.task)
}

// offer is all that a review reads of a report, so that a later release's fields change nothing here.
type offer struct {
	Term       string `json:"term"`
	Table      string `json:"table"`
	Candidates []struct {
		Name  string `json:"name"`
		Table string `json:"table"`
		Means string `json:"means"`
	} `json:"candidates"`
}

// definition is the payload of the request to A7.
type definition struct {
	Name    string         `json:"name"`
	Means   string         `json:"means"`
	Table   string         `json:"table,omitzero"`
	Tier    contracts.Tier `json:"tier"`
	Replace bool           `json:"replace,omitzero"`
	Reason  string         `json:"reason,omitzero"`
}

func (r reviewer) review(tx *store.Tx, c *ops.Call, in *contracts.ReviewInvestigation) (*receipt, error) {
	if c.Caller.Builtin {
		return nil, contracts.ErrDenied.Errorf("a review is a person's, and %q is a built-in agent", c.Caller.Account)
	}
	run, err := runs.Get[offer](tx, c, agent, &contracts.GetRun{ID: in.ID, Target: in.Target})
	if err != nil {
		return nil, err
	}
	decision := contracts.InvestigationDecision{By: c.Caller.Account, At: ops.Time(tx.Now), Dismissed: in.Dismiss, Reason: in.Reason}
	if !in.Dismiss {
		d, err := run.Report.define(in)
		if err != nil {
			return nil, err
		}
		payload, err := json.Marshal(d)
		if err != nil {
			return nil, err
		}
		decision.Name, decision.Means = d.Name, d.Means
		if decision.RequestID, err = tasks.Submitter(r).Request(tx, c, contracts.RequestApplyNodeBatch, payload); err != nil {
			return nil, err
		}
	}
	note, err := json.Marshal(decision)
	if err != nil {
		return nil, err
	}
	return &receipt{run.ID, decision.RequestID}, runs.Note(tx, agent, run.ID, "review", note)
}

func (o offer) define(in *contracts.ReviewInvestigation) (definition, error) {
	d := definition{cmp.Or(in.Name, o.Term), in.Means, cmp.Or(in.Table, o.Table), cmp.Or(in.Tier, contracts.TierConfirmed), in.Replace, in.Reason}
	if in.Candidate > len(o.Candidates) {
		return d, contracts.ErrInvalid.Errorf("candidate is %d, and the investigation has %d: give one that investigation.get shows, or means", in.Candidate, len(o.Candidates))
	} else if in.Candidate > 0 {
		taken := o.Candidates[in.Candidate-1]
		d.Name, d.Means, d.Table = cmp.Or(in.Name, taken.Name), taken.Means, taken.Table
	}
	if d.Name == "" {
		return d, contracts.ErrInvalid.Errorf("the investigation is not about a term: give the word that gets this meaning as name")
	}
	return d, nil
}

func showReviewed(tx *store.Tx, c *ops.Call, _ *contracts.ReviewInvestigation, done *receipt) (*contracts.ReviewedInvestigation, error) {
	got, err := get(tx, c, &contracts.GetRun{ID: done.id})
	if err != nil {
		return nil, err
	}
	return &contracts.ReviewedInvestigation{Investigation: got.Investigation, Result: tasks.ResultOf(tx, c, done.task)}, nil
}
