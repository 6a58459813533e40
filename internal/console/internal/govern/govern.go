// Package govern is the console's inbox, and its pages of approvals, schedules,
// findings, proposals and the ledger.
//
// A form that decides an approval stands only beside the whole of its plan.
package govern

import (
	"embed"
	"html/template"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

//go:embed *.html
var templates embed.FS

// pageSize is the most rows of a list.
const pageSize = 50

// untold is how soon a page shows what no event tells, such as a ping or one vote of several.
const untold = 4 * time.Second

var (
	approvalEvents = []string{"approval.*"}
	proposalEvents = []string{"proposal.*"}
	findingEvents  = []string{"finding.*"}
	inboxEvents    = []string{
		"approval.*", "choice.*", "conflict.*", "finding.*", "proposal.*", "gate.changed", "task.canceled",
		"deliberation_question", "carryover_choice_needed", "carryover_ready",
	}
)

// Area gives the pages.
func Area() site.Area {
	in := &inbox{}
	approvals, schedules := contracts.ApprovalList.Operation, contracts.ScheduleList.Operation
	proposals, ledger := contracts.ProposalList.Operation, contracts.LedgerList.Operation
	return site.Area{Templates: templates, Funcs: funcs, Pages: []site.Page{
		{Path: "inbox", Title: "Inbox", Group: site.Top, Needs: contracts.ChoiceList.Operation, Events: inboxEvents, Every: untold, Count: in.count, Serve: in.show},
		{Path: "POST inbox/meaning", Needs: contracts.ConceptApply.Operation, Serve: answerMeaning},

		{Path: "approvals", Title: "Approvals", Group: site.Governance, Needs: approvals, Events: approvalEvents, Every: untold, Serve: listApprovals},
		{Path: "approval", Title: "Approval", Under: "approvals", Needs: contracts.ApprovalGet.Operation, Events: approvalEvents, Serve: showApproval},

		{Path: "schedules", Title: "Schedules", Group: site.Governance, Needs: schedules, Events: findingEvents, Every: untold, Serve: listSchedules},
		{Path: "schedule", Under: "schedules", Needs: contracts.ScheduleGet.Operation, Events: findingEvents, Every: untold, Serve: showSchedule},
		{Path: "POST schedule/put", Needs: contracts.SchedulePut.Operation, Serve: putSchedule},
		{Path: "POST schedule/status", Needs: contracts.SchedulePut.Operation, Serve: setScheduleStatus},
		{Path: "POST schedule/fire", Needs: contracts.ScheduleFire.Operation, Serve: fire},
		{Path: "findings", Title: "Findings", Group: site.Governance, Needs: contracts.FindingList.Operation, Events: findingEvents, Every: untold, Serve: listFindings},

		{Path: "proposals", Title: "Proposals", Group: site.Governance, Needs: proposals, Events: proposalEvents, Every: untold, Serve: listProposals},
		{Path: "proposal", Title: "Proposal", Under: "proposals", Needs: contracts.ProposalGet.Operation, Events: proposalEvents, Serve: showProposal},
		{Path: "proposal/certificate", Under: "proposals", Needs: contracts.ProposalGet.Operation, Serve: sendCertificate},
		{Path: "reputation", Title: "Reputation", Under: "proposals", Needs: contracts.ReputationList.Operation, Every: untold, Serve: listReputation},

		{Path: "ledger", Title: "Ledger", Group: site.Governance, Needs: ledger, Every: untold, Serve: listLedger},
		{Path: "ledger/checkpoint", Under: "ledger", Needs: contracts.LedgerCheckpoint.Operation, Serve: sendCheckpoint},
	}}
}

var funcs = template.FuncMap{
	"choiceLabel":  choiceLabel,
	"choiceIsOpen": choiceIsOpen,
	"findingTitle": findingTitle,
	"findingEnd":   findingEnd,
	"fireOf":       scheduleOf,
	"sideLabel":    sideLabel,
}

// tab is a link that sets one filter of a list.
type tab struct {
	Title, Link string
	Current     bool
}

// tabsOf takes values and their titles.
func tabsOf(v *site.Visit, filter string, pairs ...string) (tabs []tab) {
	for i := 0; i < len(pairs); i += 2 {
		tabs = append(tabs, tab{pairs[i+1], v.Here(filter, pairs[i], "after", ""), v.Query(filter) == pairs[i]})
	}
	return tabs
}
