package proposals

import (
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/retention"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

var byEnd = store.DomainTable[store.Empty](store.ProposalsByEnd) // by time of closing and seq

func (p *proposal) endKey() store.Key { return store.K().Int(p.closedAt).Uint(p.seq) }

// Sweeper removes the proposals that have closed. It frees no topic.
var Sweeper = retention.Sweeper{Kind: timers.ProposalRetention, Oldest: func(tx *store.Tx) *retention.Oldest {
	for p := range indexed(tx, byEnd.Scan(tx, nil)) {
		return &retention.Oldest{EndedAt: p.closedAt, Remove: p.remove}
	}
	return nil
}}

func (p *proposal) retain(tx *store.Tx) {
	byEnd.Put(tx, p.endKey(), &store.Empty{})
	retention.Keep(tx, timers.ProposalRetention)
}

func (p *proposal) remove(tx *store.Tx) {
	texts.Delete(tx, p.textKey(""))
	for _, s := range p.seats {
		texts.Delete(tx, p.textKey(s.name))
	}
	for _, key := range p.indexKeys() {
		index.Delete(tx, key)
	}
	byEnd.Delete(tx, p.endKey())
	proposals.Delete(tx, keyOf(p.seq))
}

// Audit checks that each of the domain's proposals has the outcome of its
// ballots, its timer and its index rows, and that none is open against its topic.
func Audit(tx *store.Tx) error {
	y := tallies.GetOrZero(tx, nil)
	var open, rows int64
	for _, p := range proposals.Scan(tx, nil) {
		rule, t := p.count()
		if counted := rule.Decide(t); counted != p.outcome && (counted != contracts.OutcomeOpen || p.outcome == contracts.OutcomeAccepted) {
			return fmt.Errorf("proposal %s is %s, and its ballots make it %s", p.id, p.outcome, counted)
		}
		rows += int64(len(p.indexKeys()))
		if !p.isOpen() {
			if byEnd.Get(tx, p.endKey()) == nil || !retention.Planned(tx, timers.ProposalRetention) {
				return fmt.Errorf("proposal %s is closed, and would be kept for ever", p.id)
			}
			continue
		}
		open++
		if h := topics.Get(tx, store.K().Tail(p.topic)); !p.timer().IsSet(tx) || h != nil && h.valueHash != p.valueHash {
			return fmt.Errorf("proposal %s is open without a timer, or against a decided topic", p.id)
		}
		for _, s := range p.seats {
			if id, isMember := s.who.MemberID(); isMember && (s.vote == "") != (due.Get(tx, p.dueKey(tx, id)) != nil) {
				return fmt.Errorf("proposal %s and the ballots that %s owes disagree", p.id, s.name)
			} else if !isMember && s.vote == "" {
				rows++
			}
		}
	}
	if y.open != open || int64(index.Len(tx)) != rows {
		return fmt.Errorf("%d proposals are open, and their count or index rows do not add up to that", open)
	}
	return nil
}
