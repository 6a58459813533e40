package main

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) contract() *cobra.Command {
	senders := func(c contracts.Contract) string { return cmp.Or(strings.Join(c.Senders, ","), "*") }
	put := operation(a, contracts.ContractPut, verb{"put KIND NAME [VERSION]", "kind name format_version", `
moot contract put request review --schema review.schema.json --receivers reviewer
moot contract put event order.paid 2 --schema '{"required":["order"]}' --senders shop,role:admin`},
		func(out contracts.DeclaredContract) {
			a.warn(out.Warnings)
			c, when := out.Contract, "is"
			if out.Duplicate {
				when = "was already"
			}
			a.screen.Line("Version %d of the %s type %q %s declared.", c.FormatVersion, c.Kind, c.Name, when)
		})
	put.Long += "\n\nA schema is JSON, the name of a file, or - for standard input."
	for _, name := range []string{"schema", "result-schema"} {
		if f, ok := put.Flag(name).Value.(*field); ok {
			f.orFile = true
		}
	}
	return group("contract", "Declare request types and event types, with their schemas", "moot contract list", put,
		operation(a, contracts.ContractGet, verb{"get KIND NAME [VERSION]", "kind name format_version", "moot contract get request review"},
			func(out contracts.OneContract) {
				c := out.Contract
				a.screen.Fields("kind", string(c.Kind), "name", c.Name, "version", strconv.Itoa(c.FormatVersion),
					"senders", senders(c), "receivers", strings.Join(c.Receivers, ","), "declared by", c.DeclaredBy, "declared at", moment(c.DeclaredAt),
					"schema", string(c.Schema), "result schema", string(c.ResultSchema))
			}),
		operation(a, contracts.ContractList, verb{"list [KIND] [NAME]", "kind name", "moot contract list request"},
			table(a, "KIND NAME VERSION SCHEMA RESULT SENDERS RECEIVERS", func(c contracts.Contract) []string {
				return []string{
					string(c.Kind), c.Name, strconv.Itoa(c.FormatVersion), yesNo(c.Schema != nil), yesNo(c.ResultSchema != nil),
					senders(c), strings.Join(c.Receivers, ","),
				}
			})),
		operation(a, contracts.ContractPairs, verb{"pairs", "", "moot contract pairs"},
			table(a, "KIND NAME FROM TO", func(p contracts.Pair) []string {
				return []string{string(p.Kind), p.Name, parties(p.Senders), parties(p.Receivers)}
			})),
	)
}

func parties(all []contracts.Party) string {
	var names []string
	for _, party := range all {
		names = append(names, cmp.Or(contracts.BuiltinAgent(party).Profile().Code, string(party)))
	}
	return strings.Join(names, ", ")
}
