package concepts

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

// changeIn reads a form as one change. The precheck's page sends it whole, as JSON.
func changeIn(v *site.Visit) ([]contracts.ConceptChange, error) {
	if err := v.ParseForm(); err != nil {
		return nil, err
	}
	var changes []contracts.ConceptChange
	if whole := v.Field("changes"); whole != "" {
		if json.Unmarshal([]byte(whole), &changes) != nil {
			return nil, contracts.ErrInvalid.Errorf("the changes did not arrive whole: open the page again")
		}
		return changes, nil
	}
	field := func(name string) string { return strings.TrimSpace(v.Field(name)) }
	change := contracts.ConceptChange{
		Action: contracts.ConceptAction(field("action")), Name: field("name"), Table: field("table"),
		Means: field("means"), Tier: contracts.Tier(field("tier")), Replace: field("replace") != "", Synonyms: v.List("synonyms"),
		Other: field("other"), NewName: field("new_name"), Reason: field("reason"),
	}
	change.Version, _ = strconv.ParseUint(v.Field("version"), 10, 64) // a definition names none
	if one := v.Field("synonym"); one != "" {
		change.Synonyms = []string{one}
	}
	return append(changes, change), nil
}

func apply(v *site.Visit) error {
	changes, err := changeIn(v)
	if err != nil {
		return err
	}
	outcome, err := site.Report[contracts.ConceptOutcome](v.Client.ConceptApply(v.Context(), contracts.ApplyConcepts{Changes: changes, Wait: site.AgentWait()}, v.Key()))
	switch {
	case err != nil:
		return err
	case v.Field("_show") == "":
		return v.Done("")
	case len(outcome.Concepts) == 0:
		return v.Done(v.Link("concepts"))
	}
	return v.Done(v.Link("concept", "key", outcome.Concepts[0].Key))
}

// precheck keeps a refusal at its form. A report has a page, which reads it from its task.
func precheck(v *site.Visit) error {
	changes, err := changeIn(v)
	if err != nil {
		return err
	}
	out, err := v.Client.ConceptPrecheck(v.Context(), contracts.PrecheckConcept{Changes: changes, Wait: new(contracts.Duration(3 * time.Second))}, v.Key())
	if out.State.Finished() {
		_, err = site.Report[contracts.Precheck](out, err)
	}
	if err != nil {
		return err
	}
	return v.Done(v.Link("precheck", "id", out.Result.RequestID))
}

type precheckView struct {
	contracts.Precheck
	Task    contracts.Task
	Changes []contracts.ConceptChange
	Refusal string
}

func showPrecheck(v *site.Visit) error {
	one, err := v.Client.TaskGet(v.Context(), contracts.GetTask{RequestID: v.Query("id")})
	if err != nil {
		return err
	}
	view := precheckView{Task: one.Task}
	var asked contracts.PrecheckConcept
	if one.Task.Request.RequestType != contracts.RequestPrecheckOpinion || json.Unmarshal(one.Task.Request.RequestPayload, &asked) != nil {
		return contracts.ErrNotFound.Errorf("that task is no precheck: try a change on the page of its concept")
	}
	view.Changes = asked.Changes
	switch {
	case !one.Task.State.Finished():
		v.Page().Every = time.Second
	case one.Task.Result == nil:
		view.Refusal = cmp.Or(one.Task.LastFailure, "it was canceled")
	default:
		if view.Precheck, err = site.Report[contracts.Precheck](contracts.OneResult{Result: *one.Task.Result, State: one.Task.State}, nil); err != nil {
			view.Refusal = contracts.AsError(err).Detail
		}
	}
	return site.Render(v, "precheck", view)
}
