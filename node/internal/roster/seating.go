package roster

import (
	"context"
	"slices"
	"time"

	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/seats"
)

const (
	lookEvery = 100 * time.Millisecond
	// A peer is alive if it answered within this time, which is many heartbeats.
	aliveWithin = 1500 * time.Millisecond
	// A replica has caught up if it holds what was committed a moment ago, and
	// has done so for a while.
	lagAllowed = 500 * time.Millisecond
	steadyFor  = 300 * time.Millisecond
	// deadAfter is longer than a restart or an upgrade should take.
	deadAfter     = 15 * time.Second
	changeTimeout = 10 * time.Second
)

// watch is what the leader has seen of its peers in this term.
type watch struct {
	firstSeen map[string]time.Time
	level     map[string]time.Time // since when each has kept up
	commits   []uint64             // at the last few looks, oldest first
}

// Run seats and unseats members until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	k.mu.Lock()
	k.watch = watch{}
	k.mu.Unlock()
	tick := time.NewTicker(lookEvery)
	defer tick.Stop()
	for {
		if err := k.step(ctx); err != nil && ctx.Err() == nil {
			k.Logger.Debug("a change of the members will be tried again", "error", err)
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
	}
}

func (k *Keeper) step(ctx context.Context) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	ctx, stop := context.WithTimeout(ctx, changeTimeout)
	defer stop()
	if k.watch.commits = append(k.watch.commits, k.Log.Status().Commit); len(k.watch.commits) > int(lagAllowed/lookEvery) {
		k.watch.commits = k.watch.commits[1:]
	}
	view := k.view()
	if i := slices.IndexFunc(view, func(m seats.Member) bool { return m.Leaving && !m.Seated }); i >= 0 {
		_, err := k.Desk.System(ctx, fsm.MarkRemoved(view[i].ID))
		return err
	}
	step := seats.Next(view)
	if step.Action == seats.None {
		return k.raiseVersion(ctx, view)
	}
	if step.Action == seats.Promote && !k.Answers(ctx, step.ID) {
		return nil // a new voter counts at once, so it must not be one that has just died
	}
	name := step.ID
	if member := Find(k.State.Roster(), step.ID); member != nil {
		name = member.Name
	}
	k.Logger.Info("changing the members", "change", string(step.Action), "member", name)
	switch {
	case step.Action == seats.Add:
		return k.Log.AddReplica(ctx, step.ID)
	case step.Action == seats.Promote:
		return k.Log.Promote(ctx, step.ID)
	case step.ID == k.Self:
		return k.Log.HandOver(ctx) // the next leader does the rest
	case step.Action == seats.Demote:
		return k.Log.Demote(ctx, step.ID)
	default:
		return k.Log.Remove(ctx, step.ID)
	}
}

// raiseVersion lets the swarm use a new entry format once all voters know it.
func (k *Keeper) raiseVersion(ctx context.Context, view []seats.Member) error {
	known := fsm.Version
	if known <= k.State.SwarmVersion() {
		return nil
	}
	for _, seat := range view {
		if member := Find(k.State.Roster(), seat.ID); seat.Voter && member == nil {
			return nil
		} else if seat.Voter {
			known = min(known, member.Version)
		}
	}
	if known <= k.State.SwarmVersion() {
		return nil
	}
	_, err := k.Desk.System(ctx, fsm.RaiseVersion(known))
	return err
}

// view joins Raft's configuration with the roster, oldest member first.
func (k *Keeper) view() []seats.Member {
	all := slices.Clone(k.State.Roster())
	slices.SortStableFunc(all, func(a, b fsm.Member) int { return a.JoinedAt.Compare(b.JoinedAt) })
	seated := k.seated()
	var view []seats.Member
	for _, member := range all {
		seat, ok := seated[member.ID]
		if delete(seated, member.ID); ok || member.State != fsm.MemberRemoved {
			seat.ID, seat.Leaving, seat.ReplicaOnly = member.ID, member.State != fsm.MemberActive, member.Replica
			view = append(view, seat)
		}
	}
	// What is left are founders that have not announced themselves.
	for _, seat := range seated {
		seat.Leaving = seat.LongDead && !seat.Voter
		view = append(view, seat)
	}
	return view
}

func (k *Keeper) seated() map[string]seats.Member {
	seated := map[string]seats.Member{}
	for _, server := range k.Log.Servers() {
		self := server.ID == k.Self
		seated[server.ID] = seats.Member{ID: server.ID, Seated: true, Voter: server.Voter, Leader: self, Alive: self}
	}
	was, now := k.watch, time.Now()
	k.watch.firstSeen, k.watch.level = map[string]time.Time{}, map[string]time.Time{}
	for _, peer := range k.Log.Peers() {
		seat, ok := seated[peer.ID]
		if !ok {
			continue
		}
		k.watch.firstSeen[peer.ID] = earlier(was.firstSeen[peer.ID], now)
		seat.Alive = now.Sub(peer.LastContact) < aliveWithin
		seat.LongDead = now.Sub(peer.LastContact) > deadAfter && now.Sub(k.watch.firstSeen[peer.ID]) > deadAfter
		if seat.Alive && len(was.commits) > 0 && peer.Match >= was.commits[0] {
			k.watch.level[peer.ID] = earlier(was.level[peer.ID], now)
			seat.CaughtUp = now.Sub(k.watch.level[peer.ID]) >= steadyFor
		}
		seated[peer.ID] = seat
	}
	return seated
}

func earlier(known, now time.Time) time.Time {
	if known.IsZero() {
		return now
	}
	return known
}
