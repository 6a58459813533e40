// Package roster is the leader's care of membership: it admits nodes, marks
// those that are to go, and brings Raft's configuration in line with the
// replicated roster, one change at a time. It changes nothing while the two
// agree. The package makes no compatibility promise.
package roster

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"github.com/moot/moot/consensus"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/leader"
	"github.com/moot/moot/node/internal/seats"
)

// Keeper looks after the roster on the node Self, whenever that leads.
type Keeper struct {
	Self  string
	Log   *consensus.Log[fsm.Result]
	State *fsm.Machine
	Desk  *leader.Desk
	// Answers reports whether the node with this id can be reached right now.
	Answers func(ctx context.Context, id string) bool
	Logger  *slog.Logger

	mu    sync.Mutex // one decision at a time
	watch watch
}

// Announcement is what a node says of itself.
type Announcement struct {
	Member fsm.Member `json:"member"`
	// Invite is the hash of the secret with which a newcomer joins, if any.
	Invite []byte `json:"invite,omitempty"`
	// Chosen says that somebody gave the node its name.
	Chosen bool `json:"chosen,omitempty"`
}

// Admit puts a node that holds the swarm's secret on the roster, or updates its
// entry. A newcomer replaces a dead member of its name.
func (k *Keeper) Admit(ctx context.Context, a Announcement) (fsm.Member, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err := k.leading(ctx); err != nil {
		return fsm.Member{}, err
	}
	command := fsm.UpdateMember(a.Member)
	if all := k.State.Roster(); Find(all, a.Member.ID) == nil {
		replaces := ""
		if namesake := Named(all, a.Member.Name); namesake != nil && k.replaces(ctx, a, *namesake) {
			replaces = namesake.ID
			k.Logger.Info("a new node replaces its dead namesake", "name", namesake.Name, "old", namesake.ID, "new", a.Member.ID)
		}
		if command = fsm.AdmitMember(a.Member, replaces); len(a.Invite) == 32 {
			command = fsm.RedeemInvite([32]byte(a.Invite), a.Member, replaces)
		}
	}
	if _, err := k.Desk.System(ctx, command); err != nil {
		return fsm.Member{}, err
	}
	return *Find(k.State.Roster(), a.Member.ID), nil
}

// replaces decides whether a newcomer stands in for a member of its name. Many
// machines share a host name, so that alone does not end one that is restarting.
func (k *Keeper) replaces(ctx context.Context, a Announcement, namesake fsm.Member) bool {
	seated := k.seated()
	if _, founder := seated[a.Member.ID]; founder || namesake.ID == k.Self {
		return false
	}
	return (a.Chosen || a.Member.Addr == namesake.Addr || seated[namesake.ID].LongDead) && !k.Answers(ctx, namesake.ID)
}

// Dismiss starts the member with this name or id on its way out, if it is not
// yet, and says how far it is.
func (k *Keeper) Dismiss(ctx context.Context, name string) (fsm.Member, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err := k.leading(ctx); err != nil {
		return fsm.Member{}, err
	}
	all := k.State.Roster()
	member := Find(all, name)
	if member == nil {
		member = Named(all, name)
	}
	if member == nil {
		// The repeat of a call whose answer was lost.
		member = first(all, func(m fsm.Member) bool { return m.Name == name })
	}
	if member == nil {
		var names []string
		for _, m := range all {
			if m.State == fsm.MemberActive {
				names = append(names, m.Name)
			}
		}
		return fsm.Member{}, contracts.ErrNotFound.Errorf("no member is called %q: the nearest is %q", name, contracts.Nearest(name, names))
	}
	if member.State != fsm.MemberActive {
		return *member, nil
	}
	view := k.view()
	for i := range view {
		// A voter that died a moment ago still looks alive to the log.
		view[i].Alive = view[i].Alive && (view[i].Leader || !view[i].Voter || k.Answers(ctx, view[i].ID))
	}
	if !seats.CanLose(view, member.ID) {
		return fsm.Member{}, contracts.ErrConflict.Errorf(
			"without %q no majority of the voters would be alive: start the dead ones or remove them first, or join another node", member.Name)
	}
	_, err := k.Desk.System(ctx, fsm.MarkLeaving(member.ID))
	return *member, err
}

func (k *Keeper) leading(ctx context.Context) error {
	if k.Log.ReadBarrier(ctx) != nil || !k.State.Founded() {
		return contracts.ErrNoQuorum.Errorf(`the swarm has no leader just now: try again, or see "moot status"`)
	}
	return nil
}

// Find gives the member with this id, or nil.
func Find(all []fsm.Member, id string) *fsm.Member {
	return first(all, func(m fsm.Member) bool { return m.ID == id })
}

// Named gives the member that has this name now, or nil.
func Named(all []fsm.Member, name string) *fsm.Member {
	return first(all, func(m fsm.Member) bool { return m.Name == name && m.State == fsm.MemberActive })
}

func first(all []fsm.Member, match func(fsm.Member) bool) *fsm.Member {
	if i := slices.IndexFunc(all, match); i >= 0 {
		return &all[i]
	}
	return nil
}
