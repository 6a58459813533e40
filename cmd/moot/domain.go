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
			"strict", yesNo(d.Strict), "max depth", strconv.Itoa(d.MaxDepth), "max descendants", strconv.Itoa(d.MaxDescendants),
			"usable tier", string(d.UsableTier))
	}
	cmd := group("domain", "Create, set up, reset, export and import domains", "moot domain get",
		operation(a, contracts.DomainCreate, verb{"create NAME ADMIN", "name admin", "moot domain create ops ann"}, show),
		operation(a, contracts.DomainGet, verb{"get", "", "moot domain get --domain ops"}, show),
		operation(a, contracts.DomainSet, verb{"set", "", "moot domain set --retention 30d"}, show),
		operation(a, contracts.DomainList, verb{"list", "", "moot domain list"},
			table(a, "DOMAIN YOUR-ROLE", func(d contracts.ListedDomain) []string { return []string{d.Name, string(d.Role)} })),
		a.domainExport(), a.domainImport(), a.domainReset(),
	)
	cmd.AddCommand(a.carryover()...)
	cmd.AddCommand(a.bundleSteps()...)
	return cmd
}

func (a *app) role() *cobra.Command {
	return group("role", "Give accounts their roles in a domain", "moot role assign ann learner",
		operation(a, contracts.RoleAssign, verb{"assign ACCOUNT ROLE", "account role", "moot role assign ann learner --domain ops"},
			func(out contracts.Assignment) {
				a.screen.Fields("domain", out.Domain, "account", out.Account, "role", string(out.Role), "allowed types", strings.Join(out.AllowedTypes, ", "))
			}),
		operation(a, contracts.RoleRemove, verb{"remove ACCOUNT", "account", "moot role remove ann --domain ops"},
			func(contracts.Empty) { a.screen.Line("The role is removed.") }),
		operation(a, contracts.RoleList, verb{"list", "", "moot role list --domain ops"},
			table(a, "ACCOUNT ROLE DISABLED ALLOWED-TYPES", func(r contracts.Assignment) []string {
				return []string{r.Account, string(r.Role), yesNo(r.Disabled), strings.Join(r.AllowedTypes, ",")}
			})),
	)
}
