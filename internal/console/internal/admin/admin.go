// Package admin is the console's pages of who may do what, and of how a domain
// is set up.
package admin

import (
	"embed"
	"html/template"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

//go:embed *.html
var templates embed.FS

// untold is how often a page is drawn again whose changes are no events.
const untold = 5 * time.Second

// Area gives the pages.
func Area() site.Area {
	gateEvents := []string{contracts.EventGateChanged.Name(), contracts.EventRoleAssigned.Name(), "approval.*"}
	return site.Area{Templates: templates, Funcs: template.FuncMap{"webhookHost": webhookHost}, Pages: []site.Page{
		{Path: "people", Title: "People", Group: site.Admin, Needs: contracts.RoleList.Operation, Every: untold, Serve: showPeople},
		{Path: "tokens", Title: "Tokens", Group: site.Admin, Needs: contracts.TokenList.Operation, Every: untold, Serve: showTokens},
		{Path: "gate", Title: "Gate", Group: site.Admin, Needs: contracts.GateGet.Operation, Events: gateEvents, Serve: showGate},
		{Path: "POST gate", Needs: contracts.GateSet.Operation, Serve: setGate},
		{Path: "POST gate/clear", Needs: contracts.GateClear.Operation, Serve: clearGate},
		{Path: "subscriptions", Title: "Subscriptions", Group: site.Admin, Needs: contracts.SubscriptionList.Operation, Every: untold, Serve: showSubscriptions},
		{Path: "subscription", Under: "subscriptions", Needs: contracts.SubscriptionGet.Operation, Every: 2 * time.Second, Serve: showSubscription},
		{Path: "settings", Title: "Settings", Group: site.Admin, Needs: contracts.DomainGet.Operation, Events: []string{contracts.EventDomainChanged.Name()}, Serve: showSettings},
		{Path: "contracts", Title: "Contracts", Under: "settings", Needs: contracts.ContractList.Operation, Every: untold, Serve: showContracts},
		{Path: "contract", Under: "settings", Needs: contracts.ContractGet.Operation, Serve: showContract},
		{Path: "model", Title: "Language model", Under: "settings", Needs: contracts.LLMGetPolicy.Operation, Every: untold, Serve: showModel},
		{Path: "accounts", Title: "Accounts", Group: site.Admin, Needs: contracts.AccountList.Operation, Every: untold, Serve: showAccounts},
		{Path: "domains", Title: "Domains", Under: "accounts", Needs: contracts.DomainCreate.Operation, Every: untold, Serve: showDomains},
	}}
}
