package reputation

import (
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/roster"
	"github.com/moot/moot/fsm/internal/store"
)

// Quarantined reports whether somebody has signed both ways in this domain, and
// no admin has lifted that.
func Quarantined(tx *store.Tx, who Who) bool {
	return table.GetOrZero(tx, who.key()).quarantinedFor != ""
}

// Admit refuses an account that is in quarantine. Whatever gives an account a
// say in a decision calls it first: proposing, voting, bidding, asserting.
func Admit(tx *store.Tx, account string) error {
	if Quarantined(tx, Account(account)) {
		return Refusal(contracts.AgentPrefix + account)
	}
	return nil
}

// Refusal is the error for a voter, named as in a roster, that is in quarantine.
func Refusal(voter string) error {
	return contracts.ErrQuarantined.Errorf(
		`%q signed both ways on a proposal, and is in quarantine: the ledger has the proof, and an admin can run "moot quarantine lift"`, voter)
}

// Quarantine is for a voter whose two ballots on a proposal are in the ledger.
func Quarantine(tx *store.Tx, who Who, voter, proposalID string) {
	s := table.GetOrZero(tx, who.key())
	if s.charge(tx.Now, doubleVote); s.quarantinedFor == "" {
		s.quarantinedAt, s.quarantinedFor = tx.Now, proposalID
		publish(tx, contracts.EventQuarantineImposed, "", voter, proposalID)
	}
	table.Put(tx, who.key(), s)
}

func publish(tx *store.Tx, kind *contracts.EventType, by, voter, proposalID string) {
	tx.Emit(store.Event{Type: kind.Name(), Subject: voter, Principal: by, Payload: ops.Object{}.Text("voter", voter).Text("proposal_id", proposalID).String()})
}

func lift(tx *store.Tx, c *ops.Call, in *contracts.LiftQuarantine) (*store.Ref, error) {
	who := Who(in.Voter)
	if name, ok := strings.CutPrefix(in.Voter, contracts.MemberPrefix); ok {
		who = ""
		for _, m := range roster.Present(tx) {
			if m.Name == name {
				who = Member(m.ID)
			}
		}
	}
	s := table.GetOrZero(tx, who.key())
	if s.quarantinedFor == "" {
		return nil, contracts.ErrNotFound.Errorf("%q is not in quarantine in this domain: reputation.list shows who is", in.Voter)
	}
	ledger.Append(tx, contracts.LedgerQuarantineLifted, c.Caller.Account, in.Voter, ops.Object{}.Text("proposal_id", s.quarantinedFor).TextIfAny("reason", in.Reason))
	publish(tx, contracts.EventQuarantineLifted, c.Caller.Account, in.Voter, s.quarantinedFor)
	s.quarantinedAt, s.quarantinedFor = 0, ""
	table.Put(tx, who.key(), s)
	return &store.Ref{ID: string(who)}, nil
}
