package main

import (
	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

func (a *app) state() *cobra.Command {
	return group("state", "Keep values that are private to your account", "moot state put cursor 17\nmoot state get cursor",
		operation(a, contracts.StateGet, verb{"get KEY", "key", "moot state get cursor"},
			func(item contracts.StateItem) { a.screen.JSON(item.Value) }),
		operation(a, contracts.StatePut, verb{"put KEY JSON", "key value", "moot state put cursor 17\nmoot state put plan @plan.json --if-version 3"},
			func(out contracts.StateVersion) { a.screen.Fields("key", out.Key, "version", count(out.Version)) }),
		operation(a, contracts.StateList, verb{"list [PREFIX]", "prefix", "moot state list"},
			table(a, "KEY VERSION VALUE", func(item contracts.StateItem) []string {
				return []string{item.Key, count(item.Version), screen.Shorten(string(item.Value))}
			})),
		operation(a, contracts.StateDelete, verb{"delete KEY", "key", "moot state delete cursor"},
			func(out contracts.StateDeleted) { a.screen.Fields("deleted", yesNo(out.Deleted)) }),
	)
}
