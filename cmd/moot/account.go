package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) account() *cobra.Command {
	return group("account", "Register people and agents", "moot account create ann person",
		operation(a, contracts.AccountCreate, verb{"create NAME KIND", "name kind", "moot account create ann person\nmoot role assign ann learner"}, a.showNewAccount),
		a.whoami(),
	)
}

func (a *app) agent() *cobra.Command {
	return group("agent", "Register agents in a domain", "moot agent create reviewer",
		operation(a, contracts.AgentCreate, verb{"create NAME", "name", "moot agent create reviewer > reviewer.token"}, a.showNewAccount),
	)
}

func (a *app) whoami() *cobra.Command {
	return operation(a, contracts.AccountWhoami, verb{"whoami", "", "moot whoami"}, func(self contracts.Identity) {
		var roles []string
		if self.Account.ServerAdmin {
			roles = append(roles, string(contracts.RoleServerAdmin))
		}
		for _, role := range self.Roles {
			roles = append(roles, string(role.Role)+" in "+role.Domain)
		}
		a.screen.Fields("account", self.Account.Name, "kind", string(self.Account.Kind), "roles", strings.Join(roles, ", "), "token id", self.TokenID)
	})
}

// showNewAccount prints the token alone as the result, so that a script can keep it.
func (a *app) showNewAccount(out contracts.NewAccount) {
	a.screen.Remark("The %s %s is registered. Its token (id %s) is shown only now:", out.Account.Kind, out.Account.Name, out.TokenID)
	a.screen.Line("%s", out.Token)
}
