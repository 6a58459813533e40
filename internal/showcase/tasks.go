package showcase

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// The request types that [Shop.Run] goes on doing.
const (
	backUp         = "back_up"
	syncPrices     = "sync_prices"
	sendDigest     = "send_digest"
	answerTicket   = "answer_ticket"
	explainFailure = "explain_failure"
	notifyOnCall   = "notify_on_call"
)

// term is long enough for a look at a domain in which [Shop.Run] does not run.
const term = contracts.Duration(time.Hour)

var tickets = []string{
	"Where is my parcel?", "Change of delivery address", "The invoice lacks our VAT number",
	"Is the rooibos organic?", "Wholesale prices for a second cafe", "The discount code is refused",
}

// release is a delegation tree, three levels deep and half done.
func (s *script) release() {
	root := s.submit(s.manager, contracts.SubmitTask{RequestID: "gift-cards", RequestType: "plan_feature", RequestPayload: raw(`{"feature":"Gift cards at the checkout"}`)})
	s.keep(s.planner, "plan_feature", raw(`{"step":"waiting for the checkout page","parts_done":2,"parts":4}`))
	child := func(parent string, by *client.Client, id, requestType string, payload json.RawMessage, after ...string) string {
		return s.submit(by, contracts.SubmitTask{RequestID: root + "-" + id, CauseRef: parent, RequestType: requestType, RequestPayload: payload, DependsOn: after})
	}

	child(root, s.planner, "rules", "research", raw(`{"question":"How long must a gift card stay valid?"}`))
	s.finish(s.researcher, "research", contracts.CompleteTask{
		ResultPayload: raw(`{"valid_years":3}`), EvidenceList: []json.RawMessage{raw(`{"source":"terms of sale","section":7}`)},
	})

	api := child(root, s.planner, "api", "write_code", raw(`{"change":"Issue and redeem gift cards"}`))
	s.stumble(s.coder, "write_code", "3 of 212 tests failed: a card could be redeemed twice")
	fence := s.claim(s.coder, "write_code")
	child(api, s.coder, "api-review", "review_code", raw(`{"branch":"gift-cards-api"}`))
	s.finish(s.reviewer, "review_code", contracts.CompleteTask{ResultPayload: raw(`{"verdict":"approve"}`), UserNotesList: []string{"The balance could use an index."}})
	do(s, s.coder, contracts.TaskComplete, contracts.CompleteTask{Fence: fence, ResultPayload: raw(`{"branch":"gift-cards-api","files_changed":14}`)})

	page := child(root, s.planner, "page", "write_code", raw(`{"change":"A field for the card's code at the checkout"}`))
	s.keep(s.coder, "write_code", raw(`{"step":"running the tests","files_changed":6}`))
	child(page, s.coder, "page-review", "review_code", raw(`{"branch":"gift-cards-page"}`))
	child(root, s.planner, "staging", "deploy_staging", raw(`{"version":"2.14.0"}`), api, page)
}

// backlog has a task in each of the states and outcomes that the release lacks.
func (s *script) backlog() {
	for i := range 2 * len(tickets) {
		s.submit(s.planner, ticket(i))
		s.finish(s.support, answerTicket, contracts.CompleteTask{ResultPayload: raw(`{"replied":true}`)})
	}
	s.submit(s.owner, contracts.SubmitTask{RequestType: answerTicket, RequestPayload: raw(`{"subject":"Two of six teapots arrived broken","order":1203}`)})
	s.finish(s.support, answerTicket, contracts.CompleteTask{
		ResultStatus:  contracts.ResultNeedsUser,
		ResultPayload: raw(`{"question":"Two of the six teapots in order 1203 arrived broken. What do we offer?","options":["Send two new ones","Refund the two","Refund the order"]}`),
	})

	s.submit(s.planner, contracts.SubmitTask{RequestType: "check_links", RequestPayload: raw(`{"section":"recipes"}`), MaxAttempts: 3})
	for range 3 {
		s.stumble(s.researcher, "check_links", "the recipes section answered 503")
	}
	s.submit(s.analyst, contracts.SubmitTask{RequestType: "translate", RequestPayload: raw(`{"page":"Brewing guide","into":["de","fr","pt"]}`)})
	s.finish(s.researcher, "translate", contracts.CompleteTask{
		ResultStatus: contracts.ResultPartial, ResultPayload: raw(`{"translated":["de","fr"]}`), FailedUnitsList: []string{"pt"}, Reason: "there is no Portuguese glossary",
	})
	dropped := s.submit(s.analyst, contracts.SubmitTask{RequestType: "translate", RequestPayload: raw(`{"page":"Summer sale","into":["de"]}`)})
	do(s, s.analyst, contracts.TaskCancel, contracts.CancelTask{RequestID: dropped, Reason: "The sale is put off."})
	s.submit(s.analyst, contracts.SubmitTask{RequestType: "translate", RequestPayload: raw(`{"page":"Gift cards","into":["de","fr"]}`), NotBefore: contracts.When{In: day}})

	auction := s.submit(s.planner, contracts.SubmitTask{RequestType: "describe_products", RequestPayload: raw(`{"products":48}`), Bidding: day})
	do(s, s.researcher, contracts.TaskBid, contracts.PlaceBid{RequestID: auction, Cost: "1.80"})
	do(s, s.support, contracts.TaskBid, contracts.PlaceBid{RequestID: auction, Cost: "2.40"})
}

func (s *script) locks() {
	hold := func(agent *client.Client, name string, slots int) {
		held := do(s, agent, contracts.LockAcquire, contracts.AcquireLock{Name: name, Slots: slots, Lease: term})
		s.leases = append(s.leases, lease{agent, held.Fence})
	}
	hold(s.coder, "repo/web-shop/checkout", 1)
	hold(s.deployer, "environment/staging", 1)
	hold(s.researcher, "browser-pool", 4)
	hold(s.support, "browser-pool", 4)
}

func ticket(n int) contracts.SubmitTask {
	return contracts.SubmitTask{RequestType: answerTicket, RequestPayload: raw(`{"ticket":%d,"subject":%q}`, 4100+n, tickets[n%len(tickets)])}
}

func (s *script) submit(who *client.Client, task contracts.SubmitTask) (id string) {
	return do(s, who, contracts.TaskSubmit, task).Task.Request.RequestID
}

func (s *script) claim(agent *client.Client, requestType string) (fence uint64) {
	claimed := do(s, agent, contracts.TaskClaim, contracts.ClaimTasks{Types: []string{requestType}, Lease: term, Wait: patience})
	if len(claimed.Tasks) == 0 {
		s.check(requestType, errors.New("another worker took the task"))
		return 0
	}
	return claimed.Tasks[0].Fence
}

func (s *script) finish(agent *client.Client, requestType string, result contracts.CompleteTask) {
	result.Fence = s.claim(agent, requestType)
	do(s, agent, contracts.TaskComplete, result)
}

// stumble spends one attempt.
func (s *script) stumble(agent *client.Client, requestType, reason string) {
	s.finish(agent, requestType, contracts.CompleteTask{
		ResultStatus: contracts.ResultFailed, Reason: reason, Retry: true, RetryAfter: contracts.Duration(time.Millisecond),
	})
}

// keep claims a task, and leaves it in the agent's hands.
func (s *script) keep(agent *client.Client, requestType string, progress json.RawMessage) {
	fence := s.claim(agent, requestType)
	do(s, agent, contracts.LeaseRenew, contracts.RenewLease{Fence: fence, Progress: progress})
	s.leases = append(s.leases, lease{agent, fence})
}
