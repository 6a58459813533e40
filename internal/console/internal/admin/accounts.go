package admin

import (
	"slices"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

type accountsView struct {
	contracts.Page[contracts.Account]
	// Alone says that the visitor is the only server admin, and has to stay one.
	Alone       bool
	SessionEnds time.Time
}

func showAccounts(v *site.Visit) error {
	page, err := v.Client.AccountList(v.Context(), contracts.ListAccounts{After: v.Query("after")})
	if err != nil {
		return err
	}
	alone := v.Query("after") == "" && page.Next == "" && !slices.ContainsFunc(page.Items, func(a contracts.Account) bool {
		return a.ServerAdmin && !a.Disabled && a.Name != v.Me.Account.Name
	})
	return site.Render(v, "accounts", accountsView{page, alone, v.Me.ExpiresAt})
}

func showDomains(v *site.Visit) error {
	page, err := v.Client.DomainList(v.Context(), contracts.ListDomains{After: v.Query("after")})
	if err != nil {
		return err
	}
	return site.Render(v, "domains", page)
}
