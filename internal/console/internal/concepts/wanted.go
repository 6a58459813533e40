package concepts

import (
	"cmp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

type questionsView struct {
	contracts.OpenQuestions
	Tables []string
}

func listQuestions(v *site.Visit) (err error) {
	var view questionsView
	if view.Tables, err = tableNames(v); err != nil {
		return err
	}
	view.OpenQuestions, err = site.Report[contracts.OpenQuestions](v.Client.ConceptQuestions(v.Context(), contracts.ListConceptQuestions{Wait: site.AgentWait()}))
	if err != nil {
		return err
	}
	return site.Render(v, "concept questions", view)
}

type demandView struct {
	contracts.Page[contracts.Demand]
	Status   contracts.DemandStatus
	Statuses []contracts.DemandStatus
}

func listDemand(v *site.Visit) (err error) {
	view := demandView{
		Status:   cmp.Or(contracts.DemandStatus(v.Query("status")), contracts.DemandOpen),
		Statuses: []contracts.DemandStatus{contracts.DemandOpen, contracts.DemandMet, contracts.DemandClosed},
	}
	if view.Page, err = v.Client.DemandList(v.Context(), contracts.ListDemand{Status: view.Status, After: v.Query("after"), Limit: pageItems}); err != nil {
		return err
	}
	return site.Render(v, "demand", view)
}
