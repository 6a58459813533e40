package contracts

import (
	"cmp"
	"strings"
)

// The operations on A5's investigations. The result_payload of start_investigation
// is an [InvestigationOutcome].
var (
	InvestigationStart = declareErrand[StartInvestigation]("investigation.start", RequestStartInvestigation, MayInvestigate,
		"Look into a term, a question, a table or the whole domain, and wait for the report.")
	InvestigationGet = grant(declare[GetRun, OneInvestigation]("investigation.get", read, MayReadWork,
		"Show an investigation with its causes, its candidates and its triggers."), AgentInvestigator)
	InvestigationList = declare[ListRuns, Page[Run[Investigation]]]("investigation.list", read, MayReadWork,
		"List the investigations, newest first.")
	InvestigationReview = declare[ReviewInvestigation, ReviewedInvestigation]("investigation.review", write|lingers, MayJudgeConcepts,
		"Accept a candidate of an investigation, give the meaning in words, or dismiss it.")
)

// StartInvestigation is the input of investigation.start. With no field it asks for a survey of all tables.
type StartInvestigation struct {
	Target   string    `json:"target,omitzero" help:"A term, a question or a table's name, or the target of an earlier investigation."`
	Term     string    `json:"term,omitzero" help:"In place of target: words whose meaning is sought."`
	Question string    `json:"question,omitzero" help:"A question that was declined or answered wrongly. With term, one that uses it."`
	Table    string    `json:"table,omitzero" help:"The table to look in. By itself, the table to look into."`
	Again    bool      `json:"again,omitzero" help:"Run anew, although an investigation of this target waits for review."`
	Wait     *Duration `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m). After that, investigation.get gives it."`
}

func (in *StartInvestigation) prepare() error {
	in.Target, in.Term, in.Question = strings.TrimSpace(in.Target), strings.TrimSpace(in.Term), strings.TrimSpace(in.Question)
	switch size := max(len(in.Target), len(in.Question)); {
	case in.Target != "" && in.Term+in.Question != "":
		return ErrInvalid.Errorf("target stands for term or question, and both are given: keep one")
	case size > MaxQuestionBytes:
		return ErrInvalid.Errorf("the question has %d bytes: give at most %d", size, MaxQuestionBytes)
	}
	return cmp.Or(optionalName("term", in.Term), optionalName("table", in.Table), checkErrandWait(&in.Wait))
}

func (in *StartInvestigation) waitField() *Duration { return in.Wait }

// ReviewInvestigation is the input of investigation.review. A meaning goes to A7 as
// the caller's own apply_node_batch.
type ReviewInvestigation struct {
	ID        uint64    `json:"id,omitzero" help:"The investigation's number."`
	Target    string    `json:"target,omitzero" help:"In place of id: the newest investigation of this."`
	Candidate int       `json:"candidate,omitzero" nonzero:"1 or more" help:"Accept this candidate, counted from 1."`
	Means     string    `json:"means,omitzero" help:"In place of candidate: what the term means, such as: price times quantity."`
	Dismiss   bool      `json:"dismiss,omitzero" help:"In place of both: end it, and change nothing."`
	Name      string    `json:"name,omitzero" help:"The word that gets the meaning (the investigation's term)."`
	Table     string    `json:"table,omitzero" help:"With means: the table, if the words fit several."`
	Tier      Tier      `json:"tier,omitzero" help:"The meaning's tier: candidate, confirmed (the default) or approved."`
	Replace   bool      `json:"replace,omitzero" help:"Take the place of a meaning that others gave or confirmed, and do not become its rival."`
	Reason    string    `json:"reason,omitzero" help:"Why. It goes in the concept's history."`
	Wait      *Duration `json:"wait,omitzero" help:"How long to wait for the meaning agent, at most 5m (5m)."`
}

func (in *ReviewInvestigation) prepare() error {
	in.Means = strings.TrimSpace(in.Means)
	switch accepts, defines := in.Candidate != 0, in.Means != ""; {
	case (in.ID == 0) == (in.Target == ""):
		return ErrInvalid.Errorf("give either the id or the target of an investigation, as investigation.list shows them")
	case accepts && defines, (accepts || defines) == in.Dismiss:
		return ErrInvalid.Errorf(`give one of candidate, means and dismiss, as in {"id": 1, "means": "price times quantity"}`)
	case in.Candidate < 0:
		return ErrInvalid.Errorf("candidate is %d: count them from 1", in.Candidate)
	case in.Dismiss && (in.Name != "" || in.Table != "" || in.Tier != "" || in.Replace):
		return ErrInvalid.Errorf("name, table, tier and replace are for a meaning, and dismiss gives none: leave them out")
	case accepts && in.Table != "":
		return ErrInvalid.Errorf("a candidate has its own table: leave table out, or give means")
	case len(in.Means) > MaxQuestionBytes:
		return ErrInvalid.Errorf("means has %d bytes: say it in at most %d", len(in.Means), MaxQuestionBytes)
	}
	return cmp.Or(optionalName("target", in.Target), optionalName("name", in.Name), optionalName("table", in.Table), checkText("reason", in.Reason),
		checkChoice("tier", cmp.Or(in.Tier, TierConfirmed), TierCandidate, TierConfirmed, TierApproved), checkErrandWait(&in.Wait))
}

func (in *ReviewInvestigation) waitField() *Duration { return in.Wait }

// ReviewedInvestigation is the output of investigation.review.
type ReviewedInvestigation struct {
	Investigation Run[Investigation] `json:"investigation" help:"The investigation as it stands now."`
	Result        *Result            `json:"result,omitzero" help:"The meaning agent's result, as that of concept.define. If it is failed, the investigation still waits."`
}

// OneInvestigation is the output of investigation.get.
type OneInvestigation struct {
	Investigation Run[Investigation] `json:"investigation" help:"The investigation."`
}

// InvestigationOutcome is what one trigger led to.
type InvestigationOutcome struct {
	Investigation Run[Investigation] `json:"investigation" help:"The investigation."`
	Duplicate     bool               `json:"duplicate" help:"Nothing was run for this trigger: it joined an investigation of the same target."`
}
