// Package swarm is the console's page of the members.
package swarm

import (
	"embed"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

//go:embed *.html
var templates embed.FS

// Area gives the page.
func Area() site.Area {
	return site.Area{Templates: templates, Pages: []site.Page{
		{Path: "swarm", Title: "Swarm", Group: site.Admin, Needs: contracts.SwarmStatus.Operation, Every: time.Second, Serve: show},
	}}
}

type view struct {
	contracts.Status
	Rows          []row
	Alive, Voters int
}

type row struct {
	contracts.Member
	// Lag counts the entries that another member has applied, and this one has not.
	Lag uint64
}

func show(v *site.Visit) error {
	status, err := v.Client.SwarmStatus(v.Context(), contracts.GetStatus{})
	if err != nil {
		return err
	}
	page, furthest := view{Status: status}, uint64(0)
	for _, member := range status.Members {
		furthest = max(furthest, member.AppliedIndex)
	}
	for _, member := range status.Members {
		page.Rows = append(page.Rows, row{member, furthest - member.AppliedIndex})
		if member.Alive {
			page.Alive++
		}
		if member.Role == contracts.MemberVoter {
			page.Voters++
		}
	}
	return site.Render(v, "swarm", page)
}
