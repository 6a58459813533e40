package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) gate() *cobra.Command {
	return group("gate", "Say whose approval an action needs", "moot gate set\nmoot gate get",
		operation(a, contracts.GateSet, verb{"set", "", "moot gate set\nmoot gate set --approvals 2 --independent --expires 4h"}, a.showGate),
		operation(a, contracts.GateGet, verb{"get", "", "moot gate get"}, a.showGate),
		operation(a, contracts.GateClear, verb{"clear", "", "moot gate clear"}, a.showGate),
	)
}

func (a *app) showGate(out contracts.OneGate) {
	g := out.Gate
	if g == nil {
		a.screen.Line(`The domain has no gate, so nothing can be approved or fired: an admin can run "moot gate set".`)
		return
	}
	a.screen.Fields("approvals", fmt.Sprint(g.Approvals), "allow self", yesNo(g.AllowSelf), "independent", yesNo(g.Independent),
		"expires", g.Expires.String(), "pending change", out.PendingChange)
	a.warn(out.Warnings)
}
