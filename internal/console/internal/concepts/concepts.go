// Package concepts is the console's pages of what words mean: concepts, the
// questions about them, the demand for them, and documents.
package concepts

import (
	"embed"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

//go:embed *.html
var templates embed.FS

const (
	pageItems = 100
	// unannounced is how soon a page shows what no event tells.
	unannounced = 5 * time.Second
)

// Area gives the pages.
func Area() site.Area {
	const menu = "concepts"
	events := []string{contracts.EventKnowledgeChanged.Name(), contracts.EventDomainChanged.Name(), contracts.EventDataUpdated.Name(), "conflict.*"}
	registered := []string{contracts.EventDocumentRegistered.Name(), contracts.EventKnowledgeChanged.Name()}
	return site.Area{Templates: templates, Pages: []site.Page{
		{Path: menu, Title: "Concepts", Group: site.Data, Needs: contracts.ConceptList.Operation, Events: events, Serve: list},
		{Path: "concept", Under: menu, Needs: contracts.ConceptList.Operation, Events: events, Serve: show},
		{Path: "POST concept/apply", Needs: contracts.ConceptApply.Operation, Serve: apply},
		{Path: "POST concept/precheck", Needs: contracts.ConceptPrecheck.Operation, Serve: precheck},
		{Path: "precheck", Title: "What would change", Under: menu, Needs: contracts.TaskGet.Operation, Serve: showPrecheck},
		// Reading them is a task for A7, which a page left open should not repeat.
		{Path: "concept-questions", Title: "Open questions", Under: menu, Needs: contracts.ConceptQuestions.Operation, Records: true, Serve: listQuestions},
		{Path: "demand", Title: "Demand", Under: menu, Needs: contracts.DemandList.Operation, Every: unannounced, Serve: listDemand},
		{Path: "documents", Title: "Documents", Under: menu, Needs: contracts.DocumentList.Operation, Events: registered, Every: unannounced, Serve: listDocuments},
		{Path: "document", Under: menu, Needs: contracts.DocumentGet.Operation, Events: registered, Serve: showDocument},
		{Path: "POST document", Needs: contracts.DocumentRegister.Operation, Serve: register},
	}}
}
