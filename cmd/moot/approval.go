package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/exact"
)

func (a *app) approval() *cobra.Command {
	brief := func(out contracts.OneApproval) { a.showApproval(out.Approval) }
	return group("approval", "Have people approve exactly this action, once", "moot approval run -- ./deploy.sh\nmoot approval decide",
		a.approvalRun(),
		a.approvalDecide(),
		operation(a, contracts.ApprovalRequest, verb{"request ACTION PLAN", "action plan", `
moot approval request refund '{"order":7,"amount":120}' --summary "It came broken"`}, brief),
		operation(a, contracts.ApprovalUse, verb{"use ID ACTION PLAN", "id action plan", `
moot approval use 1-9f86d081 refund '{"order":7,"amount":120}'`}, brief),
		operation(a, contracts.ApprovalGet, verb{"get ID", "id", "moot approval get 1-9f86d081 --wait 5m"}, func(out contracts.OneApproval) {
			a.showApproval(out.Approval)
			plan, _ := exact.JSON(out.Approval.Plan) // the swarm has hashed it, so it is JSON
			a.screen.Text("plan: " + plan)
		}),
		operation(a, contracts.ApprovalList, verb{"list", "", "moot approval list --status pending"},
			table(a, "ID STATUS ACTION REQUESTER APPROVALS USED EXPIRES SUMMARY", func(p contracts.Approval) []string {
				return []string{p.ID, string(p.Status), p.Action, p.Requester, fmt.Sprintf("%d/%d", len(approvers(p)), p.Gate.Approvals),
					usage(p), expiry(p), screen.Shorten(p.Summary)}
			})),
		operation(a, contracts.ApprovalRevoke, verb{"revoke ID", "id", "moot approval revoke 1-9f86d081 --reason superseded"}, brief),
	)
}

func approvers(p contracts.Approval) (people []string) {
	for _, d := range p.Decisions {
		if d.Approve {
			people = append(people, d.Person)
		}
	}
	return people
}

// consent says how far a request has come.
func consent(p contracts.Approval) string {
	people := approvers(p)
	if len(people) == 0 {
		return fmt.Sprintf("0 of %d", p.Gate.Approvals)
	}
	return fmt.Sprintf("%d of %d (%s)", len(people), p.Gate.Approvals, strings.Join(people, ", "))
}

func usage(p contracts.Approval) string {
	if p.Uses == 0 {
		return fmt.Sprintf("%d/unlimited", p.Used)
	}
	return fmt.Sprintf("%d/%d", p.Used, p.Uses)
}

// expiry leaves out a time that no longer matters.
func expiry(p contracts.Approval) string {
	if !p.EndedAt.IsZero() {
		return ""
	}
	return moment(p.ExpiresAt)
}

func (a *app) showApproval(p contracts.Approval) {
	var ended string
	if p.EndedBy != "" {
		ended = moment(p.EndedAt) + " by " + p.EndedBy
	}
	a.screen.Fields(
		"id", p.ID, "status", string(p.Status), "action", p.Action, "requester", p.Requester, "summary", p.Summary, "approvals", consent(p),
		"used", usage(p), "requested", moment(p.RequestedAt), "expires", expiry(p), "ended", ended, "reason", p.Reason, "plan hash", p.PlanHash,
	)
}
