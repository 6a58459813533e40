package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/proof"
)

func (a *app) verifyProposal() *cobra.Command {
	cmd := command("verify FILE", "Check a certificate, or a proof that a voter signed both ways, offline", `
moot proposal verify decision.json --checkpoint kept.checkpoint
moot ledger list --kinds double_vote --json | jq '.items[0]' | moot proposal verify -`)
	cmd.Long = cmd.Short + `.

FILE is a closed proposal as --json prints it, its certificate alone, or a ledger entry of the kind double_vote. - is
standard input. A true certificate passes whatever its outcome. Anybody can make up a swarm with its keys, so give --key
or --checkpoint to check that it is from yours.`
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 1), nil
	var key, checkpoint string
	cmd.Flags().StringVar(&key, "key", "", "the swarm's public `key`, as in any of its checkpoints")
	cmd.Flags().StringVar(&checkpoint, "checkpoint", "", "take that key from the `file` of a checkpoint that you kept")
	cmd.MarkFlagsMutuallyExclusive("key", "checkpoint")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		text, err := readSmallText(args[0])
		if err != nil {
			return err
		}
		anchored := cmd.Flags().Changed("key") || cmd.Flags().Changed("checkpoint")
		if cmd.Flags().Changed("checkpoint") {
			if key, err = keyOfCheckpoint(checkpoint); err != nil {
				return err
			}
		}
		if d, ok := doubleVoteIn(text); ok && anchored {
			return invalid(`the proof against %q is signed by that voter alone: leave the swarm's key out, and tie it to the swarm with "moot ledger verify-proof"`, d.Voter)
		} else if ok {
			return a.showDoubleVote(d)
		}
		c, err := certificateIn(text)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		tally, err := proof.VerifyCertificate(c)
		if err != nil {
			return fmt.Errorf("%s is not a true certificate: %w", args[0], err)
		}
		if anchored && c.Key != key {
			return fmt.Errorf("%s is signed by %s, which is not the key that you gave: it is not from that swarm", args[0], c.Key)
		}
		return tell(a, c, func() { a.showCertificate(c, tally, anchored) })
	}
	return a.withJSON(cmd)
}

func keyOfCheckpoint(path string) (string, error) {
	text, err := readSmallText(path)
	if err != nil {
		return "", err
	}
	kept, err := proof.ParseCheckpoint(text)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return kept.Key, nil
}

// certificateIn refuses a field that nothing signs, and a proposal that says
// other things than the certificate inside it: readers would believe them.
func certificateIn(text []byte) (c contracts.Certificate, err error) {
	strict := json.RejectUnknownMembers(true)
	const advice = `give what "moot proposal get ID --json" printed`
	alone := json.Unmarshal(text, &c, strict)
	if alone == nil && c.ID != "" {
		return c, nil
	}
	var p contracts.Proposal
	if err := json.Unmarshal(text, &p, strict); err != nil {
		if c.Ballots != nil { // it is more like a certificate alone
			err = cmp.Or(alone, err)
		}
		return c, invalid("this is no certificate (%s): %s", faultIn(err), advice)
	}
	if p.ID == "" {
		return c, invalid("this is no certificate: %s", advice)
	}
	if p.Certificate == nil {
		return c, invalid(`the proposal has no certificate: "moot proposal get ID --json" gives one once it is closed`)
	}
	c = *p.Certificate
	hash, err := proof.ProposalHash(p)
	sameBallots := slices.EqualFunc(p.Votes, c.Ballots, func(a, b contracts.Ballot) bool {
		return a.Voter == b.Voter && a.Vote == b.Vote && a.Signature == b.Signature
	})
	if err != nil || hash != c.Hash || p.Hash != c.Hash || !sameBallots || !p.ClosedAt.Equal(c.ClosedAt) ||
		p.Outcome != c.Outcome || p.Reason != c.Reason || p.Accepted != (c.Outcome == contracts.OutcomeAccepted) {
		return c, errors.New("the proposal's value, roster, ballots or outcome differ from those of its certificate: one of the two was changed")
	}
	return c, nil
}

// faultIn says where JSON could not be read, without Go's names for its types.
func faultIn(err error) string {
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Sprintf("it is not JSON at byte %d", e.ByteOffset)
	}
	e, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || e.JSONPointer == "":
		return "it is not a JSON object"
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Sprintf("nothing signs its field %.100q", e.JSONPointer)
	}
	return fmt.Sprintf("its field %.100q is not as moot writes it", e.JSONPointer)
}

func (a *app) showCertificate(c contracts.Certificate, tally proof.Tally, anchored bool) {
	a.screen.Line("Verified: proposal %s of the domain %s is %s.", c.ID, c.Domain, c.Outcome)
	value := jsontext.Value(c.Value).Clone()
	_ = value.Compact() // it has been hashed, so it is JSON
	a.screen.Fields("value", screen.Shorten(string(value)), "topic", c.Topic, "reason", string(c.Reason), "closed", moment(c.ClosedAt),
		"count", fmt.Sprintf("%d yes and %d no of %d, by the rule %s", tally.Yes, tally.No, tally.Total(), c.Rule), "signed by", c.Key)
	ballots := map[string]contracts.Ballot{}
	for _, b := range c.Ballots {
		ballots[b.Voter] = b
	}
	a.screen.Line("")
	table(a, "VOTER WEIGHT VOTE RESTS-ON", func(v contracts.Voter) []string {
		basis := "the swarm's word"
		if ballots[v.Voter].Signature != "" {
			basis = "its own signature"
		}
		return []string{v.Voter, fmt.Sprint(v.Weight), string(ballots[v.Voter].Vote), basis}
	})(contracts.Page[contracts.Voter]{Items: c.Roster})
	if !anchored {
		a.screen.Remark("Nothing says yet that this key is your swarm's: add --key or --checkpoint.")
	}
}

// doubleVoteIn takes a ledger entry, or its detail alone.
func doubleVoteIn(text []byte) (d contracts.DoubleVote, ok bool) {
	var entry contracts.LedgerEntry
	if json.Unmarshal(text, &entry) == nil && entry.Kind == contracts.LedgerDoubleVote {
		text = entry.Detail
	}
	ok = json.Unmarshal(text, &d, json.RejectUnknownMembers(true)) == nil && d.Voter != ""
	return d, ok
}

func (a *app) showDoubleVote(d contracts.DoubleVote) error {
	if err := proof.VerifyDoubleVote(d); err != nil {
		return err
	}
	return tell(a, d, func() {
		a.screen.Line("Verified: the key %s signed both yes and no, as %s, on proposal %s of the domain %s.", d.PublicKey, d.Voter, d.ID, d.Domain)
	})
}
