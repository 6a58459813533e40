package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

func (a *app) knowledge() *cobra.Command {
	transition := operationWithText(a, contracts.KnowledgeTransition, verb{"transition KEY VERSION TIER", "key version to", `
moot knowledge transition db/primary 1 approved
moot knowledge transition db/primary 1 rejected --side us-east --reason "It was shut down"`}, "side", a.showKnowledge)
	transition.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) != 2 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return []string{"candidate", "confirmed", "approved", "stale", "rejected"}, cobra.ShellCompDirectiveNoFileComp
	}
	return group("knowledge", "Share facts, each with a version and a tier", "moot knowledge assert db/primary '\"eu-west\"'\nmoot knowledge get db/primary",
		operationWithText(a, contracts.KnowledgeAssert, verb{"assert KEY JSON", "key value", `
moot knowledge assert db/primary '"eu-west"' --evidence "pg_is_in_recovery() is false"
moot knowledge assert db/primary '"eu-north"' --base-version 1`}, "evidence", a.showKnowledge),
		operation(a, contracts.KnowledgeGet, verb{"get KEY", "key", "moot knowledge get db/primary --min-tier confirmed"}, a.showKnowledge),
		operation(a, contracts.KnowledgeList, verb{"list [PREFIX]", "prefix", "moot knowledge list db/ --tier candidate"}, a.knowledgeTable),
		operation(a, contracts.KnowledgeTiers, verb{"tiers [PREFIX]", "prefix", "moot knowledge tiers"},
			table(a, "KEY VERSION TIER USABLE DISPUTED", func(k contracts.KnowledgeTier) []string {
				return []string{k.Key, count(k.Version), string(k.Tier), yesNo(k.Usable), yesNo(k.Disputed)}
			})),
		a.knowledgeSearch(),
		operation(a, contracts.KnowledgeHistory, verb{"history KEY", "key", "moot knowledge history db/primary"},
			table(a, "TIME CHANGE BY VERSION TIER VALUE RIVAL REASON", func(c contracts.KnowledgeChange) []string {
				return []string{
					moment(c.Time), string(c.Change), c.Principal, count(c.Version), string(c.Tier),
					screen.Shorten(string(c.Value)), screen.Shorten(string(c.Rival)), screen.Shorten(c.Reason),
				}
			})),
		transition,
		operation(a, contracts.KnowledgeRevert, verb{"revert KEY VERSION", "key version", "moot knowledge revert db/primary 1"}, a.showKnowledge),
	)
}

// operationWithText is operation, with one JSON flag that also takes plain text.
func operationWithText[In, Out any](a *app, op contracts.Op[In, Out], v verb, name string, show func(Out)) *cobra.Command {
	call := a.define(op.Operation, v)
	f := call.input.field(name)
	f.orText = true
	call.Flag(f.flagName()).Usage += " What is not JSON is taken as text."
	call.RunE = func(_ *cobra.Command, args []string) error { return perform(a, call, args, show) }
	return a.asClient(a.withJSON(call.Command))
}

// knowledgeSearch goes on to the last page by itself, since a page may be empty.
func (a *app) knowledgeSearch() *cobra.Command {
	call := a.define(contracts.KnowledgeSearch.Operation, verb{"search WORDS...", "query", "moot knowledge search unit price"})
	call.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			args = []string{strings.Join(args, " ")}
		}
		call.all = call.all || !a.json && !cmd.Flags().Changed("limit")
		found := false
		return perform(a, call, args, func(page contracts.Page[contracts.KnowledgeItem]) {
			if len(page.Items) > 0 {
				found = true
				a.knowledgeTable(page)
			} else if !found && page.Next == "" {
				a.screen.Remark("No item has all of these words.")
			}
		})
	}
	return a.asClient(a.withJSON(call.Command))
}

func (a *app) knowledgeTable(page contracts.Page[contracts.KnowledgeItem]) {
	table(a, "KEY VERSION TIER DISPUTED SUPPORTERS VALUE", func(k contracts.KnowledgeItem) []string {
		return []string{k.Key, count(k.Version), string(k.Tier), yesNo(k.Disputed), count(len(k.Supporters)), screen.Shorten(string(k.Value))}
	})(page)
}

func (a *app) showKnowledge(out contracts.OneKnowledgeItem) {
	k := out.Item
	fields := []string{
		"key", k.Key, "value", screen.SafeJSON(k.Value), "version", count(k.Version), "tier", string(k.Tier), "usable", yesNo(k.Usable),
		"supporters", strings.Join(k.Supporters, ", "),
	}
	for _, piece := range k.Evidence {
		fields = append(fields, "evidence", screen.SafeJSON(piece))
	}
	if out.Conflict == nil {
		a.screen.Fields(append(fields, "conflict", k.ConflictID)...)
		return
	}
	a.screen.Fields(append(fields, "conflict", k.ConflictID+" is "+string(out.Conflict.Status)+" ("+out.Conflict.Reason+")")...)
	a.showSides(*out.Conflict)
}
