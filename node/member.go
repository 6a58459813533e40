package node

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moot/moot/consensus"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/gossip"
	"github.com/moot/moot/node/internal/agreement"
	"github.com/moot/moot/node/internal/calls"
	"github.com/moot/moot/node/internal/clusterport"
	"github.com/moot/moot/node/internal/exchange"
	"github.com/moot/moot/node/internal/forward"
	"github.com/moot/moot/node/internal/leader"
	"github.com/moot/moot/node/internal/listen"
	"github.com/moot/moot/node/internal/roster"
	"github.com/moot/moot/node/internal/route"
	"github.com/moot/moot/node/internal/schemas"
	"github.com/moot/moot/node/internal/waiting"
	"github.com/moot/moot/proof"
)

const (
	// maxParked bounds the calls that wait at the leader.
	maxParked = 30_000
	// maxListeners bounds the event streams of one node.
	maxListeners = 5000
	// restartTime is how long a member may be away before that is worth a warning.
	restartTime = time.Minute
)

// member is the part of a node that needs a swarm.
type member struct {
	node    *Node
	pool    *gossip.Pool
	log     *consensus.Log[fsm.Result]
	machine *machine
	desk    *leader.Desk
	keeper  *roster.Keeper
	router  *route.Router
	door    *calls.Door

	announced  chan struct{} // closed once the swarm has this node on its roster
	caughtUpAt atomic.Pointer[time.Time]
	served     atomic.Int64 // see watchPresence
	diskLow    atomic.Bool
	behind     atomic.Bool
	cutOff     atomic.Bool
	full       atomic.Pointer[contracts.Error] // why the swarm may not grow
	hashes     agreement.Book
	backups    atomic.Int32
	streamed   chan string   // see followStreams
	syncing    chan struct{} // see timeSync
}

func (n *Node) becomeMember(ctx context.Context) (err error) {
	m := &member{node: n, machine: newMachine(n.state, waiting.NewRoom(maxParked)), announced: make(chan struct{}), syncing: make(chan struct{}, 1)}
	m.machine.listeners = listen.NewHub(listen.Config{State: n.state, Clock: n.cfg.Clock, CaughtUpAt: m.caughtUpAt.Load, Open: n.open, Limit: maxListeners})
	if err := m.openVoter(); err != nil {
		return err
	}
	if err := m.startGossip(ctx); err != nil {
		return err
	}
	m.machine.releaseFor = m.releaseFor
	if err := m.openLog(); err != nil {
		return errors.Join(err, m.pool.Close())
	}
	m.served.Store(n.dir.Served())
	m.desk = &leader.Desk{
		Log: m.log, State: n.state, Room: m.machine.room, Clock: n.cfg.Clock, Full: m.full.Load, Judge: schemas.NewJudge(n.state.Schema),
		Trusted: m.clockTrusted, Served: m.served.Load, Logger: n.cfg.Logger,
	}
	m.keeper = &roster.Keeper{Self: n.ID(), Log: m.log, State: n.state, Desk: m.desk, Answers: m.answers, Logger: n.cfg.Logger}
	m.router = route.New(n.ID(), m.log, m.desk, m.dialer(clusterport.Call))
	m.door = &calls.Door{
		State: n.state, Router: m.router, Metrics: n.metrics, Tracer: n.tracer, Clock: n.cfg.Clock,
		Handlers: m.handlers(), Dress: m.dress, CaughtUp: m.caughtUp, Listeners: m.machine.listeners, Open: n.open,
		WebhookSecret: n.WebhookSecret, SealAPIKey: n.sealAPIKey,
	}
	m.checkDisk()
	n.member.Store(m)

	joins := exchange.Desk{}
	askRedeem.Handle(joins, m.answerRedeem)
	joinPort, callPort := n.port.Listener(clusterport.Join), n.port.Listener(clusterport.Call)
	n.running.Go(func() { joins.Serve(n.ctx, joinPort) })
	n.running.Go(func() { m.serveCalls(n.ctx, callPort) })
	n.running.Go(func() { m.router.Run(n.ctx, m.lead) })
	n.running.Go(func() { m.followStreams(n.ctx) })
	n.running.Go(func() { m.announce(n.ctx) })
	n.running.Go(func() { m.followRoster(n.ctx) })
	n.running.Go(func() { m.watchHealth(n.ctx) })
	n.running.Go(func() { m.watchPresence(n.ctx) })
	n.running.Go(func() { m.watchState(n.ctx) })
	n.running.Go(func() { m.machine.voter.Run(n.ctx) })
	return nil
}

func (m *member) openLog() (err error) {
	n := m.node
	m.log, err = consensus.Open[fsm.Result](consensus.Config{
		ID: n.ID(), Dir: n.dir.RaftPath(), Dial: m.dialer(clusterport.Raft), Listener: n.port.Listener(clusterport.Raft),
		Clock: n.cfg.Clock, Version: n.state.SwarmVersion, Logger: n.cfg.Logger, OnFatal: n.fail,
		OnCommit: n.metrics.Committed, OnSync: n.metrics.Synced,
		NameOf: m.nameOf, WarnAfter: restartTime,
		Vouch: func(ctx context.Context) error {
			if _, err := n.serving(); err != nil {
				return err
			}
			return m.vouch(ctx)
		},
	}, m.machine)
	if err != nil {
		return err
	}
	if founders := n.swarm.Load().Founders; !n.started.Load() && slices.Contains(founders, n.ID()) {
		err = m.log.Bootstrap(founders)
	}
	if err == nil {
		err = n.markStarted()
	}
	if err != nil {
		return errors.Join(err, m.log.Close())
	}
	return nil
}

func (m *member) handlers() calls.Handlers {
	handlers := calls.Handlers{}
	calls.Handle(handlers, contracts.SwarmStatus, m.status)
	calls.Handle(handlers, contracts.MetricsRead, m.node.readMetrics)
	calls.Handle(handlers, contracts.SwarmLeave, m.leave)
	calls.Handle(handlers, contracts.SwarmRemove, m.remove)
	calls.Handle(handlers, contracts.SwarmDoctor, m.diagnose)
	calls.Handle(handlers, contracts.KeysRotate, m.rotate)
	calls.Handle(handlers, contracts.SwarmBackup, m.backUp)
	calls.Handle(handlers, contracts.EvidenceGet, m.node.evidence)
	calls.Handle(handlers, contracts.StructureGet, m.node.structure)
	calls.Handle(handlers, contracts.ConceptList, m.node.concepts)
	calls.Handle(handlers, contracts.TableUpload, uploadWithoutFile)
	calls.Handle(handlers, contracts.DomainExport, exportDomain)
	calls.Handle(handlers, contracts.DomainImport, importWithoutBundle)
	calls.Handle(handlers, contracts.SwarmCA, func(context.Context, *contracts.Empty) (*contracts.Authority, error) {
		return &contracts.Authority{Certificate: string(m.node.authority.PEM())}, nil
	})
	return handlers
}

func (m *member) dress(out contracts.Output) {
	switch out := out.(type) {
	case *contracts.NewInvite:
		m.wrapInvite(out)
	case *contracts.SignInLink:
		m.node.wrapLink(out)
	case *contracts.OneSchedule:
		m.node.wrapPing(&out.Schedule)
	case *contracts.Page[contracts.Schedule]:
		for i := range out.Items {
			m.node.wrapPing(&out.Items[i])
		}
	case *contracts.Checkpoint:
		secret := m.node.swarm.Load().Secret
		signer := "moot/" + secret.SwarmID()
		out.Origin = signer + "/" + out.Origin
		_ = proof.Sign(out, signer, secret.LedgerKey()) // it refuses only names, and this one is fit
	case *contracts.Proposal:
		if out.Outcome != contracts.OutcomeOpen {
			certificate, _ := proof.Certify(*out, m.node.swarm.Load().Secret.LedgerKey()) // likewise
			out.Certificate = &certificate
		}
	}
}

func (m *member) serveCalls(ctx context.Context, listener net.Listener) {
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	var peers sync.WaitGroup
	defer peers.Wait()
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		peers.Go(func() { forward.Serve(ctx, conn, m.desk) })
	}
}

// lead does the leader's duties for one term.
func (m *member) lead(ctx context.Context, term uint64) {
	n := m.node
	n.metrics.Elected()
	for !n.state.Founded() {
		token, err := ReadOwnerToken(n.dir.Path())
		if err != nil {
			n.fail(fmt.Errorf("found the swarm: %w: delete the data folder, and start again", err))
			return
		}
		if _, err := m.desk.System(ctx, fsm.Found(sha256.Sum256([]byte(token)), n.profile())); err != nil && !sleep(ctx, helloEvery) {
			return
		}
	}
	if !m.jumpCounters(ctx) {
		return
	}
	m.desk.Open(ctx, term)
	var duties sync.WaitGroup
	duties.Go(func() { m.desk.FireTimers(ctx, m.machine.timersChanged) })
	duties.Go(func() { m.keeper.Run(ctx) })
	duties.Wait()
}
