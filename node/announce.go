package node

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/roster"
)

// Name is the member's name: the one that the swarm gave it, or until then the
// one that it asks for.
func (n *Node) Name() string {
	if given := n.name.Load(); given != nil {
		return *given
	}
	return n.profile().Name
}

// profile is the roster entry that the node should have.
func (n *Node) profile() fsm.Member {
	name := n.cfg.Name
	if listed := roster.Find(n.state.Roster(), n.ID()); listed != nil && name == "" {
		name = listed.Name
	}
	if name == "" {
		host, _ := os.Hostname() // "node" will do
		name = cmp.Or(strings.ToValidUTF8(host[:min(len(host), maxNameBytes)], ""), "node")
	}
	return fsm.Member{
		ID: n.ID(), Name: name, Addr: n.advertised, Replica: n.cfg.Replica, Version: fsm.Version, Labels: n.cfg.Labels, Capacity: n.cfg.Capacity,
		PublicKey: n.key.Public(), Swarm: n.SwarmID(), NoAgents: n.cfg.NoAgents,
	}
}

// SwarmID is the same on all members, and empty before the swarm is founded.
func (n *Node) SwarmID() string {
	if swarm := n.swarm.Load(); swarm != nil {
		return swarm.Secret.SwarmID()
	}
	return ""
}

// listed reports that the swarm knows this node, and what it offers since its start.
func (m *member) listed() bool {
	n := m.node
	entry := roster.Find(n.state.Roster(), n.ID())
	select {
	case <-m.announced:
		return entry != nil
	default:
		return entry != nil && sameOffer(*entry, n.profile())
	}
}

// announce makes the roster say what the node's settings say. Afterwards it
// asks only while no leader is heard, which is all that a removed node notices.
func (m *member) announce(ctx context.Context) {
	n := m.node
	settled := sync.OnceFunc(func() { close(m.announced) })
	for began := time.Now(); ; {
		listed, err := m.enrol(ctx)
		if err == nil {
			n.name.Store(&listed.Name)
			if err := m.pool.Rename(listed.Name); err != nil {
				n.cfg.Logger.Debug("gossip keeps the old name", "error", err)
			}
			settled()
			break
		}
		if problem, refused := errors.AsType[*contracts.Error](err); refused && problem.Code == contracts.ErrUnauthenticated {
			n.fail(fmt.Errorf("the swarm refused the invite: %s", problem.Detail))
			return
		}
		if !sleep(ctx, min(10*time.Millisecond+time.Since(began)/10, time.Second)) {
			return
		}
	}
	for sleep(ctx, time.Second) {
		if m.router.Leader() != "" {
			continue
		}
		if conn, err := m.dialLeader(ctx); err == nil {
			_ = conn.Close()
		}
	}
}

func (m *member) enrol(ctx context.Context) (fsm.Member, error) {
	n := m.node
	want := n.profile()
	// Only a state that has caught up can say that nothing is to be done.
	if status := m.log.Status(); status.Commit > 0 && status.Applied >= status.Commit {
		if listed := roster.Find(n.state.Roster(), n.ID()); listed != nil && sameProfile(*listed, want) {
			return *listed, nil
		}
	}
	announcement := roster.Announcement{Member: want, Chosen: n.cfg.Name != ""}
	if invite := n.cfg.invite; invite != nil && n.admitted {
		hash := sha256.Sum256([]byte(invite.Secret))
		announcement.Invite = hash[:]
	}
	if m.router.Leader() == n.ID() {
		return m.keeper.Admit(ctx, announcement)
	}
	conn, err := m.dialLeader(ctx)
	if err != nil {
		return fsm.Member{}, err
	}
	return askAnnounce.Ask(ctx, conn, announcement)
}

func sameProfile(a, b fsm.Member) bool {
	return a.Name == b.Name && a.Addr == b.Addr && a.Replica == b.Replica && a.Version == b.Version && a.PublicKey == b.PublicKey && sameOffer(a, b)
}

func sameOffer(a, b fsm.Member) bool {
	return a.NoAgents == b.NoAgents && maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Capacity, b.Capacity)
}
