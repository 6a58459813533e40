package node

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/address"
	"github.com/moot/moot/node/internal/clusterport"
	"github.com/moot/moot/node/internal/datadir"
	"github.com/moot/moot/node/internal/exchange"
	"github.com/moot/moot/node/internal/identity"
)

const (
	dialTimeout      = 3 * time.Second
	admissionTimeout = 30 * time.Second
	maxInviteAddrs   = 3
)

type redemption struct {
	Secret string `json:"secret"`
}

type welcome struct {
	Secret string         `json:"secret"`
	Peers  []datadir.Peer `json:"peers"`
}

var (
	askRedeem   = exchange.Kind[redemption, welcome]("redeem")
	askDialBack = exchange.Kind[string, struct{}]("dial-back")
)

// join trades the invite for the swarm's secret, and records the swarm once
// both sides have reached each other.
func (n *Node) join(ctx context.Context) error {
	invite := n.cfg.invite
	inviter, hello, err := n.redeem(ctx)
	if err != nil {
		return err
	}
	swarm := identity.Swarm{Incarnation: invite.Incarnation}
	if swarm.Secret, err = identity.ParseSecret(hello.Secret); err != nil {
		return err
	}
	if err := n.adopt(swarm); err != nil {
		return err
	}
	conn, err := n.dialAddr(ctx, inviter, clusterport.Admin, "")
	if err == nil {
		_, err = askDialBack.Ask(ctx, conn, n.advertised)
	}
	if err != nil {
		return fmt.Errorf("cannot join: %s", detail(err))
	}
	if err := n.dir.SavePeers(hello.Peers); err != nil {
		return err
	}
	n.admitted = true
	return swarm.Save(n.dir)
}

func (n *Node) redeem(ctx context.Context) (inviter string, hello welcome, err error) {
	invite := n.cfg.invite
	var failures []error
	for _, addr := range invite.Addrs {
		dialing, stop := context.WithTimeout(ctx, dialTimeout)
		conn, err := clusterport.DialJoin(dialing, addr, invite.Pin, invite.Incarnation)
		stop()
		if err == nil {
			hello, err = askRedeem.Ask(ctx, conn, redemption{Secret: invite.Secret})
		}
		if err == nil {
			return addr, hello, nil
		}
		if problem, refused := errors.AsType[*contracts.Error](err); refused && problem.Status < 500 {
			return "", hello, fmt.Errorf("the swarm refused the invite: %s", problem.Detail)
		}
		failures = append(failures, fmt.Errorf("%s: %s", addr, detail(err)))
	}
	return "", hello, fmt.Errorf("no member that the invite names let this node in; check that one is running and can be reached, or make a new invite:\n%w", errors.Join(failures...))
}

func (n *Node) awaitAdmission(ctx context.Context) error {
	ctx, stop := context.WithTimeout(ctx, admissionTimeout)
	defer stop()
	select {
	case <-n.member.Load().announced:
		return nil
	case <-n.done:
		return n.Err()
	case <-ctx.Done():
		return fmt.Errorf("the invite was good, but the swarm's leader did not add this node: check \"moot status\" there, and start this node again: %w", ctx.Err())
	}
}

func (m *member) answerRedeem(ctx context.Context, _ net.Conn, r redemption) (welcome, error) {
	// The newcomer is added only once it is known to be reachable, and a
	// stranger's guess writes nothing.
	if err := m.door.Try(ctx, fsm.RedeemInvite(sha256.Sum256([]byte(r.Secret)), fsm.Member{ID: "newcomer", Name: "newcomer"}, "")); err != nil {
		return welcome{}, err
	}
	peers := append(m.peers(), datadir.Peer{ID: m.node.ID(), Name: m.node.Name(), Addr: m.node.advertised})
	return welcome{Secret: m.node.swarm.Load().Secret.Text(), Peers: peers}, nil
}

func (n *Node) answerDialBack(ctx context.Context, from net.Conn, addr string) (struct{}, error) {
	conn, err := n.dialAddr(ctx, addr, clusterport.Admin, peerID(from))
	if err != nil {
		return struct{}{}, contracts.ErrConflict.Errorf(
			"this node reaches the swarm, but the swarm cannot reach it at %s (%v): open that port for TCP and UDP, or set --cluster and --advertise; a machine behind NAT is a client, not a member", addr, err)
	}
	return struct{}{}, conn.Close()
}

// wrapInvite turns an invite's secret into all that a newcomer needs.
func (m *member) wrapInvite(out *contracts.NewInvite) {
	n := m.node
	invite := identity.Invite{
		Addrs: []string{n.advertised}, Pin: n.authority.Pin(), Incarnation: n.swarm.Load().Incarnation, ID: out.ID, Secret: out.Invite,
	}
	for _, other := range m.pool.Members() {
		if other.Alive && other.ID != n.ID() && len(invite.Addrs) < maxInviteAddrs {
			invite.Addrs = append(invite.Addrs, other.ClusterAddr)
		}
	}
	out.Invite = invite.Encode()
	if address.Loopback(n.advertised) {
		out.Warnings = append(out.Warnings, fmt.Sprintf(
			"other machines cannot reach this node, whose cluster address is %s: for them, start it with --cluster 0.0.0.0:%s and make a new invite", n.advertised, address.ClusterPort))
	}
}

// detail leaves out the code of a problem, which means nothing at a start.
func detail(err error) string {
	if problem, ok := errors.AsType[*contracts.Error](err); ok {
		return problem.Detail
	}
	return err.Error()
}
