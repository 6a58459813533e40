package access_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

// statuses has what each operation answers to, in this order: a server admin with no
// role, an admin, a learner, a reader, an agent, another domain's admin, and no
// token. A $word in the input stands for something that is made for the call.
var statuses = map[string]struct{ want, input string }{
	"account.create":           {"200 403 403 403 403 403 401", `{"name": "$new", "kind": "person"}`},
	"account.disable":          {"200 403 403 403 403 403 401", `{"name": "$person"}`},
	"account.enable":           {"200 403 403 403 403 403 401", `{"name": "$disabled"}`},
	"account.list":             {"200 403 403 403 403 403 401", ``},
	"account.reset":            {"200 403 403 403 403 403 401", `{"name": "$person"}`},
	"account.set_server_admin": {"200 403 403 403 403 403 401", `{"name": "$person"}`},
	"account.whoami":           {"200 200 200 200 200 200 401", ``},
	"agent.create":             {"404 200 403 403 403 404 401", `{"name": "$new"}`},
	"approval.decide":          {"404 200 403 403 403 404 401", `{"id": "$approval", "approve": true, "plan_hash": "$hash"}`},
	"approval.get":             {"404 200 200 403 200 404 401", `{"id": "$approval"}`},
	"approval.list":            {"404 200 200 403 200 404 401", ``},
	"approval.request":         {"404 200 200 403 200 404 401", `{"action": "a", "plan": 1}`},
	"approval.revoke":          {"404 200 200 403 200 404 401", `{"id": "$approval"}`},
	"approval.use":             {"404 200 200 403 200 404 401", `{"id": "$approved", "action": "a", "plan": 1}`},
	"asset.adopt":              {"200 403 403 403 403 403 401", `{"kind": "formula", "name": "$new", "text": "a times b"}`},
	"asset.list":               {"200 200 200 200 200 200 401", ``},
	"asset.remove":             {"200 403 403 403 403 403 401", `{"kind": "formula", "name": "$asset"}`},
	"choice.answer":            {"404 200 200 200 200 404 401", `{"request_id": "$asking", "answer": 1}`},
	"choice.list":              {"404 200 200 200 200 404 401", ``},
	"concept.apply":            {"404 200 200 403 403 404 401", `{"changes": [{"action": "off", "name": "a"}]}`},
	"concept.define":           {"404 200 200 403 403 404 401", `{"name": "bonus", "means": "a"}`},
	"concept.get":              {"404 200 200 403 200 404 401", `{"name": "a"}`},
	"concept.list":             {"404 200 200 403 200 404 401", ``},
	"concept.precheck":         {"404 200 200 403 403 404 401", `{"name": "bonus", "means": "a"}`},
	"concept.questions":        {"404 200 200 403 200 404 401", ``},
	"concept.resolve":          {"404 200 403 403 403 404 401", `{"name": "a", "pick": "b"}`},
	"concept.revert":           {"404 200 200 403 403 404 401", `{"name": "a"}`},
	"conflict.get":             {"404 200 200 403 200 404 401", `{"id": "$conflict"}`},
	"conflict.list":            {"404 200 200 403 200 404 401", ``},
	"conflict.resolve":         {"404 200 403 403 403 404 401", `{"id": "$conflict", "pick": 1}`},
	"contract.get":             {"404 200 200 200 200 404 401", `{"kind": "request", "name": "$contract"}`},
	"contract.pairs":           {"404 200 200 200 200 404 401", ``},
	"contract.list":            {"404 200 200 200 200 404 401", ``},
	"contract.put":             {"404 200 403 403 403 404 401", `{"kind": "request", "name": "$new"}`},
	"domain.create":            {"200 403 403 403 403 403 401", `{"name": "$new", "admin": "owner"}`},
	"domain.begin_export":      {"404 200 403 403 403 404 401", ``},
	"domain.begin_import":      {"200 403 403 403 403 403 401", `{"name": "$new", "admin": "owner"}`},
	"domain.cancel_import":     {"200 403 403 403 403 403 401", `{"id": "$import"}`},
	"domain.choose_carryover":  {"404 200 403 403 403 404 401", `{"source": "none"}`},
	"domain.export":            {"404 200 403 403 403 404 401", ``},
	"domain.finish_import":     {"200 403 403 403 403 403 401", `{"id": "$import", "header": ` + bundleHeader + `}`},
	"domain.get_carryover":     {"404 200 403 403 403 404 401", `{"source": "$source"}`},
	"domain.import":            {"200 403 403 403 403 403 401", emptyBundle()},
	"domain.list_carryover":    {"404 200 403 403 403 404 401", ``},
	"domain.put_import":        {"200 403 403 403 403 403 401", `{"id": "$import", "records": [{"value": {"key": "k", "value": 1}}]}`},
	"domain.read_export":       {"404 200 403 403 403 404 401", ``},
	"domain.reset":             {"404 200 403 403 403 404 401", ``},
	"domain.get":               {"404 200 200 200 200 404 401", ``},
	"domain.list":              {"200 200 200 200 200 200 401", ``},
	"domain.set":               {"404 200 403 403 403 404 401", `{"max_depth": 9}`},
	"event.list":               {"404 200 200 403 200 404 401", ``},
	"event.publish":            {"404 200 200 403 200 404 401", `{"event_type": "e"}`},
	"event.stream":             {"404 200 200 403 200 404 401", `{"wait": "1ms"}`},
	"evidence.get":             {"404 200 200 403 403 404 401", `{"request_id": "$question"}`},
	"evidence.confirm":         {"404 200 200 403 403 404 401", `{"request_id": "$question", "row": 1}`},
	"feedback.submit":          {"404 200 200 403 403 404 401", `{"request_id": "$question", "verdict": "right"}`},
	"feedback.list":            {"404 200 200 403 403 404 401", ``},
	"demand.list":              {"404 200 200 403 200 404 401", ``},
	"demand.close":             {"404 200 200 403 403 404 401", `{"term": "$demand"}`},
	"metrics.read":             {"200 403 403 403 403 403 401", ``},
	"preference.list":          {"404 200 200 200 200 404 401", ``},
	"preference.forget":        {"404 200 200 200 200 404 401", `{"every": true}`},
	"quality.get":              {"404 200 200 200 200 404 401", ``},
	"graph.forget":             {"404 200 403 403 403 404 401", `{"from": "$new"}`},
	"graph.get":                {"404 200 200 200 200 404 401", ``},
	"finding.list":             {"404 200 200 200 200 404 401", ``},
	"gate.clear":               {"404 200 403 403 403 404 401", ``},
	"gate.get":                 {"404 200 200 200 200 404 401", ``},
	"gate.set":                 {"404 200 403 403 403 404 401", `{"allow_self": true}`},
	"graph.observe":            {"404 200 200 403 200 404 401", ``},
	"investigation.get":        {"404 200 200 403 200 404 401", `{"id": $investigation}`},
	"investigation.list":       {"404 200 200 403 200 404 401", ``},
	"investigation.review":     {"404 200 200 403 403 404 401", `{"id": $investigation, "dismiss": true}`},
	"investigation.start":      {"404 200 200 403 403 404 401", `{"term": "revenue", "wait": "1ms"}`},
	"invite.create":            {"200 403 403 403 403 403 401", ``},
	"invite.list":              {"200 403 403 403 403 403 401", ``},
	"invite.revoke":            {"200 403 403 403 403 403 401", `{"id": "$invite"}`},
	"keys.rotate":              {"200 403 403 403 403 403 401", ``},
	"knowledge.assert":         {"404 200 200 403 200 404 401", `{"key": "$new", "value": 1}`},
	"knowledge.get":            {"404 200 200 403 200 404 401", `{"key": "$fact"}`},
	"knowledge.history":        {"404 200 200 403 200 404 401", `{"key": "$fact"}`},
	"knowledge.list":           {"404 200 200 403 200 404 401", ``},
	"knowledge.revert":         {"404 200 200 403 403 404 401", `{"key": "$fact", "version": 1}`},
	"knowledge.search":         {"404 200 200 403 200 404 401", `{"query": "n"}`},
	"knowledge.tiers":          {"404 200 200 200 200 404 401", ``},
	"knowledge.transition":     {"404 200 200 403 403 404 401", `{"key": "$fact", "version": 2, "to": "approved"}`},
	"lease.check":              {"404 200 200 403 200 404 401", `{"fence": $fence}`},
	"lease.release":            {"404 200 200 403 200 404 401", `{"fence": $fence}`},
	"lease.renew":              {"404 200 200 403 200 404 401", `{"fence": $fence}`},
	"ledger.checkpoint":        {"404 200 200 200 200 404 401", ``},
	"ledger.list":              {"404 200 200 200 200 404 401", ``},
	"ledger.proof":             {"404 200 200 200 200 404 401", `{"seq": 1}`},
	"llm.clear_policy":         {"404 200 403 403 403 404 401", ``},
	"llm.get_policy":           {"404 200 403 403 403 404 401", ``},
	"llm.set_policy":           {"404 200 403 403 403 404 401", `{"url": "https://model.example.com/v1", "model": "small", "api_key": "sk-secret", "egress": "nothing", "monthly_cap": 1.5}`},
	"lock.acquire":             {"404 200 200 403 200 404 401", `{"name": "$new"}`},
	"lock.break":               {"404 200 403 403 403 404 401", `{"name": "$lock"}`},
	"lock.list":                {"404 200 200 403 200 404 401", ``},
	"person.add":               {"404 403 403 403 403 404 401", `{"name": "$new", "role": "reader"}`}, // it takes both kinds of admin in one
	"proposal.get":             {"404 200 200 403 200 404 401", `{"id": "$proposal"}`},
	"proposal.list":            {"404 200 200 403 200 404 401", ``},
	"proposal.propose":         {"404 200 200 403 200 404 401", `{"value": 1}`},
	"proposal.vote":            {"404 200 200 403 200 404 401", `{"id": "$proposal", "vote": "yes"}`},
	"quarantine.lift":          {"404 200 403 403 403 404 401", `{"voter": "agent:$quarantined"}`},
	"question.ask":             {"404 200 200 200 200 404 401", `{"text": "how many?", "wait": 0}`},
	"question.get":             {"404 200 200 200 200 404 401", `{"request_id": "$question"}`},
	"question.replay":          {"404 200 200 200 200 404 401", `{"request_id": "$question", "wait": 0}`},
	"question_set.confirm":     {"404 200 200 403 403 404 401", `{"name": "$set", "wait": 0}`},
	"question_set.delete":      {"404 200 200 403 403 404 401", `{"name": "$set"}`},
	"question_set.get":         {"404 200 200 403 200 404 401", `{"name": "$set"}`},
	"question_set.list":        {"404 200 200 403 200 404 401", ``},
	"question_set.put":         {"404 200 200 403 403 404 401", `{"name": "set", "questions": [{"text": "how many?"}]}`},
	"evaluation.get":           {"404 200 200 403 200 404 401", `{"target": "$evaluated"}`},
	"evaluation.list":          {"404 200 200 403 200 404 401", ``},
	"evaluation.run":           {"404 200 200 403 403 404 401", `{"wait": 0}`},
	"suggestion.list":          {"404 200 200 200 200 404 401", ``},
	"reputation.list":          {"404 200 200 403 200 404 401", ``},
	"role.assign":              {"404 200 403 403 403 404 401", `{"account": "$person", "role": "reader"}`},
	"role.list":                {"404 200 200 200 200 404 401", ``},
	"role.remove":              {"404 200 403 403 403 404 401", `{"account": "$reader"}`},
	"schedule.ask":             {"404 200 403 403 403 404 401", `{"name": "$schedule"}`},
	"schedule.fire":            {"404 200 403 403 403 404 401", `{"name": "$schedule"}`},
	"schedule.get":             {"404 200 200 200 200 404 401", `{"name": "$schedule"}`},
	"schedule.list":            {"404 200 200 200 200 404 401", ``},
	"schedule.put":             {"404 200 200 403 403 404 401", `{"name": "$new", "subject": "a", "trigger": "cron"}`},
	"schedule.rotate":          {"404 200 200 403 403 404 401", `{"name": "$schedule"}`},
	"signin.create":            {"200 200 200 200 403 200 401", ``},
	"signin.redeem":            {"403 403 403 403 403 403 401", ``}, // it takes a link
	"state.delete":             {"404 200 200 403 200 404 401", `{"key": "$key"}`},
	"state.get":                {"404 200 200 403 200 404 401", `{"key": "$key"}`},
	"state.list":               {"404 200 200 403 200 404 401", ``},
	"state.put":                {"404 200 200 403 200 404 401", `{"key": "k", "value": 1}`},
	"structure.confirm":        {"404 200 200 403 403 404 401", `{"table": "$table"}`},
	"structure.edit":           {"404 200 200 403 403 404 401", `{"table": "$table", "header_line": 1}`},
	"structure.revert":         {"404 200 200 403 403 404 401", `{"key": "structure/table/t", "wait": 0}`},
	"structure.get":            {"404 200 200 403 403 404 401", `{"table": "$table"}`},
	"subscription.delete":      {"404 200 403 403 403 404 401", `{"name": "$subscription"}`},
	"subscription.deliveries":  {"404 200 403 403 403 404 401", `{"name": "$subscription"}`},
	"subscription.get":         {"404 200 403 403 403 404 401", `{"name": "$subscription"}`},
	"subscription.list":        {"404 200 403 403 403 404 401", ``},
	"subscription.put":         {"404 200 403 403 403 404 401", `{"name": "$new", "event_types": ["never"], "request_type": "a"}`},
	"subscription.rotate":      {"404 200 403 403 403 404 401", `{"name": "$subscription"}`},
	"swarm.backup":             {"200 403 403 403 403 403 401", ``},
	"swarm.ca":                 {"200 200 200 200 200 200 401", ``},
	"swarm.doctor":             {"200 403 403 403 403 403 401", ``},
	"swarm.leave":              {"409 403 403 403 403 403 401", ``},                 // the last voter stays
	"swarm.remove":             {"404 403 403 403 403 403 401", `{"name": "$new"}`}, // there is no such member
	"swarm.status":             {"200 200 200 200 200 200 401", ``},
	"document.delete":          {"404 200 200 403 403 404 401", `{"name": "$document"}`},
	"document.get":             {"404 200 200 403 403 404 401", `{"name": "$document"}`},
	"document.list":            {"404 200 200 403 403 404 401", ``},
	"document.register":        {"404 200 200 403 403 404 401", `{"name": "d", "text": "Notes."}`},
	"table.begin_upload":       {"404 200 200 403 403 404 401", `{"name": "t"}`},
	"table.cancel_upload":      {"404 200 200 403 403 404 401", `{"name": "t", "upload": "$upload"}`},
	"table.delete":             {"404 200 200 403 403 404 401", `{"name": "$table"}`},
	"table.finish_upload":      {"404 200 200 403 403 404 401", `{"table": {"name": "t"}, "upload": "$upload", "digest": "$digest"}`},
	"table.get":                {"404 200 200 403 403 404 401", `{"name": "$table"}`},
	"table.get_chunk":          {"404 200 200 403 403 404 401", `{"name": "t", "upload": "$version"}`},
	"table.get_upload":         {"404 200 200 403 403 404 401", `{"name": "t", "upload": "$upload"}`},
	"table.list":               {"404 200 200 200 200 404 401", ``},
	"table.put_chunk":          {"404 200 200 403 403 404 401", `{"name": "t", "upload": "$upload", "index": 1, "data": "YQ=="}`},
	"table.upload":             {"404 200 200 403 403 404 401", smallTable},
	"task.bid":                 {"404 200 200 403 200 404 401", `{"request_id": "$bidding", "cost": 1}`},
	"task.biddable":            {"404 200 200 403 200 404 401", `{"types": ["a"]}`},
	"task.cancel":              {"404 200 200 403 200 404 401", `{"request_id": "$task"}`},
	"task.claim":               {"404 200 200 403 200 404 401", `{"types": ["$task"]}`},
	"task.complete":            {"404 200 200 403 200 404 401", `{"fence": $fence}`},
	"task.count":               {"404 200 200 403 200 404 401", ``},
	"task.get":                 {"404 200 200 403 200 404 401", `{"request_id": "$task"}`},
	"task.list":                {"404 200 200 403 200 404 401", ``},
	"task.retry":               {"404 200 200 403 200 404 401", `{"request_id": "$canceled"}`},
	"task.submit":              {"404 200 200 403 200 404 401", `{"request_type": "a"}`},
	"token.create":             {"200 200 200 200 200 200 401", ``},
	"token.list":               {"200 200 200 200 200 200 401", ``},
	"token.revoke":             {"200 200 200 200 200 200 401", `{"id": "$token"}`},
}

// cast is the callers, in the order of statuses.
type cast struct {
	owner user
	users []user
	made  int

	importing string
	hasSource bool
}

func newCast(t *testing.T) *cast {
	owner := ownerOf(t, start(t, ""))
	c := &cast{owner: owner, users: []user{owner.person("server_admin")}}
	owner.do("account.set_server_admin", `{"name": "server_admin"}`)
	for _, role := range []string{"admin", "learner", "reader"} {
		c.users = append(c.users, owner.person(role))
		owner.do("role.assign", `{"account": %q, "role": %[1]q}`, role)
	}
	c.users = append(c.users, owner.as("agent", owner.do("agent.create", `{"name": "agent"}`).Token), owner.person("stranger"), owner.as("nobody", ""))
	owner.do("domain.create", `{"name": "elsewhere", "admin": "stranger"}`)
	owner.do("gate.set", `{"allow_self": true}`)
	return c
}

// fill makes what an input names. Work is the caller's own, from a time when it
// had a role that could: so only its role now can be the reason for a refusal.
func (c *cast) fill(u user, input string) string {
	if u.token == "" {
		u = c.owner
	}
	return regexp.MustCompile(`\$[a-z]+`).ReplaceAllStringFunc(input, func(word string) string {
		c.made++
		name := "n" + strconv.Itoa(c.made)
		if made := c.makeAsOwner(word, name); made != "" {
			return made
		}
		switch u.name {
		case "reader":
			c.owner.do("role.assign", `{"account": "reader", "role": "learner"}`)
			defer c.owner.do("role.assign", `{"account": "reader", "role": "reader"}`)
		case "server_admin", "stranger":
			c.owner.do("role.assign", `{"account": %q, "role": "learner"}`, u.name)
			defer c.owner.do("role.remove", `{"account": %q}`, u.name)
		}
		return c.makeWork(u, word, name)
	})
}

func (c *cast) makeAsOwner(word, name string) string {
	switch word {
	case "$new":
	case "$person":
		c.owner.person(name)
	case "$disabled":
		c.owner.do("account.disable", `{"name": %q}`, c.owner.person(name).name)
	case "$reader":
		c.owner.do("person.add", `{"name": %q, "role": "reader"}`, name)
	case "$invite":
		return c.owner.do("invite.create", "").ID
	case "$hash":
		return c.owner.ask().PlanHash
	case "$fact", "$conflict":
		c.owner.do("knowledge.assert", `{"key": %q, "value": 1}`, name)
		if rival := c.owner.do("knowledge.assert", `{"key": %q, "value": 2}`, name); word == "$conflict" {
			return rival.Conflict.ID
		}
	case "$table":
		c.owner.upload(name, smallTable)
	case "$demand":
		c.owner.upload(name, smallTable)
		c.owner.do("question.ask", `{"text": "total zorbles", "table": %q}`, name)
		return "zorbles"
	case "$investigation":
		c.owner.do("investigation.start", `{"term": "revenue"}`)
		return "1"
	case "$set":
		c.owner.do("question_set.put", `{"name": "set", "questions": [{"text": "how many?"}]}`)
		return "set"
	case "$evaluated":
		if c.owner.try("question_set.get", `{"name": "evaluated"}`).status != http.StatusOK {
			c.owner.evaluate("evaluated", "how many?")
		}
		return "evaluated"
	case "$document":
		c.owner.do("document.register", `{"name": %q, "text": "Notes."}`, name)
	case "$version":
		return c.owner.upload("t", smallTable)
	case "$digest":
		return digestOfSmallTable()
	case "$asset", "$import", "$source":
		return c.makeForLifeCycle(word, name)
	case "$quarantined":
		c.owner.signBothWays(name)
	case "$contract":
		c.owner.do("contract.put", `{"kind": "request", "name": %q}`, name)
	case "$schedule":
		c.owner.do("gate.set", `{"allow_self": true}`)
		c.owner.do("schedule.put", `{"name": %q, "subject": "a", "trigger": "manual", "request_type": "a"}`, name)
	case "$subscription":
		c.owner.do("subscription.put", `{"name": %q, "event_types": ["never"], "webhook": {"url": "https://hooks.invalid/"}}`, name)
	default:
		return ""
	}
	return name
}

func (c *cast) makeWork(u user, word, name string) string {
	submit := func() { u.do("task.submit", `{"request_type": %q, "request_id": %[1]q}`, name) }
	claim := func() uint64 {
		submit()
		return u.do("task.claim", `{"types": [%q], "lease": "1h"}`, name).Tasks[0].Fence
	}
	switch word {
	case "$token":
		return u.do("token.create", "").ID
	case "$approval":
		return u.ask().ID
	case "$approved":
		asked := u.ask()
		c.owner.do("approval.decide", `{"id": %q, "approve": true, "plan_hash": %q}`, asked.ID, asked.PlanHash)
		return asked.ID
	case "$proposal":
		return u.do("proposal.propose", `{"value": 1, "voters": ["agent:%s"], "timeout": "1h", "wait": 0}`, u.name).ID
	case "$upload":
		if u.name == "agent" { // it can never have begun one
			u = c.owner
		}
		return u.beginUpload()
	case "$key":
		u.do("state.put", `{"key": %q, "value": 1}`, name)
	case "$lock":
		u.do("lock.acquire", `{"name": %q, "lease": "1h"}`, name)
	case "$task":
		submit()
	case "$question":
		c.owner.uploadWord(name, "cell")
		u.answered(name, name)
	case "$bidding":
		u.do("task.submit", `{"request_type": %q, "request_id": %[1]q, "bidding": "1h"}`, name)
	case "$canceled":
		submit()
		u.do("task.cancel", `{"request_id": %q}`, name)
	case "$fence":
		return fmt.Sprint(claim())
	case "$asking":
		u.do("task.complete", `{"fence": %d, "result_status": "needs_user", "result_payload": {"question": "?"}}`, claim())
	default:
		u.t.Fatalf("nothing makes %s", word)
	}
	return name
}

func (u user) ask() contracts.Approval {
	return u.do("approval.request", `{"action": "a", "plan": 1}`).Approval
}

func TestEveryOperationAnswersEveryCallerAsWrittenHere(t *testing.T) {
	c := newCast(t)
	narrowed := c.owner.as("a narrowed token", c.owner.do("token.create", `{"only": ["state.get:nothing"]}`).Token)
	link := c.owner.as("a link", secretOf(c.owner.do("signin.create", "").Link))
	if len(statuses) > len(contracts.Operations()) {
		t.Error("this test has a line for an operation that is gone")
	}
	for _, op := range resetsLast(contracts.Operations()) {
		name := op.Name()
		line, ok := statuses[name]
		if !ok {
			t.Errorf("%s is not in this test: add its line", name)
			continue
		}
		var got []string
		for _, u := range c.users {
			a := u.try(name, "%s", c.fill(u, line.input))
			got = append(got, strconv.Itoa(a.status))
			if a.status == http.StatusNotFound && !op.SwarmWide() && !strings.Contains(a.Detail, `no domain "default"`) {
				t.Errorf("%s let %s in: %s", name, u.name, a.body)
			}
		}
		if strings.Join(got, " ") != line.want {
			t.Errorf("%s: got %s, want %s", name, got, line.want)
		}

		// Both are the owner's, who may do it all.
		input := c.fill(c.owner, line.input)
		if a := narrowed.try(name, "%s", input); strings.Contains(a.Detail, "is narrowed") == (name == "account.whoami" || name == "swarm.ca") {
			t.Errorf("%s by %s: %d %s", name, narrowed.name, a.status, a.Detail)
		}
		if a := link.try(name, "%s", input); (a.status == http.StatusUnauthorized) == (name == "signin.redeem" || name == "swarm.ca") {
			t.Errorf("%s by %s: %d %s", name, link.name, a.status, a.Detail)
		}
	}

	for _, name := range []string{"ledger.list", "ledger.checkpoint", "ledger.proof", "role.list", "task.submit"} {
		want := "404 404 404 404 404 404 401"
		if strings.HasPrefix(name, "ledger.") {
			want = "200 404 404 404 404 404 401"
		}
		var got []string
		for _, u := range c.users {
			got = append(got, strconv.Itoa(u.in("_swarm").try(name, "%s", statuses[name].input).status))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s on the swarm's ledger: got %s, want %s", name, got, want)
		}
	}
}
