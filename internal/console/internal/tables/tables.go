// Package tables is the console's pages of tables: their uploads, versions and structure.
package tables

import (
	"embed"
	"fmt"
	"html/template"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

//go:embed *.html
var templates embed.FS

// Area gives the pages.
func Area() site.Area {
	uploads := []string{contracts.EventDataUpdated.Name(), contracts.EventTableDeleted.Name()}
	changes := append([]string{contracts.EventKnowledgeChanged.Name(), contracts.EventStructureChanged.Name()}, uploads...)
	return site.Area{Templates: templates, Funcs: template.FuncMap{"fileSize": fileSize}, Pages: []site.Page{
		{Path: "tables", Title: "Tables", Group: site.Data, Needs: contracts.TableList.Operation, Events: uploads, Serve: list},
		{Path: "POST tables", Under: "tables", Needs: contracts.TableUpload.Operation, Serve: upload},
		{Path: "table", Title: "Table", Under: "tables", Needs: contracts.TableGet.Operation, Events: changes, Serve: show},
		{Path: "POST column", Under: "tables", Needs: contracts.StructureEdit.Operation, Serve: editColumn},
	}}
}

type listView struct {
	contracts.Page[contracts.TableSummary]
	// Uploaded are the tables that the visitor has just uploaded.
	Uploaded []contracts.Table
}

func list(v *site.Visit) error {
	page, err := v.Client.TableList(v.Context(), contracts.ListTables{After: v.Query("after")})
	if err != nil {
		return err
	}
	view, names := listView{Page: page}, v.Request.URL.Query()["uploaded"]
	for _, name := range names[:min(len(names), maxFiles)] {
		got, err := v.Client.TableGet(v.Context(), contracts.GetTable{Name: name})
		if site.Absent(err) {
			continue
		}
		if err != nil {
			return err
		}
		view.Uploaded = append(view.Uploaded, got.Table)
	}
	return site.Render(v, "tables", view)
}

func fileSize(bytes int64) string {
	switch {
	case bytes >= 1<<20:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	case bytes >= 1<<10:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprint(bytes, " B")
}
