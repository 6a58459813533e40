// Package investigations is the console's pages of A5's reports, and of their review.
package investigations

import (
	"embed"
	"html/template"
	"strconv"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

//go:embed *.html
var templates embed.FS

// unannounced is how soon a page shows a new report or review, of which no event tells.
const unannounced = 3 * time.Second

// Area gives the pages.
func Area() site.Area {
	const menu = "investigations"
	return site.Area{
		Templates: templates,
		Funcs:     template.FuncMap{"investigated": subject, "ordinal": func(index int) int { return index + 1 }},
		Pages: []site.Page{
			{Path: menu, Title: "Investigations", Group: site.Data, Needs: contracts.InvestigationList.Operation, Every: unannounced, Serve: list},
			{Path: "investigation", Under: menu, Needs: contracts.InvestigationGet.Operation, Every: unannounced, Serve: show},
			{Path: "POST investigation/start", Needs: contracts.InvestigationStart.Operation, Serve: start},
			{Path: "POST investigation/review", Needs: contracts.InvestigationReview.Operation, Serve: review},
		},
	}
}

// subject says what an investigation is about, without the kind that its target begins with.
func subject(run contracts.Run[contracts.Investigation]) string {
	switch run.Report.Kind {
	case contracts.InvestigateDomain:
		return "All tables"
	case contracts.InvestigateTerm:
		return run.Target
	}
	return strings.TrimPrefix(run.Target, string(run.Report.Kind)+":")
}

func list(v *site.Visit) error {
	page, err := v.Client.InvestigationList(v.Context(), contracts.ListRuns{Target: v.Query("target"), After: v.Query("after"), Limit: 50})
	if err != nil {
		return err
	}
	return site.Render(v, "investigations", page)
}

func show(v *site.Visit) error {
	id, err := site.NumberOf("investigation", v.Query("id"), "Investigations")
	if err != nil {
		return err
	}
	one, err := v.Client.InvestigationGet(v.Context(), contracts.GetRun{ID: id})
	if err != nil {
		return err
	}
	v.Title = subject(one.Investigation)
	return site.Render(v, "investigation", one.Investigation)
}

func start(v *site.Visit) error {
	if err := v.ParseForm(); err != nil {
		return err
	}
	outcome, err := site.Report[contracts.InvestigationOutcome](v.Client.InvestigationStart(v.Context(), contracts.StartInvestigation{
		Target: v.Field("target"), Term: v.Field("term"), Question: v.Field("question"), Table: strings.TrimSpace(v.Field("table")),
		Again: v.Field("again") != "", Wait: site.AgentWait(),
	}, v.Key()))
	if err != nil {
		return err
	}
	return v.Done(v.Link("investigation", "id", strconv.FormatUint(outcome.Investigation.ID, 10)))
}

func review(v *site.Visit) error {
	if err := v.ParseForm(); err != nil {
		return err
	}
	in := contracts.ReviewInvestigation{
		Means: v.Field("means"), Name: strings.TrimSpace(v.Field("name")), Table: strings.TrimSpace(v.Field("table")),
		Tier: contracts.Tier(v.Field("tier")), Reason: v.Field("reason"), Wait: site.AgentWait(),
	}
	in.Candidate, _ = strconv.Atoi(v.Field("candidate")) // the form with means has none
	var err error
	if in.ID, err = site.NumberOf("investigation", v.Field("id"), "Investigations"); err != nil {
		return err
	}
	out, err := v.Client.InvestigationReview(v.Context(), in, v.Key())
	if err != nil {
		return err
	}
	if out.Result != nil && out.Result.ResultStatus == contracts.ResultFailed {
		return contracts.ErrInvalid.Errorf("%s", out.Result.Reason)
	}
	return v.Done("")
}
