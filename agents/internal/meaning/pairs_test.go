package meaning_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

func TestPairsOfMeaning(t *testing.T) {
	stories(t, map[string]func(user){
		"apply_node_batch": aBatchIsAllOrNone, "precheck_opinion": aPrecheckChangesNothing, "node_detail": aConceptShowsWhatItRestsOn,
		"resolve_meaning_conflict": anAdminPicksAMeaning, "meaning_conflict": aChallengeIsAnnounced, "revert_knowledge": aRevertMends,
		"meaning_opinion": aCorrectionBecomesACandidate, "repeated_rejection": rejectionsRaiseAQuestion,
		"document_registered": aGlossaryBecomesCandidates, "deliberation_question": aDocumentWaitsForItsTable,
		"connectivity_built": shortHeadersGetNames, "structure_changed": aLostColumnTurnsConceptsStale, "deliberate_candidate": candidatesWaitForAPerson,
	})
}

func aBatchIsAllOrNone(u user) {
	batch := `{"changes": [{"text": %q}, {"text": %q}, {"action": "approve", "name": "takings"}, {"action": "add_synonym", "name": %q, "synonyms": ["yield"]}]}`
	u.contains(u.try("concept.apply", batch, gain, takings, "loss").Reason, "nothing was changed", "change 4", `no concept "loss"`)
	u.equal("concepts", u.call("knowledge.tiers", `{"prefix": "meaning/"}`), u.call("knowledge.tiers", `{"prefix": "nothing/"}`))

	u.do("concept.apply", batch, gain, takings, "gain")
	u.contains(fmt.Sprint(u.answers("total yield", "[[174]]").Knowledge), "meaning/orders/gain 1 candidate", "meaning/orders/takings 1 approved")
	u.hears(contracts.EventMeaningChanged, `"used_by":["meaning/orders/gain"]`)

	u.join("lee", contracts.RoleLearner).change("off", "takings")
	u.hears(contracts.EventNodeStateChanged, `"tier":"approved","state":"off"`)
	u.declines("total gain", `built on "takings", which is switched off`)
	u.change("on", "takings")
	u.answers("total gain", "[[174]]")

	events := u.count(contracts.EventMeaningChanged) + u.count(contracts.EventNodeStateChanged)
	u.do("concept.apply", batch, gain, takings, "gain")
	u.equal("events after a repeat", u.count(contracts.EventMeaningChanged)+u.count(contracts.EventNodeStateChanged), events)
	u.change("reject", "gain")
	u.declines("total gain", "was rejected")
}

func aPrecheckChangesNothing(u user) {
	u.define(takings, gain)
	u.answers("total gain", "[[174]]")
	u.answers("total fee", "[[6]]")
	u.declines("how many bulk orders", "")
	u.call("question_set.put", `{"name": "books", "questions": [{"text": "total takings", "expected": 180}]}`)
	u.call("question_set.confirm", `{"name": "books", "wait": "1ms"}`)
	before := u.call("knowledge.list", `{"prefix": "meaning/"}`)

	p := decode[contracts.Precheck](u, u.do("concept.precheck", `{"changes": [{"text": "takings is price"}, {"text": "bulk order means quantity over 10"}]}`).ResultPayload)
	if len(p.Changed) != 2 || len(p.Answered) != 1 || !p.Changed[0].Confirmed {
		u.t.Fatalf("%+v", p)
	}
	u.contains(p.Changed[1].Before, "174")
	u.contains(p.Changed[1].After, "29")
	u.equal("answered", p.Answered[0].Text, "how many bulk orders")
	u.equal("knowledge", u.call("knowledge.list", `{"prefix": "meaning/"}`), before)
}

func aConceptShowsWhatItRestsOn(u user) {
	u.define(takings, gain)
	u.call("task.submit", `{"request_type": "node_detail", "request_id": "plain", "request_payload": {"key": "meaning/orders/takings"}}`)
	u.contains(u.call("task.get", `{"request_id": "plain", "wait": "1m"}`), `"used_by":["meaning/orders/gain"]`, `"by":"owner"`, `"change":"created"`)
	u.equal("expanded", u.show("gain").Expanded.Args[0].Op, contracts.OpMultiply)
	u.call("task.submit", `{"request_type": "node_detail", "request_id": "odd", "request_payload": {"what": 1}}`)
	u.contains(u.call("task.get", `{"request_id": "odd", "wait": "1m"}`), "failed", "A payload is such as")
}

func anAdminPicksAMeaning(u user) {
	ann, bob := u.join("ann", contracts.RoleLearner), u.join("bob", contracts.RoleLearner)
	ann.define(takings)
	bob.define("takings is price plus fee")
	u.equal("disputed", u.show("takings").Concept.Disputed, true)
	u.contains(bob.try("concept.define", `{"text": "takings is fee", "replace": true}`).Reason, "for an admin to decide")
	u.contains(u.try("concept.resolve", `{"name": "takings", "pick": "fee"}`).Reason, "price plus fee (")
	u.do("concept.resolve", `{"name": "takings", "pick": "price plus fee"}`)
	u.answers("total takings", "[[41]]")
	u.contains(u.call("conflict.list", `{}`), `"resolved_by":"owner"`)
}

func aChallengeIsAnnounced(u user) {
	u.do("concept.define", `{"text": %q, "tier": "approved"}`, takings)
	lee := u.join("lee", contracts.RoleLearner)
	lee.define("takings = quantity * price")
	u.equal("supporters of one meaning", len(u.show("takings").Supporters), 2)
	lee.define("takings is price plus fee")
	u.hears(contracts.EventMeaningConflict, "price plus fee")
	u.answers("total takings", "[[180]]")

	lee.do("concept.apply", `{"changes": [{"action": "tell_apart", "name": "takings", "new_name": "charge"}]}`)
	u.equal("disputed", u.show("takings").Concept.Disputed, false)
	u.answers("total charge", "[[41]]")
	u.answers("total takings", "[[180]]")
}

func aRevertMends(u user) {
	u.define(takings, gain)
	u.change("approve", "takings")
	u.define("takings is price")
	u.answers("total gain", "[[29]]")
	u.do("concept.revert", `{"name": "takings"}`)
	u.contains(fmt.Sprint(u.answers("total gain", "[[174]]").Knowledge), "meaning/orders/takings 3 approved")
	u.contains(u.try("concept.revert", `{"name": "takings", "version": 9}`).Reason, "no earlier one")
}

func aCorrectionBecomesACandidate(u user) {
	asked := u.try("question.ask", `{"text": "total takings"}`)
	u.call("feedback.submit", `{"request_id": %q, "verdict": "wrong", "correction": %q}`, asked.RequestID, takings)
	u.hears(contracts.EventMeaningChanged, "takings")
	u.answers("total takings", "[[180]]")
	c := u.show("takings").Concept
	u.equal("standing", fmt.Sprint(c.Source, " ", c.Tier), "feedback candidate")
}

func rejectionsRaiseAQuestion(u user) {
	u.define(takings)
	for _, text := range []string{"total takings", "average takings", "highest takings"} {
		u.call("feedback.submit", `{"request_id": %q, "verdict": "wrong"}`, u.do("question.ask", `{"text": %q}`, text).RequestID)
	}
	u.hears(contracts.EventDeliberationQuestion, "rejected three times")
	u.equal("tier", u.show("takings").Concept.Tier, contracts.TierCandidate)
	u.equal("open", len(u.questions()), 1)
	u.change("confirm", "takings")
	u.equal("open after a person's word", len(u.questions()), 0)
}

func (u user) register(text string) {
	u.t.Helper()
	u.call("document.register", `{"name": "glossary", "text": %q}`, text)
}

func aGlossaryBecomesCandidates(u user) {
	u.register("Gain is takings minus fee.\nTakings is price times quantity.\n\n- Bulk order: quantity over 10\n- Status: where the parcel is\n")
	u.equal("source", u.show("gain").Concept.Document, "glossary")
	u.answers("total gain of bulk orders", "[[97]]")
	u.equal("questions", len(u.questions()), 0)

	u.register("Takings is price plus fee.")
	u.equal("rivals of the same document", len(u.show("takings").Rivals), 0)
	u.answers("total gain", "[[35]]")
}

func aDocumentWaitsForItsTable(u user) {
	u.register("Crowding means inhabitants divided by hectares.\nLoyalty means a warm feeling.")
	u.hears(contracts.EventDeliberationQuestion, "hectares")
	u.equal("open", len(u.questions()), 2)
	u.change("dismiss", "loyalty")

	u.upload("towns", "town,inhabitants,hectares\nOslo,100,4\nBergen,30,3\n")
	u.hears(contracts.EventMeaningChanged, "meaning/towns/crowding")
	u.answers("crowding of Oslo", "[[25]]")
	u.equal("open", len(u.questions()), 0)
	u.equal("asked", u.count(contracts.EventDeliberationQuestion), 2)
}

func shortHeadersGetNames(u user) {
	u.upload("accounts", "holder,bal\nAda,5\nBo,7\n")
	u.hears(contracts.EventMeaningChanged, "meaning/accounts/balance")
	u.answers("total balance", "[[12]]")
	u.equal("concepts", strings.Count(u.call("concept.list", `{}`), `"in_use"`), 1)

	u.upload("funds", "fund,balance\nRed,1\nBlue,2\n")
	u.hears(contracts.EventNodeStateChanged, `"state":"stale"`)
	u.answers("total balance", "[[3]]")
}

func aLostColumnTurnsConceptsStale(u user) {
	u.define(takings, gain)
	u.change("approve", "takings")
	u.upload("orders", orders+"4,shipped,1,1,1\n")
	u.equal("tier after the same shape", u.show("takings").Concept.Tier, contracts.TierApproved)

	u.upload("orders", "order_id,status,price,fee\n1,shipped,10,1\n")
	u.declines("total gain", `built on "takings", which needs the column "quantity"`)
	u.hears(contracts.EventNodeStateChanged, `"state":"stale"`)
	u.equal("tier of what is built on it", u.show("gain").Concept.Tier, contracts.TierCandidate)

	u.upload("orders", orders)
	u.hears(contracts.EventNodeStateChanged, `"tier":"candidate","state":"on"`)
	u.answers("total gain", "[[174]]")
}

func candidatesWaitForAPerson(u user) {
	u.register("We look at the returnables every month.")
	for term, candidate := range map[string]string{"turnover": "price times quantity", "returnables": "every month", "ship": `status contains \"ship\"`} {
		u.contains(u.call("investigation.start", `{"term": %q}`, term), candidate)
	}
	u.equal("concepts", u.call("knowledge.tiers", `{"prefix": "meaning/"}`), u.call("knowledge.tiers", `{"prefix": "nothing/"}`))
}
