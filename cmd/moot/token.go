package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) tokens() *cobra.Command {
	return group("token", "Make, list and revoke tokens", "moot token list",
		operation(a, contracts.TokenCreate, verb{"create [ACCOUNT]", "account", "moot token create --expires 30d\nmoot token create reviewer > reviewer.token\nmoot token create --only lock.acquire:deploy,lease.renew,lease.release"},
			func(out contracts.NewToken) {
				a.screen.Remark("The token (id %s, expires %s) is shown only now:", out.ID, cmp.Or(moment(out.ExpiresAt), "never"))
				a.screen.Line("%s", out.Token)
			}),
		operation(a, contracts.TokenList, verb{"list [ACCOUNT]", "account", "moot token list reviewer"},
			table(a, "ID ACCOUNT CREATED EXPIRES LINK ONLY", func(t contracts.Token) []string {
				return []string{t.ID, t.Account, moment(t.CreatedAt), moment(t.ExpiresAt), yesNo(t.SignInLink), strings.Join(t.Only, ",")}
			})),
		operation(a, contracts.TokenRevoke, verb{"revoke ID", "id", "moot token revoke ID"},
			func(contracts.Empty) { a.screen.Line("The token is revoked.") }),
		a.replaceOwnerToken(),
	)
}
