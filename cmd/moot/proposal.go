package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/proof"
)

func (a *app) proposal() *cobra.Command {
	return group("proposal", "Put values to a vote, vote, and check certificates", `moot proposal propose '{"version":"1.4.2"}' --topic release`,
		a.propose(), a.vote(),
		operation(a, contracts.ProposalGet, verb{"get ID", "id", "moot proposal get ID --wait 1m\nmoot proposal get ID --json > decision.json"}, a.showProposal),
		operation(a, contracts.ProposalList, verb{"list", "", "moot proposal list --topic release\nmoot proposal list --to-vote --wait 5m"},
			table(a, "ID OUTCOME TOPIC PROPOSER RULE VOTES OPENED VALUE", func(p contracts.Proposal) []string {
				votes := fmt.Sprintf("%d/%d", len(p.Votes), len(p.Roster))
				return []string{p.ID, string(p.Outcome), p.Topic, p.Proposer, string(p.Rule), votes, moment(p.OpenedAt), screen.Shorten(string(p.Value))}
			})),
		a.verifyProposal(),
	)
}

func (a *app) propose() *cobra.Command {
	call := a.define(contracts.ProposalPropose.Operation, verb{"propose VALUE", "value", `
moot proposal propose '{"version":"1.4.2"}' --topic release --rule supermajority
moot proposal propose '"ship it"' --voters agent:reviewer,agent:tester --timeout 10m --wait 0`})
	call.Long += "\n\nThe exit code is 0 only if it is accepted, or opened with --wait 0."
	call.RunE = func(cmd *cobra.Command, args []string) error {
		if err := call.prepare(args); err != nil {
			return err
		}
		input, decoded, err := call.input.encode()
		if err != nil {
			return err
		}
		return a.connected(cmd, func(ctx context.Context, c *client.Client) error {
			output, err := c.Call(ctx, contracts.ProposalPropose.Name(), input, call.write.options()...)
			if err != nil {
				return err
			}
			var p contracts.Proposal
			switch err := cmp.Or(present(a, output, a.showProposal), contracts.DecodeOutput(output, &p)); {
			case err != nil || p.Accepted:
				return err
			case p.Outcome != contracts.OutcomeOpen:
				return exitError{code: exitNotApproved}
			case contracts.ProposalPropose.TakeWait(decoded) > 0:
				return exitError{exitUndecided, fmt.Errorf(`the proposal is still open: wait on with "moot proposal get %s --wait 5m"`, p.ID)}
			}
			return nil
		})
	}
	return a.asClient(a.withJSON(call.Command))
}

func (a *app) vote() *cobra.Command {
	call := a.define(contracts.ProposalVote.Operation, verb{"vote ID VOTE", "id vote", `
moot proposal vote ID no --reason 'the tests fail'
moot proposal vote ID yes --key-file reviewer.pem`})
	var keyFile string
	call.Flags().StringVar(&keyFile, "key-file", "", "sign with the Ed25519 private key in this `file`: PEM, OpenSSH, or its seed in hex or base64")
	call.MarkFlagsMutuallyExclusive("key-file", "signature")
	call.RunE = func(cmd *cobra.Command, args []string) error {
		if keyFile == "" {
			return perform(a, call, args, a.showProposal)
		}
		if err := call.prepare(args); err != nil {
			return err
		}
		_, decoded, err := call.input.encode()
		if err != nil {
			return err
		}
		key, err := readPrivateKey(keyFile)
		if err != nil {
			return err
		}
		in, _ := decoded.(*contracts.CastVote) // as declared
		return a.connected(cmd, func(ctx context.Context, c *client.Client) error {
			p, voter, err := ballotFor(ctx, c, in)
			if err != nil {
				return err
			}
			if in.Signature, err = proof.SignBallot(p, voter, in.Vote, key); err != nil {
				return invalid("%w", err)
			}
			if p, err = c.ProposalVote(ctx, *in, call.write.options()...); err != nil {
				return err
			}
			return tell(a, p, func() { a.showProposal(p) })
		})
	}
	return a.asClient(a.withJSON(call.Command))
}

// ballotFor gives the proposal and the caller's name on its roster. It keeps a
// slip of the hand from becoming a proof against the voter.
func ballotFor(ctx context.Context, c *client.Client, in *contracts.CastVote) (p contracts.Proposal, voter string, err error) {
	me, err := c.AccountWhoami(ctx, contracts.Whoami{})
	if err != nil {
		return p, "", err
	}
	voter = contracts.AgentPrefix + me.Account.Name
	if p, err = c.ProposalGet(ctx, contracts.GetProposal{ID: in.ID}); err != nil {
		return p, "", err
	}
	for _, b := range append(p.LateVotes, p.Votes...) {
		if b.Voter == voter && b.Vote != in.Vote {
			return p, "", contracts.ErrConflict.Errorf("%q has voted %s, and would be quarantined for signing %s too, so nothing was signed: propose again", voter, b.Vote, in.Vote)
		}
	}
	return p, voter, nil
}

func (a *app) showProposal(p contracts.Proposal) {
	a.screen.Fields("id", p.ID, "outcome", strings.TrimSuffix(string(p.Outcome)+": "+string(p.Reason), ": "), "value", screen.Shorten(string(p.Value)),
		"topic", p.Topic, "subject", p.Subject, "proposer", p.Proposer, "rule", fmt.Sprintf("%s, which needs %d", p.Rule, p.Needed),
		"opened", moment(p.OpenedAt), "times out", moment(p.ExpiresAt), "closed", moment(p.ClosedAt))
	ballots := map[string]contracts.Ballot{}
	for _, b := range p.LateVotes {
		b.Vote += " (late)"
		ballots[b.Voter] = b
	}
	for _, b := range p.Votes {
		ballots[b.Voter] = b
	}
	a.screen.Line("")
	table(a, "VOTER WEIGHT VOTE REASON", func(v contracts.Voter) []string {
		return []string{v.Voter, fmt.Sprint(v.Weight), string(ballots[v.Voter].Vote), ballots[v.Voter].Reason}
	})(contracts.Page[contracts.Voter]{Items: p.Roster})
}

func (a *app) reputation() *cobra.Command {
	return group("reputation", "See how far agents and members can be relied on", "moot reputation list",
		operation(a, contracts.ReputationList, verb{"list", "", "moot reputation list"},
			table(a, "VOTER SCORE LEASES-LOST VOTES-MISSED ASSERTIONS-REJECTED QUARANTINED-FOR", func(r contracts.Reputation) []string {
				return []string{r.Voter, fmt.Sprint(r.Score), fmt.Sprint(r.LeasesLost), fmt.Sprint(r.VotesMissed), fmt.Sprint(r.AssertionsRejected), r.QuarantinedFor}
			})))
}

func (a *app) quarantine() *cobra.Command {
	return group("quarantine", "End the quarantine of one that signed both ways", "moot quarantine lift agent:reviewer",
		operation(a, contracts.QuarantineLift, verb{"lift VOTER", "voter", "moot quarantine lift agent:reviewer --reason 'two copies ran at once'"},
			func(r contracts.Reputation) {
				a.screen.Line("%s takes part again, with a score of %d.", r.Voter, r.Score)
			}))
}
