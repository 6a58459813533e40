package proposals

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/reputation"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// fairTimeout is the least time in which a vote can be expected. Without it a
// proposer could cost others reputation by giving them no time.
const fairTimeout = timers.Second

var closingEvents = map[contracts.Outcome]*contracts.EventType{
	contracts.OutcomeAccepted: contracts.EventProposalAccepted,
	contracts.OutcomeRejected: contracts.EventProposalRejected,
	contracts.OutcomeTimedOut: contracts.EventProposalTimedOut,
}

func (p *proposal) close(tx *store.Tx, outcome contracts.Outcome, closure contracts.Closure) {
	for _, key := range p.indexKeys() {
		index.Delete(tx, key)
	}
	for i := range p.seats {
		if p.seats[i].vote == "" {
			p.stopAwaiting(tx, &p.seats[i])
		}
	}
	p.timer().Cancel(tx)
	p.countOpen(tx, -1)
	p.outcome, p.closure, p.closedAt = outcome, closure, tx.Now
	rule, t := p.count()
	ledger.Append(tx, contracts.LedgerProposalClosed, "", p.id, p.detail().Text("outcome", string(outcome)).TextIfAny("reason", string(closure)).
		Number("yes", t.Yes).Number("no", t.No).Number("needed", rule.Needed(t.Total())))
	p.enter(tx, closingEvents[outcome], "")
	tx.WakeAll(waitKey(tx, p.id))
	p.retain(tx)
	if outcome == contracts.OutcomeAccepted && p.topic != "" {
		p.takeTopic(tx)
	}
}

// TimeOut is the callback of timers.ProposalTimeout. Voters that could not vote
// because the swarm was away get their whole time again from when it came back:
// once, so that no run of elections keeps a proposal open.
func TimeOut(tx *store.Tx, id string) {
	p := lookUp(tx, id)
	if p == nil || !p.isOpen() || p.expiresAt > tx.Now {
		return
	}
	back := min(tx.Since, tx.Now)
	cutShort := p.openedAt < back && back+p.timeout > tx.Now
	if graced := p.expiresAt != p.openedAt+p.timeout; cutShort && !graced {
		p.expiresAt = back + p.timeout
		p.timer().Set(tx)
		p.save(tx)
		return
	}
	for _, s := range p.seats {
		if s.vote == "" && p.timeout >= fairTimeout && !cutShort && !reputation.Quarantined(tx, s.who) {
			reputation.Record(tx, s.who, reputation.VoteMissed)
		}
	}
	p.close(tx, contracts.OutcomeTimedOut, "")
}

// StartOver closes every domain's open proposals, for a new incarnation. The old
// one may have decided them, and its members are gone.
func StartOver(tx *store.Tx) {
	for range access.EachDomain(tx) {
		for p := range openOn(tx, anything) {
			p.close(tx, contracts.OutcomeTimedOut, contracts.ClosedRestored)
		}
	}
}

// Reset withdraws the domain's open proposals until the command is busy. It reports
// whether it found none, since the reactions to a closing still need the proposal.
func Reset(tx *store.Tx) (none bool) {
	none = true
	for p := range openOn(tx, anything) {
		if none = false; tx.Busy() {
			break
		}
		p.close(tx, contracts.OutcomeRejected, contracts.ClosedWithdrawn)
	}
	return none
}

// Withdraw rejects a proposal whose subject was settled in another way, unless
// it is closed. Its area hears of that end as of any other.
func Withdraw(tx *store.Tx, id string) {
	if p := lookUp(tx, id); p != nil && p.isOpen() {
		p.close(tx, contracts.OutcomeRejected, contracts.ClosedWithdrawn)
	}
}

// End is how a proposal with a subject has closed.
type End struct {
	ID, Subject, Proposer string
	Outcome               contracts.Outcome
	Closure               contracts.Closure
}

// Ended is for a higher area's reaction, which runs in the transaction of the
// closing. It reports whether the event closes a proposal that has a subject.
// The reaction must not fail: that would undo the deciding ballot.
func Ended(tx *store.Tx, e store.Event) (End, bool) {
	switch e.Type {
	case contracts.EventProposalAccepted.Name(), contracts.EventProposalRejected.Name(), contracts.EventProposalTimedOut.Name():
		if p := lookUp(tx, e.Subject); p != nil && p.subject != "" {
			return End{p.id, p.subject, p.proposer, p.outcome, p.closure}, true
		}
	}
	return End{}, false
}
