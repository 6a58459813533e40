package dialogue_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

var (
	right = contracts.SubmitFeedback{Verdict: contracts.JudgedRight}
	wrong = contracts.SubmitFeedback{Verdict: contracts.JudgedWrong}
)

func (a asker) feedback(r reply, in contracts.SubmitFeedback) reply {
	a.t.Helper()
	in.Question = r.RequestID
	return a.read(a.FeedbackSubmit(a.t.Context(), in))
}

func (a asker) confirm(r reply, in contracts.ConfirmEvidence) reply {
	a.t.Helper()
	in.Question = r.RequestID
	return a.read(a.EvidenceConfirm(a.t.Context(), in))
}

func (r reply) fails(says string) {
	r.t.Helper()
	if r.ResultStatus != contracts.ResultFailed || !strings.Contains(r.Reason, says) {
		r.t.Errorf("got %s with %q, want a failure with %q", r.ResultStatus, r.Reason, says)
	}
}

// sources gives the rows of an answer's evidence, with + for included and who confirmed each.
func (a asker) sources(r reply) string {
	var rows []string
	for _, row := range must(a.EvidenceGet(a.t.Context(), contracts.GetEvidence{RequestID: r.RequestID}))(a.t).Items {
		rows = append(rows, fmt.Sprint(row.Row)+map[bool]string{true: "+"}[row.Included]+strings.Join(row.ConfirmedBy, "&"))
	}
	return strings.Join(rows, " ")
}

func (a asker) rejected() (things []string) {
	for _, r := range payloadsOf[contracts.RepeatedRejection](a, contracts.EventRepeatedRejection) {
		things = append(things, fmt.Sprint(r.Cause, " ", r.Key))
	}
	return things
}

func testVerdicts(t *testing.T, owner asker) {
	const question = "total quantity"
	learner, r := owner.person(contracts.RoleLearner), owner.ask(question)
	for range contracts.RejectionThreshold {
		owner.feedback(r, wrong).says("noted as wrong")
	}
	learner.feedback(r, wrong)
	learner.feedback(r, right)
	owner.feedback(owner.ask(question), wrong)
	q := owner.quality()
	equal(t, "confirmations and rejections", []int64{q.Confirmations, q.Rejections}, []int64{1, 2})
	equal(t, "after two", owner.rejected(), nil)

	learner.feedback(r, wrong)
	owner.feedback(owner.ask(question), wrong)
	owner.feedback(owner.ask("highest quantity"), wrong)
	owner.feedback(owner.ask("lowest quantity"), wrong)
	equal(t, "one question", owner.rejected(), []string{"question " + question})
	owner.feedback(owner.ask("median quantity"), wrong)
	owner.feedback(owner.ask("average quantity"), wrong)
	equal(t, "several", owner.rejected(), []string{"question " + question, "table orders"})

	owner.feedback(owner.ask("total zorbles"), contracts.SubmitFeedback{Correction: "Try harder"}).gives("[]").says("defines no word")
	refused(owner.FeedbackSubmit(t.Context(), contracts.SubmitFeedback{Question: "none", Verdict: contracts.JudgedRight}))(t, contracts.ErrNotFound, "no question")
	refused(owner.FeedbackSubmit(t.Context(), contracts.SubmitFeedback{Question: r.RequestID, Verdict: "good"}))(t, contracts.ErrInvalid, "wrong")
	must(owner.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: contracts.RequestSubmitFeedback, RequestID: "guess", RequestPayload: []byte(`{"ok": true}`)}))(t)
	owner.await("guess").fails(`"verdict": "wrong"`)
}

func testMovedRows(t *testing.T, owner asker) {
	const question = "total quantity of Tea"
	reader, first := owner.person(contracts.RoleReader), owner.ask(question).gives("[[15]]")
	moved := owner.feedback(first, contracts.SubmitFeedback{ExcludeRows: []int{3}, IncludeRows: []int{5}}).gives("[[9]]").
		says(`leaves out 1 row of "orders"`).says(`includes 1 row of "orders"`)
	later := reader.ask(question).gives("[[9]]").says("leaves out 1 row")
	reader.ask(question).gives("[[9]]").says("leaves out 1 row")
	owner.ask("total quantity").gives("[[21]]")
	if strings.Contains(string(later.ResultPayload)+fmt.Sprintf("%s", later.EvidenceList), "excluded") {
		t.Errorf("a reader is shown the rows: %+v", later.Result)
	}

	// Taken back, they still hold for the answers of that time.
	owner.feedback(first, contracts.SubmitFeedback{RestoreRows: []int{3}}).gives("[[19]]")
	owner.feedback(moved, contracts.SubmitFeedback{RestoreAll: true}).gives("[[15]]")
	equal(t, "notes", len(owner.ask(question).gives("[[15]]").UserNotesList), 0)
	equal(t, "evidence", []string{owner.sources(first), owner.sources(moved), owner.sources(later)}, []string{"1 3 4", "1 4 5+", "1 4 5+"})
	owner.replay(moved, contracts.ReplaySame).gives("[[9]]")
	reader.replay(reader.replay(later, contracts.ReplaySame), contracts.ReplaySame).gives("[[9]]").says("leaves out 1 row")
	owner.replay(moved, contracts.ReplayNewest).gives("[[15]]")

	// They outlast a confirmation of the structure, and not a new version.
	owner.feedback(first, contracts.SubmitFeedback{ExcludeRows: []int{1}})
	owner.replay(first, contracts.ReplaySame).gives("[[15]]")
	must(owner.StructureConfirm(t.Context(), contracts.ConfirmStructure{Table: "orders"}))(t)
	owner.ask(question).gives("[[12]]")
	owner.upload("orders", orders)
	owner.ask(question).gives("[[15]]")

	owner.upload("customers", customers)
	joined := owner.ask("total quantity of orders in Lisbon").gives("[[17]]")
	owner.feedback(joined, contracts.SubmitFeedback{Table: "customers", ExcludeRows: []int{3}}).gives("[[13]]")
	owner.feedback(joined, contracts.SubmitFeedback{Table: "customers", IncludeRows: []int{2}}).fails("only those can be included")
	owner.feedback(joined, contracts.SubmitFeedback{Table: "other", ExcludeRows: []int{2}}).fails("the answer rests on")
	owner.feedback(joined, contracts.SubmitFeedback{ExcludeRows: []int{6}}).fails("no row 6")
	owner.feedback(owner.ask("total zorbles"), contracts.SubmitFeedback{ExcludeRows: []int{1}}).fails("no calculated answer")
	refused(owner.FeedbackSubmit(t.Context(), contracts.SubmitFeedback{Question: "q", IncludeRows: []int{1}, ExcludeRows: []int{1}}))(t, contracts.ErrInvalid, "keep it in one")
}

func testConfirmedRows(t *testing.T, owner asker) {
	learner, r := owner.person(contracts.RoleLearner), owner.ask("total quantity of Tea")
	owner.confirm(r, contracts.ConfirmEvidence{Rows: []int{1, 3}}).says("confirmed 2 rows")
	owner.confirm(r, contracts.ConfirmEvidence{Row: 3})
	learner.confirm(r, contracts.ConfirmEvidence{Row: 3})
	learner.confirm(r, contracts.ConfirmEvidence{Row: 1, Withdraw: true})
	learner.confirm(r, contracts.ConfirmEvidence{Rows: []int{2, 4}}).fails("does not rest on 1 row")
	equal(t, "evidence", owner.sources(owner.ask("total quantity of Tea")), "1owner 3owner&confirm-learner 4")
	equal(t, "confirmed rows", owner.quality().ConfirmedRows, 3)
	owner.confirm(r, contracts.ConfirmEvidence{Row: 1, Withdraw: true})
	equal(t, "evidence", owner.sources(r), "1 3owner&confirm-learner 4")
}
