package main

import (
	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) asset() *cobra.Command {
	show := func(assets ...contracts.Asset) {
		rows := [][]string{{"KIND", "NAME", "FOR", "VERSION", "ADOPTED-BY", "TEXT"}}
		for _, asset := range assets {
			rows = append(rows, []string{string(asset.Kind), asset.Name, string(asset.For), count(asset.Version), asset.AdoptedBy, asset.Text})
		}
		a.screen.Table(rows)
	}
	return group("asset", "Adopt formulas and prompts for all domains", "moot asset list",
		operation(a, contracts.AssetAdopt, verb{"adopt KIND NAME TEXT", "kind name text", `
moot asset adopt formula revenue "price times quantity"
moot asset adopt prompt tone "Write in British English." --for wording`}, func(out contracts.OneAsset) { show(out.Asset) }),
		operation(a, contracts.AssetList, verb{"list", "", "moot asset list"}, func(out contracts.Assets) { show(out.Assets...) }),
		operation(a, contracts.AssetRemove, verb{"remove KIND NAME", "kind name", "moot asset remove formula revenue"},
			func(out contracts.OneAsset) { a.screen.Line("The %s is removed.", out.Asset.Kind) }),
	)
}
