package admin

import (
	"slices"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

type peopleView struct {
	People, Agents []member
	Next           string
	SessionEnds    time.Time
}

type member struct {
	contracts.Assignment
	// Mine marks an agent whose tokens the visitor manages.
	Mine bool
	// LastAdmin marks the visitor, if the domain would have no admin without them.
	LastAdmin bool
}

func showPeople(v *site.Visit) error {
	roles, err := v.Client.RoleList(v.Context(), contracts.ListRoles{After: v.Query("after")})
	if err != nil {
		return err
	}
	alone := v.Query("after") == "" && roles.Next == "" && !slices.ContainsFunc(roles.Items, func(a contracts.Assignment) bool {
		return a.Role == contracts.RoleAdmin && !a.Disabled && a.Account != v.Me.Account.Name
	})
	page := peopleView{Next: roles.Next, SessionEnds: v.Me.ExpiresAt}
	for _, a := range roles.Items {
		if a.Role == contracts.RoleAgent {
			page.Agents = append(page.Agents, member{Assignment: a, Mine: manages(v, a.Account)})
		} else {
			page.People = append(page.People, member{Assignment: a, LastAdmin: alone && a.Role == contracts.RoleAdmin && !a.Disabled})
		}
	}
	return site.Render(v, "people", page)
}

// manages asks the swarm, since only a server admin can read who created an agent.
func manages(v *site.Visit, agent string) bool {
	_, err := v.Client.TokenList(v.Context(), contracts.ListTokens{Account: agent, Limit: 1, Stale: true})
	return err == nil
}
