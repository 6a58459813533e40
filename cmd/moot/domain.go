package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) domain() *cobra.Command {
	show := func(out contracts.OneDomain) {
		d := out.Domain
		a.screen.Fields("domain", d.Name, "retention", d.Retention.String(),
			"max depth", strconv.Itoa(d.MaxDepth), "max descendants", strconv.Itoa(d.MaxDescendants))
	}
	return group("domain", "Create domains and change their settings", "moot domain get",
		operation(a, contracts.DomainCreate, verb{"create NAME ADMIN", "name admin", "moot domain create ops ann"}, show),
		operation(a, contracts.DomainGet, verb{"get", "", "moot domain get --domain ops"}, show),
		operation(a, contracts.DomainSet, verb{"set", "", "moot domain set --retention 30d"}, show),
	)
}

func (a *app) role() *cobra.Command {
	return group("role", "Give accounts their roles in a domain", "moot role assign ann learner",
		operation(a, contracts.RoleAssign, verb{"assign ACCOUNT ROLE", "account role", "moot role assign ann learner --domain ops"},
			func(out contracts.Assignment) {
				a.screen.Fields("domain", out.Domain, "account", out.Account, "role", string(out.Role), "allowed types", strings.Join(out.AllowedTypes, ", "))
			}),
	)
}
