package mcp

import (
	"errors"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/contracts"
)

// pageItems keeps a list from filling a model's context.
const pageItems = 20

func searchKnowledge(c *call) (contracts.Output, error) {
	if !c.args.has("limit") {
		c.args["limit"] = jsontext.Value(strconv.Itoa(pageItems))
	}
	if c.args.has("query") || c.args.has("key") {
		return do(c, contracts.KnowledgeSearch, c.args)
	}
	delete(c.args, "query")
	return do(c, contracts.KnowledgeList, c.args)
}

func assertKnowledge(c *call) (contracts.Output, error) {
	guard, err := c.guard()
	if err != nil {
		return nil, err
	}
	out, err := do(c, contracts.KnowledgeAssert, c.args, guard)
	if err == nil && out.Conflict != nil {
		c.nextStep = "The key has rival values, and all are kept. item shows the one that stands, which may not be yours."
	}
	return out, err
}

func propose(c *call) (contracts.Output, error) {
	if _, err := c.args.limitWait(maxWait); err != nil {
		return nil, err
	}
	out, err := proposeOrGet(c)
	if err == nil && out.Outcome == contracts.OutcomeOpen {
		c.nextStep = "The vote is still open. For the outcome, call proposal_propose with only this id."
	}
	return out, err
}

func proposeOrGet(c *call) (*contracts.Proposal, error) {
	guard, err := c.guard()
	if err != nil {
		return nil, err
	}
	if !c.args.has("id") {
		delete(c.args, "id")
		return do(c, contracts.ProposalPropose, c.args, guard)
	}
	get, err := c.args.only([]string{"id", "wait"})
	if err != nil {
		return nil, err
	}
	return do(c, contracts.ProposalGet, get)
}

func listsProposals(a arguments) bool { return !a.has("id") && !a.has("vote") }

func vote(c *call) (contracts.Output, error) {
	if !listsProposals(c.args) {
		delete(c.args, "wait")
		return do(c, contracts.ProposalVote, c.args)
	}
	wait, err := c.args.limitWait(0)
	if err != nil {
		return nil, err
	}
	page, err := c.client.ProposalList(c.ctx, contracts.ListProposals{ToVote: true, Wait: contracts.Duration(wait), Limit: pageItems})
	if err != nil {
		return nil, err
	}
	page.Next = "" // each vote makes room for another
	if len(page.Items) > 0 {
		c.nextStep = "For each, call proposal_vote with its id and your vote, before its expires_at. Then list again."
	}
	return &page, nil
}

func requestApproval(c *call) (contracts.Output, error) {
	guard, err := c.guard()
	if err != nil {
		return nil, err
	}
	out, err := do(c, contracts.ApprovalRequest, c.args, guard)
	if err == nil {
		c.nextStep = `Do not act yet. Tell your user that an admin has to decide, and call approval_use with this id, the same action and plan, and wait "50s".`
	}
	return out, err
}

// useApproval tries before it waits, so that a wrong plan is refused at once.
func useApproval(c *call) (contracts.Output, error) {
	wait, err := c.args.limitWait(0)
	if err != nil {
		return nil, err
	}
	guard, err := c.guard()
	if err != nil {
		return nil, err
	}
	delete(c.args, "wait")
	id := c.args.text("id")
	out, err := do(c, contracts.ApprovalUse, c.args, guard)
	if wait > 0 && errors.Is(err, contracts.ErrApprovalPending) {
		decided, failure := c.client.ApprovalGet(c.ctx, contracts.GetApproval{ID: id, Wait: contracts.Duration(wait)})
		if failure != nil {
			return nil, failure
		}
		if decided.Approval.Status != contracts.GatePending {
			out, err = do(c, contracts.ApprovalUse, c.args, guard)
		}
	}
	switch {
	case err == nil:
		c.nextStep = "It is approved, and now spent. Carry out exactly this plan, once."
	case errors.Is(err, contracts.ErrApprovalRejected), errors.Is(err, contracts.ErrApprovalRevoked):
		if ended, failure := c.client.ApprovalGet(c.ctx, contracts.GetApproval{ID: id}); failure == nil && ended.Approval.Reason != "" {
			a := ended.Approval
			err = contracts.AsError(err).Code.Errorf("approval %s was %s by %q with the reason %q", a.ID, a.Status, a.EndedBy, a.Reason)
		}
	}
	return out, err
}
