package node

import (
	"context"
	"net"
	"time"

	"github.com/moot/moot/node/internal/clusterport"
	"github.com/moot/moot/node/internal/exchange"
	"github.com/moot/moot/node/internal/keyring"
)

const (
	// keysTimeout covers a connection, and a synced write at its far end.
	keysTimeout = 5 * time.Second
	maxStreamed = 16
)

// askKeys offers gossip keys, and is answered with all that the other has then.
// It runs under the cluster port's TLS, which needs no gossip key.
var askKeys = exchange.Kind[keyring.Ring, keyring.Ring]("gossip-keys")

// answerKeys also serves while the node starts, as others look for it at once.
func (n *Node) answerKeys(_ context.Context, conn net.Conn, offered keyring.Ring) (keyring.Ring, error) {
	if err := n.requireMember(conn); err != nil {
		return keyring.Ring{}, err
	}
	return n.keys.Merge(offered)
}

// shareKeys brings this node and whichever member is at addr to the same keys.
// That is how a newcomer gets them, and a member that missed rotations.
func (n *Node) shareKeys(ctx context.Context, addr string) error {
	ctx, stop := context.WithTimeout(ctx, keysTimeout)
	defer stop()
	conn, err := n.dialAddr(ctx, addr, clusterport.Admin, "")
	if err != nil {
		return err
	}
	// A full disk at either end must not keep apart two whose keys still fit.
	if err := n.tradeKeys(ctx, conn); err != nil {
		n.cfg.Logger.Debug("gossip keys not shared", "addr", addr, "error", err)
	}
	return nil
}

// tradeKeys closes conn.
func (n *Node) tradeKeys(ctx context.Context, conn net.Conn) error {
	if err := n.requireMember(conn); err != nil {
		_ = conn.Close()
		return err
	}
	theirs, err := askKeys.Ask(ctx, conn, n.keys.Ring())
	if err == nil {
		_, err = n.keys.Merge(theirs)
	}
	return err
}

func (m *member) dialGossip(ctx context.Context, addr string) (net.Conn, error) {
	conn, err := m.node.dialAddr(ctx, addr, clusterport.Gossip, "")
	if err == nil {
		select {
		case m.streamed <- addr:
		default: // There will be another stream.
		}
	}
	return conn, err
}

// followStreams shares keys wherever gossip has opened a stream. It does that as
// soon as a probe goes unanswered, so a member that was cut off for just the time
// of a rotation gets the key before it is taken for dead.
func (m *member) followStreams(ctx context.Context) {
	for {
		select {
		case addr := <-m.streamed:
			_ = m.node.shareKeys(ctx, addr) // gossip itself notices a member that is gone
		case <-ctx.Done():
			return
		}
	}
}

func (m *member) installKeys(ring keyring.Ring) {
	var accepted [][]byte
	for _, key := range ring.Accepted() {
		accepted = append(accepted, m.node.gossipKey(key))
	}
	if err := m.pool.SetKeys(m.node.gossipKey(ring.Send), accepted); err != nil {
		m.node.fail(err)
	}
}

func (n *Node) gossipKey(key keyring.Key) []byte {
	if key.Serial == 0 {
		return n.swarm.Load().Secret.GossipKey()
	}
	return key.Secret
}
