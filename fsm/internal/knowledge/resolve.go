package knowledge

import (
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/proposals"
	"github.com/moot/moot/fsm/internal/store"
)

// subjectPrefix and a conflict's id are the subject of a proposal about it.
const subjectPrefix = "conflict:"

// resolve also takes a conflict that is resolved, so that an admin can overrule
// the rules, or correct a pick.
func (a *area) resolve(tx *store.Tx, call *ops.Call, in *contracts.ResolveConflict) (*store.Ref, error) {
	c, err := findConflict(tx, call, in.ID)
	if err != nil {
		return nil, err
	}
	if err := mayJudge(&call.Caller, c.key, ""); err != nil {
		return nil, err
	}
	if c.superseded() {
		return nil, contracts.ErrConflict.Errorf("%q has been updated or reverted since conflict %s: read it with knowledge.get, and use knowledge.revert to go back", c.key, c.id)
	}
	e := a.begin(tx, call, items.Get(tx, keyOf(c.key)))
	s := e.current()
	if len(in.Pick) > 0 {
		if s, err = e.choose("pick", in.Pick); err != nil {
			return nil, err
		}
	}
	if in.Vote != nil {
		return &store.Ref{ID: c.id}, e.putToVote(call, s, in)
	}
	e.dispute.withdraw(tx)
	e.pick(s, e.hashes(), contracts.ByAdmin, e.by, because("picked by "+e.by, in.Reason))
	return &store.Ref{ID: c.id}, nil
}

func (it *item) hashes() (hashes []string) {
	for _, s := range it.sides {
		hashes = append(hashes, s.hash)
	}
	return hashes
}

// pick lets a side win over those that were considered. Any other challenges it.
func (e *edit) pick(s *side, considered []string, rule contracts.ConflictRule, by, reason string) {
	if !s.stands() {
		e.setTier(s, contracts.TierCandidate, contracts.ChangeResolved, reason)
	}
	for i := range e.sides {
		other := &e.sides[i]
		known := slices.Contains(considered, other.hash)
		other.overruled, other.challenges = known && other != s, !known
	}
	c := e.dispute
	c.pickedHash, c.pickedRule, c.pickedBy, c.pickedReason = s.hash, rule, by, reason
	// The decision goes on record even if a later challenge opens the conflict again at once.
	e.picked = true
	e.settle(c.ruling(), true)
	e.commit(change{what: contracts.ChangeResolved, about: s.hash, reason: reason})
}

func (c *conflict) voting() bool { return c.outcome == contracts.OutcomeOpen }

// putToVote proposes that one side wins. Only a yes decides anything: that a
// rule's share was missed says nothing for any other side.
func (e *edit) putToVote(call *ops.Call, s *side, in *contracts.ResolveConflict) (err error) {
	c := e.dispute
	if c.voting() {
		return contracts.ErrConflict.Errorf("proposal %s is a vote on conflict %s already: wait until it closes, or pick a side", c.proposal, c.id)
	}
	if !s.stands() {
		return contracts.ErrConflict.Errorf("that value of %q is %s, and no vote raises a tier: pick it yourself, or put another side to the vote", e.key, s.tier)
	}
	motion := s.summary().Text("conflict_id", c.id)
	if len(e.label) == 0 { // a proposal has no label, so its voters read such a conflict themselves
		motion = motion.Text("key", e.key).JSON("value", textOf(e.tx, e.key, s.hash))
	}
	motion = motion.JSON("rivals", summary(ranked(e.sides, s.hash)[1:]))
	c.proposal, err = proposals.Open(e.tx, call, proposals.Motion{
		Value: ops.JSON(motion.String()), Rule: in.Vote.Rule, Voters: in.Vote.Voters, Timeout: in.Vote.Timeout,
		Subject: subjectPrefix + c.id, Task: e.task, TraceID: e.traceID,
	})
	c.motion, c.ballot, c.motionReason, c.outcome, c.closure = s.hash, e.hashes(), in.Reason, contracts.OutcomeOpen, ""
	c.save(e.tx)
	return err
}

// withdraw ends the conflict's vote, if one is open. The caller saves the conflict.
func (c *conflict) withdraw(tx *store.Tx) {
	if c.voting() {
		c.outcome, c.closure, c.ballot = contracts.OutcomeRejected, contracts.ClosedWithdrawn, nil
		proposals.Withdraw(tx, c.proposal)
	}
}

// FollowVotes is the reaction that carries out a vote on a conflict, in the
// transaction that closes it.
func FollowVotes(tx *store.Tx, event store.Event) error {
	end, ok := proposals.Ended(tx, event)
	id, ours := strings.CutPrefix(end.Subject, subjectPrefix)
	if !ok || !ours {
		return nil
	}
	c := lookUpConflict(tx, id)
	if c == nil || !c.voting() || c.proposal != end.ID {
		return nil
	}
	ballot := c.ballot
	c.outcome, c.closure, c.ballot = end.Outcome, end.Closure, nil
	if c.save(tx); end.Outcome == contracts.OutcomeAccepted {
		e := begin(tx, items.Get(tx, keyOf(c.key)), "", event.Task, event.TraceID)
		e.pick(e.side(c.motion), ballot, contracts.ByVote, end.ID, because("accepted by proposal "+end.ID, c.motionReason))
	}
	return nil
}
