package tasks

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/bookings"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// source is where a claim may find tasks: a type's plain queue, or the heads of
// its lines for one taker.
type source struct {
	prefix          store.Key
	plain, forTaker bool
	rank            store.Parts // of the task in front, or empty at the end
	head            *lineHead
}

func (s *source) advance(tx *store.Tx) {
	if s.plain {
		s.rank, _ = queue.First(tx, s.prefix)
		return
	}
	for s.rank, s.head = range lineHeads.After(tx, s.prefix, s.rank) {
		return
	}
	s.rank = ""
}

func sourcesOf(tx *store.Tx, account string, in *contracts.ClaimTasks) (all []*source) {
	takers := []bidder{{}, {account: account}}
	if in.Worker != "" {
		takers = append(takers, bidder{account, in.Worker, ""})
	}
	if in.Member != "" {
		for _, b := range takers[1:] {
			takers = append(takers, bidder{account, b.worker, in.Member})
		}
	}
	for _, kind := range in.Types {
		all = append(all, &source{prefix: store.K().Str(kind), plain: true})
		for _, b := range takers {
			all = append(all, &source{prefix: b.key(kind), forTaker: b.account != ""})
		}
	}
	for _, s := range all {
		s.advance(tx)
	}
	return all
}

// site is the member of one claim, which is looked up when a task has needs.
type site struct {
	name    string
	member  *bookings.Member
	unknown error
	passed  bool // over a task that has to wait for room
}

// admits reports whether the member can take the first of a line now. The first
// that it cannot take yet may have it earmarked.
func (s *site) admits(tx *store.Tx, from *source) bool {
	h := from.head
	if h.needs.None() {
		return true
	}
	if s.name != "" && s.member == nil && s.unknown == nil {
		s.member, s.unknown = bookings.Find(tx, s.name)
	}
	if s.member == nil || !s.member.Suits(&h.needs) {
		return false
	}
	if s.member.HasRoom(tx, &h.needs, h.line) {
		return true
	}
	if s.member.RenewEarmark(tx, h.line); s.passed {
		return false
	}
	s.passed = true
	patience := bookings.Patience
	if from.forTaker { // it can run nowhere else
		patience = 0
	}
	s.member.Earmark(tx, &h.needs, h.line, h.readyAt, patience)
	return s.member.HasRoom(tx, &h.needs, h.line)
}

// takeNegotiated is take for types that have negotiated tasks. The error is for a
// claim that got nothing, and might have if its member were known.
func takeNegotiated(tx *store.Tx, c *ops.Call, in *contracts.ClaimTasks, size int) (fences []uint64, _ error) {
	sources, at := sourcesOf(tx, c.Caller.Account, in), &site{name: in.Member}
	for len(fences) < in.Max {
		var best *source
		for _, s := range sources {
			if s.rank != "" && (best == nil || s.rank < best.rank) {
				best = s
			}
		}
		if best == nil {
			break
		}
		if best.plain || at.admits(tx, best) {
			t := load(tx, seqOf(best.rank[keySize:]))
			t.holder, t.worker, t.member = c.Caller.Account, in.Worker, in.Member
			if size += t.size(); size > contracts.MaxPageBytes && len(fences) > 0 {
				break
			}
			if !best.plain && !best.head.needs.None() {
				d := t.deal(tx)
				d.booking = []bookings.Booking{at.member.Book(tx, &d.needs)}
				t.saveDeal(tx, d)
			}
			t.handOut(tx, c, in.Lease)
			fences = append(fences, t.fence)
		}
		best.advance(tx)
	}
	if len(fences) > 0 {
		return fences, nil
	}
	return nil, at.unknown
}
