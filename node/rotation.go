package node

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/gossip"
	"github.com/moot/moot/node/internal/calls"
	"github.com/moot/moot/node/internal/clusterport"
	"github.com/moot/moot/node/internal/datadir"
	"github.com/moot/moot/node/internal/keyring"
)

// packetsLand is the time for packets under the old key to arrive. A probe
// that takes longer has failed anyway.
const packetsLand = 250 * time.Millisecond

// rotation is the members that one rotation still speaks to, and the others' names.
type rotation struct {
	*member
	present []datadir.Peer
	absent  []string
}

// rotate begins each step only once all live members have the one before on disk.
// So all can hear each other throughout, and also if it ends half way.
func (m *member) rotate(ctx context.Context, _ *contracts.Empty) (*contracts.RotatedKey, error) {
	n := m.node
	account, err := accountOf(ctx)
	if err != nil {
		return nil, err
	}
	r := &rotation{member: m, present: m.peers(), absent: []string{}}
	// The new key must come after any that this node has missed.
	if err := r.spread(ctx, n.keys.Ring()); err != nil {
		return nil, err
	}
	key := n.keys.Ring().Next()
	if err := r.spread(ctx, keyring.Accepting(key)); err != nil {
		return nil, err
	}
	// No key is used that the ledger does not name.
	if err := m.door.Do(ctx, fsm.RecordGossipKey(account, key.ID())); err != nil {
		return nil, err
	}
	// From here on a caller that hangs up would leave the old key accepted.
	if err := r.spread(n.ctx, keyring.Sending(key)); err != nil {
		return nil, err
	}
	if len(r.present) > 0 {
		sleep(n.ctx, packetsLand)
	}
	if err := r.spread(n.ctx, keyring.Only(key)); err != nil {
		return nil, err
	}
	out := &contracts.RotatedKey{KeyID: key.ID(), Members: []string{n.Name()}, Absent: r.absent}
	for _, peer := range r.present {
		out.Members = append(out.Members, peer.Name)
	}
	slices.Sort(out.Members)
	slices.Sort(out.Absent)
	n.cfg.Logger.Info("the gossip key was rotated", "key_id", out.KeyID, "by", account, "absent", out.Absent)
	return out, nil
}

// spread gives a step to this node, and then to the others. It goes on without a
// member that is down, and not without one that gossips, which would be cut off.
func (r *rotation) spread(ctx context.Context, step keyring.Ring) error {
	n := r.node
	if _, err := n.keys.Merge(step); err != nil {
		return unfinished(n.Name(), err)
	}
	failures := make([]error, len(r.present))
	var asking sync.WaitGroup
	for i, peer := range r.present {
		asking.Go(func() { failures[i] = r.tell(ctx, peer.ID) })
	}
	asking.Wait()
	if !slices.ContainsFunc(failures, func(err error) bool { return err != nil }) {
		return nil
	}
	gossiping := r.answering(ctx)
	if ctx.Err() != nil {
		return contracts.ErrOutcomeUnknown.Errorf("the rotation was cut short, and the old key may still be accepted: run it again")
	}
	var present []datadir.Peer
	for i, peer := range r.present {
		switch {
		case failures[i] == nil:
			present = append(present, peer)
		case !gossiping[peer.ID]:
			r.absent = append(r.absent, peer.Name)
		default:
			// It may have started since it was asked.
			if err := r.tell(ctx, peer.ID); err != nil {
				return unfinished(peer.Name, err)
			}
			present = append(present, peer)
		}
	}
	r.present = present
	return nil
}

func (r *rotation) tell(ctx context.Context, id string) error {
	ctx, stop := context.WithTimeout(ctx, keysTimeout)
	defer stop()
	conn, err := r.dialer(clusterport.Admin)(ctx, id)
	if err != nil {
		return err
	}
	return r.node.tradeKeys(ctx, conn)
}

func unfinished(name string, cause error) error {
	return contracts.ErrConflict.Errorf(
		`%q runs but did not take the new key (%s), so the old key is still accepted: see "moot doctor", mend or stop that member, and rotate again`, name, detail(cause))
}

// answering gives the ids of the members that answer gossip when asked now.
func (m *member) answering(ctx context.Context) map[string]bool {
	asked := time.Now()
	m.pool.Refresh(ctx)
	ids := map[string]bool{}
	for _, heard := range slices.DeleteFunc(m.pool.Members(), func(heard gossip.Member) bool { return !heard.Alive }) {
		ids[heard.ID] = !heard.Heard.Before(asked)
	}
	return ids
}

// accountOf names the account whose call a handler serves.
func accountOf(ctx context.Context) (string, error) {
	caller, _ := calls.Behalf(ctx)
	output, err := caller.Call(ctx, contracts.Call{Op: contracts.AccountWhoami.Name(), Input: json.RawMessage("{}")})
	if err != nil {
		return "", err
	}
	var who contracts.Identity
	err = contracts.DecodeOutput(output, &who)
	return who.Account.Name, err
}
