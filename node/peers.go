package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/moot/moot/fsm"
	"github.com/moot/moot/gossip"
	"github.com/moot/moot/node/internal/clusterport"
	"github.com/moot/moot/node/internal/datadir"
	"github.com/moot/moot/node/internal/roster"
)

// dialAddr is how every connection to a peer is made, and so where a node that
// was removed while it was away learns of it.
func (n *Node) dialAddr(ctx context.Context, addr string, protocol clusterport.Protocol, id string) (net.Conn, error) {
	ctx, stop := context.WithTimeout(ctx, dialTimeout)
	defer stop()
	conn, err := n.port.Dial(ctx, addr, protocol, id)
	if errors.Is(err, clusterport.ErrRemoved) {
		n.markRemoved()
	}
	if errors.Is(err, clusterport.ErrOtherIncarnation) && n.outdated.Swap(&addr) == nil {
		n.cfg.Logger.Warn(otherIncarnation(addr))
	}
	if err != nil {
		return nil, err
	}
	return conn, nil
}

// otherIncarnation stops no node, as neither side can tell which is the later.
func otherIncarnation(addr string) string {
	return fmt.Sprintf("the node at %s is of another incarnation of this swarm, which was restored or recovered: on each node from before that, %s", addr, rejoin)
}

func (m *member) dialer(protocol clusterport.Protocol) func(context.Context, string) (net.Conn, error) {
	return func(ctx context.Context, id string) (net.Conn, error) {
		addr := m.addressOf(id)
		if addr == "" {
			return nil, fmt.Errorf("no address is known for the node %s", id)
		}
		return m.node.dialAddr(ctx, addr, protocol, id)
	}
}

func (m *member) addressOf(id string) string {
	if id == m.node.ID() {
		return m.node.advertised
	}
	if addr, ok := m.pool.Lookup(id); ok {
		return addr
	}
	if listed := roster.Find(m.node.state.Roster(), id); listed != nil {
		return listed.Addr
	}
	return ""
}

// nameOf gives the id only for a member that neither the log nor gossip has named yet.
func (m *member) nameOf(id string) string {
	if listed := roster.Find(m.node.state.Roster(), id); listed != nil {
		return listed.Name
	}
	for _, heard := range m.pool.Members() {
		if heard.ID == id {
			return heard.Name
		}
	}
	return id
}

func (m *member) answers(ctx context.Context, id string) bool {
	conn, err := m.dialer(clusterport.Admin)(ctx, id)
	return err == nil && conn.Close() == nil
}

func peerID(conn net.Conn) string {
	if peer, ok := conn.(*clusterport.Conn); ok {
		return peer.PeerID()
	}
	return ""
}

func (n *Node) removed(id string) bool {
	listed := roster.Find(n.state.Roster(), id)
	return listed != nil && listed.State == fsm.MemberRemoved
}

func (m *member) startGossip(ctx context.Context) error {
	n, swarm := m.node, m.node.swarm.Load()
	saved, err := n.dir.Peers()
	if err != nil {
		return err
	}
	m.streamed = make(chan string, maxStreamed)
	keyed := make(chan struct{})
	defer close(keyed)
	m.pool, err = gossip.Start(ctx, gossip.Config{
		Self: gossip.Meta{ID: n.ID(), Name: n.Name(), ClusterAddr: n.advertised, URL: n.URL(), Replica: n.cfg.Replica},
		Key:  n.gossipKey(n.keys.Ring().Send), Label: swarm.Incarnation,
		Packets: n.probes, Listener: n.port.Listener(clusterport.Gossip),
		Dial: m.dialGossip,
		Meet: func(ctx context.Context, addr string) error {
			<-keyed // until then, what it learns would not reach the pool
			return n.shareKeys(ctx, addr)
		},
		Peers: n.placesToLook(saved), Digest: n.digest, Clock: n.cfg.Clock, Logger: n.cfg.Logger,
	})
	if err != nil {
		return err
	}
	n.keys.Follow(m.installKeys)
	return nil
}

func (n *Node) placesToLook(known []datadir.Peer) (places []gossip.Peer) {
	for _, peer := range known {
		places = append(places, gossip.Peer{ID: peer.ID, Addr: peer.Addr})
	}
	given := n.cfg.Peers
	if n.cfg.invite != nil {
		given = slices.Concat(given, n.cfg.invite.Addrs)
	}
	for _, addr := range given {
		if addr != n.advertised && !slices.ContainsFunc(known, func(p datadir.Peer) bool { return p.Addr == addr }) {
			places = append(places, gossip.Peer{Addr: addr})
		}
	}
	return places
}

// peers lists the other members, at the best address that is known for each.
func (m *member) peers() []datadir.Peer {
	byID := map[string]datadir.Peer{}
	saved, _ := m.node.dir.Peers() // it was read whole at the start, and the rest replaces it
	for _, peer := range saved {
		byID[peer.ID] = peer
	}
	for _, heard := range m.pool.Members() {
		byID[heard.ID] = datadir.Peer{ID: heard.ID, Name: heard.Name, Addr: heard.ClusterAddr}
	}
	for _, listed := range m.node.state.Roster() {
		byID[listed.ID] = datadir.Peer{ID: listed.ID, Name: listed.Name, Addr: cmp.Or(byID[listed.ID].Addr, listed.Addr)}
	}
	var peers []datadir.Peer
	for id, peer := range byID {
		if id != m.node.ID() && !m.node.removed(id) {
			peers = append(peers, peer)
		}
	}
	slices.SortFunc(peers, func(a, b datadir.Peer) int { return cmp.Compare(a.ID, b.ID) })
	return peers
}

// followRoster keeps the known peers on disk, and cuts off removed ones.
func (m *member) followRoster(ctx context.Context) {
	n := m.node
	var saved []datadir.Peer
	for {
		heard := m.pool.Changed()
		for _, listed := range n.state.Roster() {
			switch {
			case listed.State != fsm.MemberRemoved:
			case listed.ID == n.ID():
				n.markRemoved()
			default:
				m.pool.Forget(listed.ID)
				n.port.Disconnect(listed.ID)
			}
		}
		if peers := m.peers(); !slices.Equal(peers, saved) {
			m.pool.SetPeers(n.placesToLook(peers))
			if err := n.dir.SavePeers(peers); err != nil {
				n.cfg.Logger.Warn("cannot save the members' addresses", "error", err)
			} else {
				saved = peers
			}
		}
		select {
		case <-heard:
		case <-m.machine.rosterChanged:
		case <-ctx.Done():
			return
		}
	}
}
