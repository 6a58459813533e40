package meaning_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

func TestConcepts(t *testing.T) {
	stories(t, map[string]func(user){
		"circles": circlesAreRefusedByName, "asserted": whatIsAssertedBreaksNothing, "tier": theUsableTierHolds, "names": namesAreToldApart,
		"joined": conceptsReachAlongJoins, "types": allowedTypesHold, "refusals": whatCannotHoldIsRefused,
	})
}

func circlesAreRefusedByName(u user) {
	u.define(takings, gain)
	u.contains(u.try("concept.define", `{"text": "takings is gain plus fee"}`).Reason, "takings -> gain -> takings")
	u.contains(u.try("concept.define", `{"text": "bonus is bonus plus fee"}`).Reason, "bonus -> bonus")
	u.contains(u.try("concept.define", `{"name": "takings", "value": {"op": "concept", "value": "gain"}}`).Reason, "takings -> gain -> takings")
	u.contains(u.try("concept.apply", `{"changes": [{"text": "alpha is beta plus fee"}, {"text": "beta is alpha plus fee"}]}`).Reason, "alpha -> beta -> alpha")
	u.register("Alpha is beta plus fee.\nBeta is alpha plus fee.")
	u.hears(contracts.EventDeliberationQuestion, "in a circle: Alpha")

	u.define("gain is price minus fee", "takings is gain plus fee")
	u.contains(u.try("concept.revert", `{"name": "gain"}`).Reason, "gain -> takings -> gain")
	u.answers("total takings", "[[35]]")
}

func whatIsAssertedBreaksNothing(u user) {
	assert := func(name, value string) {
		u.call("knowledge.assert", `{"key": "meaning/orders/%s", "value": {"name": %[1]q, "table": "orders", "value": %s}}`, name, value)
	}
	twice := `{"op": "add", "args": [{"op": "concept", "value": "meaning/orders/%s"}, {"op": "concept", "value": "meaning/orders/%[1]s"}]}`
	assert("alpha", fmt.Sprintf(twice, "beta"))
	assert("beta", fmt.Sprintf(twice, "alpha"))
	assert("total", `{"op": "column", "column": "price"}`)
	assert("odd", `{"op": "divide"}`)
	assert("level0", `{"op": "column", "column": "fee"}`)
	for i := range 40 {
		assert(fmt.Sprint("level", i+1), fmt.Sprintf(twice, fmt.Sprint("level", i)))
	}
	u.call("knowledge.assert", `{"key": "meaning/other", "value": [1]}`)

	u.answers("total fee", "[[6]]")
	u.declines("total alpha", "alpha -> beta -> alpha")
	u.declines("total odd", "")
	u.contains(u.show("level40").Concept.WhyNot, "over 500 parts")
	u.define("beta is fee")
	u.answers("total alpha", "[[12]]")
}

func theUsableTierHolds(u user) {
	u.call("domain.set", `{"usable_tier": "confirmed"}`)
	u.define(takings, gain)
	u.do("structure.confirm", `{"table": "orders"}`)
	u.change("confirm", "gain")
	u.declines("total gain", `built on "takings", which has the tier candidate`)
	u.change("confirm", "takings")
	u.join("rita", contracts.RoleReader).answers("total gain", "[[174]]")
}

func namesAreToldApart(u user) {
	u.define(takings, gain)
	for _, name := range []string{"takings", "gain", "fee"} {
		u.do("concept.apply", `{"changes": [{"action": "add_synonym", "name": %q, "synonyms": [%q]}]}`, name, map[bool]string{true: "levy", false: "yield"}[name == "fee"])
	}
	u.answers("total levy", "[[6]]")
	u.equal("a shared name", u.try("question.ask", `{"text": "total yield"}`).ResultStatus, contracts.ResultNeedsUser)
	u.do("concept.apply", `{"changes": [{"action": "tell_apart", "name": "gain", "other": "takings", "new_name": "proceeds"}]}`)
	u.answers("total yield", "[[174]]")
	u.answers("total proceeds", "[[180]]")
	u.define("takings is fee")
	u.answers("total gain", "[[174]]")
}

func conceptsReachAlongJoins(u user) {
	u.upload("parcels", "parcel_id,order_id,postage\np1,1,4\np2,2,6\n")
	u.define(takings, "outlay is takings plus postage")
	u.equal("table", u.show("outlay").Concept.Table, "parcels")
	u.answers("total outlay", "[[90]]")
}

func allowedTypesHold(u user) {
	lee := u.join("lee", contracts.RoleLearner, "sales")
	lee.upload("visits", "visit_id,minutes\n1,30\n2,60\n")
	u.define(takings)
	u.register("Loyalty means a warm feeling.")
	lee.define("double time is minutes times 2")
	lee.upload("visits", "visit_id,minutes\n1,30\n")
	lee.answers("total double time", "[[60]]")
	told := lee.call("concept.list", `{}`) + lee.call("concept.questions", `{}`) + lee.call("concept.get", `{"name": "taking"}`) + lee.call("event.list", `{}`)
	u.equal("told of another data type", strings.Contains(told, "takings") || strings.Contains(told, "oyalty"), false)
	u.equal("questions", len(u.questions()), 1)
	u.answers("total takings", "[[180]]")
}

func whatCannotHoldIsRefused(u user) {
	u.upload("bills", "bill_id,amount,tax\n1,5,1\n")
	u.define(takings, gain, "revenue is amount minus tax")
	u.change("off", "revenue")
	u.contains(fmt.Sprint(u.try("question.ask", `{"text": "total revenue"}`).UserNotesList), `"revenue" is not used, as it is switched off`)
	for input, reason := range map[string]string{
		`{"text": "hello there"}`:                                                        "defines nothing",
		`{"text": "bonus is price times luck"}`:                                          `"luck"`,
		`{"text": "fee is price times 2"}`:                                               "is a column",
		`{"name": "total", "means": "price"}`:                                            "in every question",
		`{"name": "bonus", "means": "price", "table": "other"}`:                          `no table "other"`,
		`{"name": "bonus", "table": "orders", "value": {"op": "column", "column": "x"}}`: `the column "x"`,
		`{"text": "takings means status is shipped"}`:                                    `"gain" is built on "takings"`,
	} {
		u.contains(u.try("concept.define", "%s", input).Reason, reason)
	}
	u.contains(u.try("concept.apply", `{"changes": [{"action": "approve", "name": "gain", "version": 2}]}`).Reason, "at version 1, not 2")
}
