package node

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/clusterport"
	"github.com/moot/moot/node/internal/exchange"
	"github.com/moot/moot/node/internal/roster"
)

const (
	removalTimeout = 20 * time.Second
	askAgainAfter  = 50 * time.Millisecond
)

// leaderAt is where a node believes the leader to be.
type leaderAt struct {
	ID   string `json:"id"`
	Addr string `json:"addr"`
}

var (
	askLeader   = exchange.Kind[struct{}, leaderAt]("leader")
	askAnnounce = exchange.Kind[roster.Announcement, fsm.Member]("announce")
	askDismiss  = exchange.Kind[string, fsm.Member]("dismiss")
)

func (n *Node) serveAdmin() {
	desk := exchange.Desk{}
	askHello.Handle(desk, n.answerHello)
	askDialBack.Handle(desk, n.answerDialBack)
	handleAsMember(n, desk, askLeader, func(_ context.Context, m *member, _ string, _ struct{}) (leaderAt, error) {
		id := m.router.Leader()
		return leaderAt{ID: id, Addr: m.addressOf(id)}, nil
	})
	handleAsMember(n, desk, askAnnounce, func(ctx context.Context, m *member, from string, a roster.Announcement) (fsm.Member, error) {
		a.Member.ID = from
		return m.keeper.Admit(ctx, a)
	})
	handleAsMember(n, desk, askDismiss, func(ctx context.Context, m *member, _, name string) (fsm.Member, error) {
		return m.keeper.Dismiss(ctx, name)
	})
	handleAsMember(n, desk, askBarrier, answerBarrier)
	handleAsMember(n, desk, askOwnerToken, answerOwnerToken)
	handleAsMember(n, desk, askExamine, answerExamine)
	askKeys.Handle(desk, n.answerKeys)
	listener := n.port.Listener(clusterport.Admin)
	n.running.Go(func() { desk.Serve(n.ctx, listener) })
}

// handleAsMember is for questions between members of one incarnation.
func handleAsMember[Q, A any](n *Node, desk exchange.Desk, kind exchange.Kind[Q, A], answer func(ctx context.Context, m *member, from string, question Q) (A, error)) {
	kind.Handle(desk, func(ctx context.Context, conn net.Conn, question Q) (none A, _ error) {
		m, err := n.serving()
		if err != nil {
			return none, err
		}
		if err := n.requireMember(conn); err != nil {
			return none, err
		}
		return answer(ctx, m, peerID(conn), question)
	})
}

// requireMember refuses a peer that has the swarm's secret, and is not of its incarnation.
func (n *Node) requireMember(conn net.Conn) error {
	if peer, ok := conn.(*clusterport.Conn); !ok || peer.PeerIncarnation() == "" || peer.PeerIncarnation() != n.swarm.Load().Incarnation {
		return contracts.ErrDenied.Errorf("only a member may ask that: join the swarm first")
	}
	return nil
}

// dialLeader also works on a node that the leader does not replicate to.
func (m *member) dialLeader(ctx context.Context) (net.Conn, error) {
	if id := m.router.Leader(); id != "" {
		return m.dialer(clusterport.Admin)(ctx, id)
	}
	for _, peer := range m.pool.Members() {
		if !peer.Alive || peer.ID == m.node.ID() {
			continue
		}
		conn, err := m.node.dialAddr(ctx, peer.ClusterAddr, clusterport.Admin, peer.ID)
		if err != nil {
			continue
		}
		asking, stop := context.WithTimeout(ctx, dialTimeout)
		at, err := askLeader.Ask(asking, conn, struct{}{})
		if stop(); err == nil && at.Addr != "" {
			return m.node.dialAddr(ctx, at.Addr, clusterport.Admin, at.ID)
		}
	}
	return nil, contracts.ErrNoQuorum.Errorf(`the swarm has no leader just now: try again, or see "moot status"`)
}

func (m *member) leave(ctx context.Context, _ *contracts.Empty) (*contracts.Removed, error) {
	m.node.leaving.Store(true)
	out, err := m.remove(ctx, &contracts.RemoveMember{Name: m.node.ID()})
	if err != nil && !errors.Is(err, contracts.ErrOutcomeUnknown) {
		m.node.leaving.Store(false)
	}
	return out, err
}

// remove asks whoever leads, again and again, until the member is gone.
func (m *member) remove(ctx context.Context, in *contracts.RemoveMember) (*contracts.Removed, error) {
	n := m.node
	ctx, stop := context.WithTimeout(ctx, removalTimeout)
	defer stop()
	// Asking again must not hit a newcomer that has taken the name meanwhile.
	who := in.Name
	if known := roster.Named(n.state.Roster(), who); known != nil {
		who = known.ID
	}
	for self := who == n.ID(); ; {
		var going fsm.Member
		conn, err := m.dialLeader(ctx)
		if err == nil {
			going, err = askDismiss.Ask(ctx, conn, who)
		}
		if self && (going.State == fsm.MemberRemoved || n.gone.Load()) {
			n.markRemoved()
			return &contracts.Removed{Name: n.Name(), ID: n.ID()}, nil
		}
		problem, refused := errors.AsType[*contracts.Error](err)
		switch {
		case refused && problem.Code != contracts.ErrNoQuorum:
			return nil, problem
		case going.State == fsm.MemberRemoved:
			return &contracts.Removed{Name: going.Name, ID: going.ID}, nil
		case err == nil:
			who = going.ID // its name is free from now on
		}
		if !sleep(ctx, askAgainAfter) {
			return nil, contracts.ErrOutcomeUnknown.Errorf(`the removal has not ended yet, and goes on once the swarm has a quorum: see "moot status"`)
		}
	}
}
