package main

import (
	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) metrics() *cobra.Command {
	return operation(a, contracts.MetricsRead, verb{"metrics", "", "moot metrics\nmoot metrics --addr https://birch:7400"},
		func(out contracts.Metrics) { a.screen.Text(out.Text) })
}
