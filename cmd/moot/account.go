package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) account() *cobra.Command {
	return group("account", "Register, disable and reset people and agents", "moot account create ann person",
		operation(a, contracts.AccountCreate, verb{"create NAME KIND", "name kind", "moot account create ann person\nmoot role assign ann learner"}, a.showNewAccount),
		operation(a, contracts.AccountList, verb{"list", "", "moot account list"},
			table(a, "NAME KIND SERVER-ADMIN DISABLED CREATED-BY CREATED", func(c contracts.Account) []string {
				return []string{c.Name, string(c.Kind), yesNo(c.ServerAdmin), yesNo(c.Disabled), c.CreatedBy, moment(c.CreatedAt)}
			})),
		operation(a, contracts.AccountSetServerAdmin,
			verb{"set-server-admin NAME", "name", "moot account set-server-admin ann\nmoot account set-server-admin ann --server-admin=false"}, a.showAccount),
		operation(a, contracts.AccountDisable, verb{"disable NAME", "name", "moot account disable ann"}, a.showAccount),
		operation(a, contracts.AccountEnable, verb{"enable NAME", "name", "moot account enable ann > ann.token"}, a.showOnlyToken),
		operation(a, contracts.AccountReset, verb{"reset NAME", "name", "moot account reset ann > ann.token"}, a.showOnlyToken),
		a.whoami(),
	)
}

func (a *app) showAccount(out contracts.OneAccount) {
	c := out.Account
	a.screen.Fields("account", c.Name, "kind", string(c.Kind), "server admin", yesNo(c.ServerAdmin), "disabled", yesNo(c.Disabled))
}

func (a *app) agent() *cobra.Command {
	call := a.define(contracts.AgentCreate.Operation,
		verb{"create NAME", "name", "moot agent create reviewer > reviewer.token\nmoot agent create voter --public-key @id_ed25519.pub"})
	call.Flag("public-key").Usage += jsonSources
	call.RunE = func(_ *cobra.Command, args []string) error {
		key := call.input.field("public_key")
		for i, argument := range key.texts {
			text, err := readArgument(argument)
			if err != nil {
				return invalid("public_key: %w", err)
			}
			if key.texts[i] = string(text); len(text) == 0 {
				return invalid("public_key is empty: give a key, or leave the flag out")
			}
		}
		return perform(a, call, args, a.showNewAccount)
	}
	return group("agent", "Register agents in a domain", "moot agent create reviewer", a.asClient(a.withJSON(call.Command)))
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
		a.screen.Fields("account", self.Account.Name, "kind", string(self.Account.Kind), "roles", strings.Join(roles, ", "), "token id", self.TokenID,
			"token expires", moment(self.ExpiresAt), "token allows only", strings.Join(self.Only, ", "))
	})
}

// showNewAccount prints the token alone as the result, so that a script can keep it.
func (a *app) showNewAccount(out contracts.NewAccount) {
	a.screen.Remark("The %s %s is registered. Its token (id %s) is shown only now:", out.Account.Kind, out.Account.Name, out.TokenID)
	a.showToken(out)
}

func (a *app) showOnlyToken(out contracts.NewAccount) {
	a.screen.Remark("The new token of %s (id %s) is shown only now:", out.Account.Name, out.TokenID)
	a.showToken(out)
}

func (a *app) showToken(out contracts.NewAccount) {
	a.screen.Line("%s", out.Token)
	if !out.ExpiresAt.IsZero() {
		a.screen.Remark("It expires at %s.", moment(out.ExpiresAt))
	}
	if len(out.Only) > 0 {
		a.screen.Remark("It allows only %s.", strings.Join(out.Only, ", "))
	}
}
