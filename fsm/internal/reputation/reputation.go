// Package reputation keeps how far each account and member can be relied on in
// a domain, and who is in quarantine there.
//
// A lapse is a debt that time pays off, so a score is a function of one row and
// the time, and recovers without a write. One that never lapsed has no row.
//
// The package makes no compatibility promise.
package reputation

import (
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// Who is an account or a member.
type Who string

// Account names an account, be it an agent's or a person's.
func Account(name string) Who { return Who(contracts.AgentPrefix + name) }

// Member names a member by its id, so that a new name sheds nothing.
func Member(id string) Who { return Who(contracts.MemberPrefix + id) }

// MemberID gives the id, if it is a member.
func (w Who) MemberID() (id string, ok bool) {
	return strings.CutPrefix(string(w), contracts.MemberPrefix)
}

func (w Who) key() store.Key { return store.K().Tail(string(w)) }

// Lapse is something that costs reputation.
type Lapse int

// The lapses.
const (
	LeaseLost Lapse = iota
	VoteMissed
	AssertionRejected
	doubleVote
	lapses
)

var points = [lapses]int64{LeaseLost: 50, VoteMissed: 20, AssertionRejected: 100, doubleVote: 500}

const (
	perPoint = 60 * timers.Second
	// maxDebt leaves a score of 1, so that no roster's weight is zero.
	maxDebt = (contracts.FullReputation - 1) * perPoint
)

var table = store.DomainTable[standing](store.Reputations) // by Who

type standing struct {
	clearAt        int64 // when the score is full again
	counts         [lapses]int64
	quarantinedAt  int64
	quarantinedFor string // a proposal's id, while it is in quarantine
}

func (s *standing) Fields(c *store.Codec) {
	store.Int(c, 1, &s.clearAt)
	store.Int(c, 2, &s.counts[LeaseLost])
	store.Int(c, 3, &s.counts[VoteMissed])
	store.Int(c, 4, &s.counts[AssertionRejected])
	store.Int(c, 5, &s.counts[doubleVote])
	store.Int(c, 6, &s.quarantinedAt)
	store.String(c, 7, &s.quarantinedFor)
}

func (s *standing) debt(now int64) int64 { return min(max(s.clearAt-now, 0), maxDebt) }

func (s *standing) score(now int64) int64 {
	if s.quarantinedFor != "" {
		return 0
	}
	return contracts.FullReputation - (s.debt(now)+perPoint-1)/perPoint
}

func (s *standing) charge(now int64, lapse Lapse) {
	s.clearAt = now + min(s.debt(now)+points[lapse]*perPoint, maxDebt)
	s.counts[lapse]++
}

// Score is from 1 to contracts.FullReputation, and 0 in quarantine.
func Score(tx *store.Tx, who Who) int64 { return table.GetOrZero(tx, who.key()).score(tx.Now) }

// Record charges one lapse.
func Record(tx *store.Tx, who Who, lapse Lapse) {
	s := table.GetOrZero(tx, who.key())
	s.charge(tx.Now, lapse)
	table.Put(tx, who.key(), s)
}
