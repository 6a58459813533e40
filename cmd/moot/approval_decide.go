package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

const approvalDecideHelp = `Show a request's whole plan, and ask at the terminal whether to approve it. Without an ID, go through all the
requests that wait for you. The hash that is sent is computed here, from the text that is shown.

With no terminal it takes an ID, --approve or --reject, and a token that is named by --token, --token-file or
MOOT_TOKEN: the saved login and the owner's token file are not used. With such a token, --approve and --reject
skip the question.`

func (a *app) approvalDecide() *cobra.Command {
	call := a.define(contracts.ApprovalDecide.Operation, verb{"decide [ID]", "id", `
moot approval decide
moot approval decide 1-9f86d081 --uses 0 --valid-for 30d
moot approval decide 1-9f86d081 --reject --reason superseded --token-file admin.token`})
	call.Long, call.input.field("id").required = approvalDecideHelp, false
	call.Flag("approve").Usage, call.Flag("plan-hash").Usage = "Approve it.", "Refuse unless the plan has this hash."
	reject := call.Flags().Bool("reject", false, "Reject it, which is final.")
	call.RunE = func(_ *cobra.Command, args []string) error {
		if approve := call.input.field("approve"); *reject && len(approve.texts) > 0 {
			return invalid("--approve and --reject are both given: keep one")
		} else if *reject {
			approve.texts = []string{"false"}
		}
		if err := call.prepare(args); err != nil {
			return err
		}
		d, err := a.newDecider(call)
		if err != nil {
			return err
		}
		return a.connected(call.Command, d.run)
	}
	return a.asClient(a.withJSON(call.Command))
}

// tokenNamed reports that the user said which token to use. A program that only
// tries a command does not decide with one that happens to lie around.
func (a *app) tokenNamed() bool { return a.given.Token != "" || a.given.TokenFile != "" }

func needsNamedToken() error {
	return contracts.ErrDenied.Errorf(`a decision takes a person: run "moot approval decide" at a terminal, or name an admin's token with --token-file, --token or MOOT_TOKEN`)
}

// decider is one run of moot approval decide.
type decider struct {
	*app
	given contracts.DecideApproval // without what the flags left open
	write writeFlags
	asks  bool
}

func (a *app) newDecider(call *invocation) (*decider, error) {
	// What is left open gets a stand-in, so that the rest is checked before anything is shown.
	standIn := func(name, text string) bool {
		f := call.input.field(name)
		open := len(f.texts) == 0
		if open {
			f.texts = []string{text}
		}
		return open
	}
	anyID, undecided, anyHash := standIn("id", "0"), standIn("approve", "true"), standIn("plan_hash", strings.Repeat("0", 64))
	_, input, err := call.input.encode()
	if err != nil {
		return nil, err
	}
	d := &decider{app: a, given: *input.(*contracts.DecideApproval), write: call.write, asks: undecided || !a.tokenNamed()}
	switch terminal := screen.IsTerminal(os.Stdin); {
	case !terminal && !a.tokenNamed():
		return nil, needsNamedToken()
	case !terminal && undecided:
		return nil, invalid("there is no terminal to ask at: give an ID, and --approve or --reject")
	case anyID && (!undecided || !anyHash || d.write.key != ""):
		return nil, invalid(`the id is missing: give one of those that "moot approval list --status pending" shows`)
	}
	if anyID {
		d.given.ID = ""
	}
	if anyHash {
		d.given.PlanHash = ""
	}
	return d, nil
}

func (d *decider) run(ctx context.Context, c *client.Client) error {
	self, err := c.AccountWhoami(ctx, contracts.Whoami{})
	if err != nil {
		return err
	}
	if d.given.ID != "" {
		out, err := c.ApprovalGet(ctx, contracts.GetApproval{ID: d.given.ID})
		if err != nil {
			return err
		}
		return d.decide(ctx, c, self, out.Approval)
	}
	shown := false
	for p, err := range client.All(ctx, c, contracts.ApprovalList, contracts.ListApprovals{Status: contracts.GatePending, Limit: 1}) {
		if err != nil {
			return err
		}
		if !hasSay(self, c.Domain(), p) || slices.Contains(approvers(p), self.Account.Name) {
			continue
		}
		shown = true
		if err := d.decide(ctx, c, self, p); err != nil && !errors.Is(err, contracts.ErrApprovalPending) {
			return err
		}
	}
	if !shown {
		d.screen.Remark("No request waits for a decision that %s can make.", self.Account.Name)
	}
	return nil
}

func hasSay(self contracts.Identity, domain string, p contracts.Approval) bool {
	return p.Status == contracts.GatePending && !slices.Contains(p.Excluded, self.Account.Name) &&
		slices.ContainsFunc(self.Roles, func(held contracts.Assignment) bool {
			return held.Domain == domain && contracts.Decide(held.Role, contracts.MayGovern) != contracts.Denied
		})
}

func (d *decider) decide(ctx context.Context, c *client.Client, self contracts.Identity, p contracts.Approval) error {
	if d.asks && !hasSay(self, c.Domain(), p) {
		return noSay(self.Account.Name, p)
	}
	in := d.given
	hash, err := d.showPlan(c.Domain(), p)
	if err != nil {
		return err
	}
	if in.PlanHash != "" && in.PlanHash != hash {
		return contracts.ErrPlanChanged.Errorf("this plan does not have the hash in --plan-hash, so nothing was decided: read it, and give its own")
	}
	if in.ID, in.PlanHash = p.ID, hash; d.asks {
		if in.Approve, err = d.askPerson(ctx, in); err != nil {
			return err
		}
		if in.Approve == nil {
			return contracts.ErrApprovalPending.Errorf("approval %s is left undecided", p.ID)
		}
	}
	out, err := c.ApprovalDecide(ctx, in, d.write.options()...)
	if err != nil {
		return err
	}
	output, err := contracts.EncodeOutput(&out)
	if err != nil {
		return err
	}
	return present(d.app, output, func(out contracts.OneApproval) { d.showApproval(out.Approval) })
}

// noSay spares a person a question whose answer the swarm would refuse.
func noSay(name string, p contracts.Approval) error {
	switch {
	case p.Status != contracts.GatePending:
		return contracts.ErrConflict.Errorf(`approval %s has the status %s, and nothing is left to decide: "moot approval get %[1]s" shows it`, p.ID, p.Status)
	case slices.Contains(p.Excluded, name):
		return contracts.ErrDenied.Errorf("%q asked for approval %s, created its agent or edited its plan, and its gate wants someone else: ask another admin", name, p.ID)
	}
	return contracts.ErrDenied.Errorf("%q is no admin of the domain, and only admins decide: ask one", name)
}
