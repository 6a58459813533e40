// Package knowledge is the console's pages of knowledge items and their conflicts.
package knowledge

import (
	"embed"
	"html/template"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

//go:embed *.html
var templates embed.FS

// unannounced is how soon a page shows new support or evidence, of which no event tells.
const unannounced = 5 * time.Second

// Area gives the pages.
func Area() site.Area {
	events := []string{contracts.EventKnowledgeChanged.Name(), "conflict.*"}
	voting := append([]string{"proposal.*"}, events...)
	return site.Area{
		Templates: templates,
		Funcs:     template.FuncMap{"gist": gist, "conceptIn": ConceptIn},
		Pages: []site.Page{
			{Path: "knowledge", Title: "Knowledge", Group: site.Data, Needs: contracts.KnowledgeTiers.Operation, Events: events, Serve: listItems},
			{Path: "item", Under: "knowledge", Needs: contracts.KnowledgeGet.Operation, Events: events, Every: unannounced, Serve: showItem},
			{Path: "POST item", Needs: contracts.KnowledgeAssert.Operation, Serve: assert},
			{Path: "conflicts", Title: "Conflicts", Under: "knowledge", Needs: contracts.ConflictList.Operation, Events: events, Serve: listConflicts},
			{Path: "conflict", Under: "knowledge", Needs: contracts.ConflictGet.Operation, Events: voting, Every: unannounced, Serve: showConflict},
		},
	}
}
