package main

import (
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/moot/moot"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/policy"
)

// policyVerdict is what "moot policy check --json" prints.
type policyVerdict struct {
	Rules  int            `json:"rules"`
	Vote   contracts.Vote `json:"vote,omitzero"`
	Reason string         `json:"reason,omitzero"`
}

func (a *app) policy() *cobra.Command {
	cmd := command("check FILE [VALUE]", "Compile a vote policy, and try it on a value", `
moot policy check votes.policy
moot policy check votes.policy '{"cost":250}' --topic purchase --label zone=eu`)
	cmd.Long = cmd.Short + ".\n\nIt needs no node, and fails only if the policy does not compile. VALUE is JSON." + jsonSources
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 2), nil
	var (
		p      contracts.Proposal
		member policy.Member
		node   nodeFlags
		voters []string
	)
	flags := cmd.Flags()
	flags.StringVar(&p.Topic, "topic", "", "the proposal's `topic`")
	flags.StringVar(&p.Subject, "subject", "", "the proposal's `subject`")
	flags.StringVar(&p.Domain, "domain", contracts.DefaultDomain, "the proposal's `domain`")
	flags.StringVar(&p.Proposer, "proposer", "owner", "the `account` that proposes")
	flags.StringVar((*string)(&p.Rule), "rule", string(contracts.RuleMajority), "the proposal's `rule`")
	flags.StringSliceVar(&voters, "voters", nil, "the `names` on its roster")
	flags.StringVar(&member.Name, "member", "", "the `name` of the member that votes")
	flags.Var(&node.labels, "label", "a label of the member, as `K=V`; may be repeated")
	flags.Var(&node.capacity, "capacity", "a resource of the member, as `K=N`; may be repeated")
	flags.IntVar(&member.Load, "load", 0, "the `calls` that are under way on the member")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if strings.TrimSpace(args[0]) == "" {
			return invalid("FILE is empty: name the policy's file")
		}
		rules, err := policy.Load(args[0])
		if err != nil {
			return invalid("%w", err)
		}
		verdict := policyVerdict{Rules: rules.Len()}
		if len(args) > 1 {
			cfg, err := node.config()
			if err != nil {
				return err
			}
			if p.Value, err = readJSON(args[1]); err != nil {
				return invalid("%w", err)
			}
			for _, voter := range voters {
				p.Roster = append(p.Roster, contracts.Voter{Voter: voter})
			}
			member.Labels, member.Capacity = cfg.Labels, cfg.Capacity
			verdict.Vote, verdict.Reason = rules.Decide(p, member)
		}
		return tell(a, verdict, func() {
			a.screen.Line("%s compiles.", args[0])
			a.screen.Fields("rules", count(verdict.Rules), "vote", string(verdict.Vote), "reason", verdict.Reason)
		})
	}
	return group("policy", "Check the rules by which a member votes", "moot policy check votes.policy", a.withJSON(cmd))
}

// hangUps takes SIGHUP for a node, to which it means "reload" and not "stop".
func hangUps() (signals chan os.Signal, stop func()) {
	signals = make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP)
	return signals, func() { signal.Stop(signals) }
}

func reloadPolicy(node *moot.Node, logger *slog.Logger) {
	if err := node.ReloadVotePolicy(); err != nil {
		logger.Error("the vote policy stays as it was", "error", err)
	} else {
		logger.Info("the vote policy is reloaded")
	}
}
