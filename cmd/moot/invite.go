package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) invite() *cobra.Command {
	create := func(use string) *cobra.Command {
		return operation(a, contracts.InviteCreate, verb{use, "", "moot invite\nmoot invite --expires 10m --json"}, func(out contracts.NewInvite) {
			a.warn(out.Warnings)
			a.screen.Remark("Run this on each machine that is to join, before %s. It is a secret (id %s).", moment(out.ExpiresAt), out.ID)
			a.screen.Line("moot join %s", shellWord(out.Invite))
		})
	}
	invite := create("invite")
	invite.Args = noArguments
	invite.AddCommand(
		create("create"),
		operation(a, contracts.InviteList, verb{"list", "", "moot invite list"},
			table(a, "ID CREATED-BY EXPIRES REVOKED USED", func(i contracts.Invite) []string {
				return []string{i.ID, i.CreatedBy, moment(i.ExpiresAt), yesNo(i.Revoked), strconv.Itoa(i.Used)}
			})),
		operation(a, contracts.InviteRevoke, verb{"revoke ID", "id", "moot invite revoke ID"},
			func(i contracts.Invite) { a.screen.Line("The invite %s is revoked.", i.ID) }),
	)
	return invite
}
