package admin

import (
	"cmp"
	"slices"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

type tokensView struct {
	contracts.Page[contracts.Token]
	Account     string
	Session     string
	SessionEnds time.Time
	// Agents are the visitor's own, among the domain's first accounts.
	Agents []string
}

func showTokens(v *site.Visit) (err error) {
	page := tokensView{Account: cmp.Or(v.Query("account"), v.Me.Account.Name), Session: v.Me.TokenID, SessionEnds: v.Me.ExpiresAt}
	page.Page, err = v.Client.TokenList(v.Context(), contracts.ListTokens{Account: page.Account, After: v.Query("after")})
	if err != nil {
		return err
	}
	// The list is by id, which tells a person nothing.
	slices.SortStableFunc(page.Items, func(a, b contracts.Token) int { return b.CreatedAt.Compare(a.CreatedAt) })
	if v.Can(contracts.RoleList.Operation) {
		roles, err := v.Client.RoleList(v.Context(), contracts.ListRoles{})
		if err != nil {
			return err
		}
		for _, a := range roles.Items {
			if a.Role == contracts.RoleAgent && a.Account != v.Me.Account.Name && manages(v, a.Account) {
				page.Agents = append(page.Agents, a.Account)
			}
		}
	}
	return site.Render(v, "tokens", page)
}
