package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/drawing"
	"github.com/moot/moot/contracts"
)

func (a *app) graph() *cobra.Command {
	cmd := command("graph", "Show who delegates to whom, and who uses which tool", `
moot graph
moot graph --root coordinator --depth 2 --since 1d
moot graph --format dot | dot -Tsvg > graph.svg`)
	cmd.Long = cmd.Short + ".\n\nIt reads all pages, and prints a tree, Mermaid or DOT. The ledger records each page that is read."
	format := cmd.Flags().String("format", "tree", "tree, mermaid or dot")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"tree", "mermaid", "dot"}, cobra.ShellCompDirectiveNoFileComp)) // the flag is new
	in := defineInput(cmd, contracts.GraphGet.Operation, nil)
	dropFlags(cmd, "after", "limit", "stale")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		_, decoded, err := in.encode()
		if err != nil {
			return err
		}
		return a.drawGraph(cmd, *decoded.(*contracts.GetGraph), *format)
	}

	forget := a.define(contracts.GraphForget.Operation, verb{"forget", "", "moot graph forget --before 90d\nmoot graph forget --from old-agent"})
	forget.all = true
	dropFlags(forget.Command, "all")
	forget.RunE = func(_ *cobra.Command, args []string) error {
		total := 0
		return perform(a, forget, args, func(out contracts.Forgotten) {
			if total += out.Forgotten; out.Next == "" {
				a.screen.Fields("forgotten", fmt.Sprint(total))
			}
		})
	}
	cmd.AddCommand(
		operation(a, contracts.GraphGet, verb{"get [ROOT]", "root", "moot graph get\nmoot graph get coordinator --kinds delegation --all"}, a.showRelations),
		operation(a, contracts.GraphObserve, verb{"observe JSON", "traces", "moot graph observe @traces.json"}, func(out contracts.SpansObserved) {
			a.screen.Fields("rejected", fmt.Sprint(out.Rejected))
			a.warn(out.Warnings)
		}),
		a.asClient(a.withJSON(forget.Command)),
	)
	return a.asClient(a.withJSON(cmd))
}

func (a *app) drawGraph(cmd *cobra.Command, in contracts.GetGraph, format string) error {
	draw := map[string]func([]contracts.Relation) string{
		"tree":    func(relations []contracts.Relation) string { return drawing.Tree(relations, in.Root) },
		"mermaid": drawing.Mermaid,
		"dot":     drawing.DOT,
	}[format]
	if draw == nil {
		return invalid("--format is %q: give tree, mermaid or dot", format)
	}
	return a.connected(cmd, func(ctx context.Context, c *client.Client) error {
		graph, err := c.WholeGraph(ctx, in)
		if err != nil {
			return err
		}
		return tell(a, graph, func() {
			a.screen.Text(draw(graph.Relations))
			if a.warn(graph.Warnings); len(graph.Relations) == 0 {
				a.screen.Remark("There are no such relations. They come from delegated tasks, from traces, and from %s events.", contracts.EdgeObserved)
			}
		})
	})
}

func (a *app) showRelations(page contracts.Graph) {
	table(a, "KIND FROM TO MODE CONFIDENCE COUNT SOURCE FIRST_SEEN LAST_SEEN", func(r contracts.Relation) []string {
		return []string{string(r.Kind), r.From, r.To, string(r.Mode), fmt.Sprint(r.Confidence), fmt.Sprint(r.Count), r.SignalSource, moment(r.FirstSeen), moment(r.LastSeen)}
	})(contracts.Page[contracts.Relation]{Items: page.Relations})
	a.warn(page.Warnings)
}
