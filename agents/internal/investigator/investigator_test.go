package investigator_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

func TestPair(t *testing.T) {
	t.Parallel()
	tell(t, map[string]func(user){
		"start_investigation": aRequestEndsAtReview, "demand_accumulated": threeAskingsAreLookedInto, "repeated_rejection": threeRejectionsAreLookedInto,
		"domain_registered": aNewDomainIsSurveyedWhenItHasATable, "data_updated": newDataMeetsDemand,
	})
}

func TestReview(t *testing.T) {
	t.Parallel()
	tell(t, map[string]func(user){
		"words": aMeaningInWordsResolves, "dismiss": aDismissalChangesNothing, "elsewhere": aMeaningFromElsewhereResolves,
		"payloads": plainPayloadsAreReadOrExplained, "partial": aRefusedHelperLeavesAPartialReport, "reader": aReaderSetsNothingOff,
	})
}

func aRequestEndsAtReview(u user) {
	u.upload(orders)
	must(u.DocumentRegister(u.t.Context(), contracts.RegisterDocument{Name: "notes", Text: "We report takings every month."}))(u.t)
	u.finished("connectivity_built")
	known := func() string {
		return fmt.Sprint(must(u.KnowledgeTiers(u.t.Context(), contracts.ListKnowledge{}))(u.t).Items)
	}
	before := known()

	first := u.start(contracts.StartInvestigation{Target: "Revenue"})
	report := first.Investigation.Report
	u.equal("status", report.Status, contracts.InvestigationWaiting)
	u.contains(report.Causes, "unknown_term")
	u.contains(report.Tables, "orders")
	u.contains(report.Candidates, "price", "quantity")
	for _, helper := range report.Helpers {
		child := must(u.TaskGet(u.t.Context(), contracts.GetTask{RequestID: helper.RequestID}))(u.t).Task
		u.equal("the parent", child.Request.CauseRef, first.Investigation.Trigger.RequestID)
		u.equal("who served it", child.Holder, "moot:"+helper.Unit)
	}
	u.equal("helpers", len(report.Helpers), 2)
	u.equal("knowledge", known(), before)
	u.equal("the answer before the review", u.ask("total revenue").ResultStatus, contracts.ResultPartial)

	second := u.start(contracts.StartInvestigation{Term: " revenue"})
	u.equal("a trigger while it waits is a duplicate", second.Duplicate, true)
	u.equal("the triggers on record", len(second.Investigation.JoinedBy), 1)
	u.equal("again runs anew", u.start(contracts.StartInvestigation{Term: "revenue", Again: true}).Duplicate, false)
	u.contains(u.start(contracts.StartInvestigation{Term: "takings"}).Investigation.Report.Passages, "every month")

	reviewed := u.as(contracts.RoleLearner).review(contracts.ReviewInvestigation{Target: "revenue", Candidate: 1, Tier: contracts.TierApproved})
	u.contains(reviewed.Investigation.Report.ResolvedBy, "meaning/orders/revenue", "approved")
	u.contains(string(u.ask("total revenue").ResultPayload), `"rows":[[41]]`)
	history := must(u.KnowledgeHistory(u.t.Context(), contracts.ListKnowledgeChanges{Key: "meaning/orders/revenue"}))(u.t).Items
	u.equal("who approved it", history[len(history)-1].Principal, u.Domain()+"-learner")
}

func threeAskingsAreLookedInto(u user) {
	u.upload(orders)
	u.askThrice("total revenue by region")
	run := u.awaits("revenue", contracts.InvestigationWaiting)
	u.equal("trigger", run.Trigger.RequestType, "demand_accumulated")
	u.contains(run.Report, "asked for 3 times", "total revenue by region", "Name:revenue")
	u.equal("a request joins it", u.start(contracts.StartInvestigation{Term: "revenue"}).Investigation.ID, run.ID)
}

func threeRejectionsAreLookedInto(u user) {
	u.upload(orders)
	for range contracts.RejectionThreshold {
		must(u.FeedbackSubmit(u.t.Context(), contracts.SubmitFeedback{Question: u.ask("Total quantity?").RequestID, Verdict: contracts.JudgedWrong}))(u.t)
	}
	run := u.awaits("question:total quantity", contracts.InvestigationWaiting)
	u.equal("trigger", run.Trigger.RequestType, "repeated_rejection")
	u.contains(run.Report.Causes, "Kind:rejected", "Kind:empty_cells Table:orders Column:quantity")

	_, err := u.InvestigationReview(u.t.Context(), contracts.ReviewInvestigation{ID: run.ID, Means: "price"})
	u.contains(err, "as name")
	reviewed := u.review(contracts.ReviewInvestigation{ID: run.ID, Name: "tariff", Means: "price"})
	u.equal("status", reviewed.Investigation.Report.Status, contracts.InvestigationResolved)
}

func aNewDomainIsSurveyedWhenItHasATable(u user) {
	u.finished("domain_registered")
	u.equal("investigations without a table", len(u.list("")), 0)
	u.equal("events", len(must(u.EventList(u.t.Context(), contracts.ListEvents{}))(u.t).Items), 1)

	u.upload(orders)
	u.contains(u.awaits("survey:", contracts.InvestigationWaiting).Report.Causes, "Kind:empty_cells Table:orders Column:quantity")
	u.finished("data_updated")
	u.upload(orders + "5,north,2,2\n")
	u.finished("data_updated")
	u.contains(u.list(""), "Joined:0")
	u.equal("surveys", len(u.list("")), 1)
}

func newDataMeetsDemand(u user) {
	u.upload(orders)
	u.askThrice("total freight")
	u.askThrice("total margin")
	u.awaits("freight", contracts.InvestigationWaiting)
	u.awaits("margin", contracts.InvestigationWaiting)
	u.upload("order_id,region,price,quantity,freight\n1,north,10,2,7\n2,south,5,4,8\n")
	u.awaits("freight", contracts.InvestigationResolved)
	u.finished("data_updated")
	u.awaits("margin", contracts.InvestigationWaiting)
	u.contains(must(u.DemandList(u.t.Context(), contracts.ListDemand{}))(u.t).Items, "Term:freight Status:met", "Term:margin Status:open")
}

func aMeaningInWordsResolves(u user) {
	u.upload(orders)
	must(u.Call(u.t.Context(), "domain.set", []byte(`{"usable_tier": "confirmed"}`)))(u.t)
	must(u.StructureConfirm(u.t.Context(), contracts.ConfirmStructure{Table: "orders"}))(u.t)
	id := u.start(contracts.StartInvestigation{Term: "takings"}).Investigation.ID

	_, err := u.InvestigationReview(u.t.Context(), contracts.ReviewInvestigation{ID: id, Candidate: 40})
	u.contains(err, "candidate is 40")
	refused := u.review(contracts.ReviewInvestigation{ID: id, Means: "price times gibberish"})
	u.contains(refused.Result, "failed", "gibberish")
	u.equal("after a refusal", refused.Investigation.Report.Status, contracts.InvestigationWaiting)
	unusable := u.review(contracts.ReviewInvestigation{ID: id, Means: "price times quantity", Tier: contracts.TierCandidate})
	u.equal("below the usable tier", unusable.Investigation.Report.Status, contracts.InvestigationWaiting)
	done := u.review(contracts.ReviewInvestigation{ID: id, Means: "price times quantity"}).Investigation.Report
	u.contains(done.ResolvedBy, "confirmed")
	u.contains(u.list("takings")[0].Report.Review, "By:owner", "price times quantity")
}

func aDismissalChangesNothing(u user) {
	u.upload(orders)
	id := u.start(contracts.StartInvestigation{Term: "revenue"}).Investigation.ID
	dismissed := u.review(contracts.ReviewInvestigation{ID: id, Dismiss: true, Reason: "not ours"})
	u.equal("a request to A7", dismissed.Result != nil, false)
	u.equal("status", u.list("revenue")[0].Report.Status, contracts.InvestigationDismissed)
	u.equal("the answer", u.ask("total revenue").ResultStatus, contracts.ResultPartial)
	u.equal("a new request is a duplicate", u.start(contracts.StartInvestigation{Term: "revenue"}).Duplicate, false)
}

func aMeaningFromElsewhereResolves(u user) {
	u.upload(orders)
	u.start(contracts.StartInvestigation{Term: "takings"})
	must(u.ConceptDefine(u.t.Context(), contracts.DefineConcept{Text: "revenue is price times quantity", Synonyms: []string{"takings"}}))(u.t)
	u.contains(u.list("takings")[0].Report.ResolvedBy, "meaning/orders/revenue")

	known := u.start(contracts.StartInvestigation{Term: "revenue"}).Investigation.Report
	u.equal("a term that had its meaning all along", known.Status, contracts.InvestigationWaiting)
	u.contains(known.Causes, "known_term")

	must(u.ConceptApply(u.t.Context(), contracts.ApplyConcepts{Changes: []contracts.ConceptChange{{Action: contracts.ActionOff, Name: "revenue"}}}))(u.t)
	u.equal("with the concept off", u.list("takings")[0].Report.Status, contracts.InvestigationWaiting)
}

func plainPayloadsAreReadOrExplained(u user) {
	u.upload(orders)
	long := strings.Repeat("é", 150)
	for payload, want := range map[string]string{
		`{}`:                   `"target":"survey:"`,
		`{"target": "orders"}`: `"target":"table:orders"`,
		`{"target": "What is the total margin?"}`: `"term":"margin"`,
		`{"question": "` + long + `"}`:            `é#`,
		`{"topic": "revenue"}`:                    `{\"term\": \"revenue\"}`,
		`{"table": "absent"}`:                     `there is no table`,
		`{"term": "?"}`:                           `has no word`,
	} {
		id := must(u.TaskSubmit(u.t.Context(), contracts.SubmitTask{RequestType: "start_investigation", RequestPayload: json.RawMessage(payload)}))(u.t).Task.Request.RequestID
		defer func() {
			task := must(u.TaskGet(u.t.Context(), contracts.GetTask{RequestID: id, Wait: contracts.Duration(contracts.MaxWait)}))(u.t).Task
			u.contains(string(must(json.Marshal(task.Result))(u.t)), want)
		}()
	}
}

func aRefusedHelperLeavesAPartialReport(u user) {
	u.upload(orders)
	must(u.Call(u.t.Context(), "domain.set", []byte(`{"max_descendants": 1}`)))(u.t)
	result := must(u.InvestigationStart(u.t.Context(), contracts.StartInvestigation{Term: "revenue"}))(u.t).Result
	u.equal("result", fmt.Sprint(result.ResultStatus, result.FailedUnitsList), "partial[meaning]")
	report := u.awaits("revenue", contracts.InvestigationWaiting).Report
	u.equal("partial", report.Partial, true)
	u.contains(report.Tables, "orders")
}

func aReaderSetsNothingOff(u user) {
	u.upload(orders)
	reader := u.as(contracts.RoleReader)
	reader.askThrice("total revenue")
	_, err := reader.InvestigationStart(u.t.Context(), contracts.StartInvestigation{Term: "revenue"})
	u.equal("a reader's request is denied", errors.Is(err, contracts.ErrDenied), true)
	// A5 takes its tasks in order, so any that the reader had caused is done by now.
	u.start(contracts.StartInvestigation{Term: "margin"})
	u.equal("investigations", len(u.list("revenue")), 0)
}
