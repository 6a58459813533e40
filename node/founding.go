package node

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/moot/moot/node/internal/clusterport"
	"github.com/moot/moot/node/internal/datadir"
	"github.com/moot/moot/node/internal/exchange"
	"github.com/moot/moot/node/internal/founding"
	"github.com/moot/moot/node/internal/identity"
)

const helloEvery = 100 * time.Millisecond

var askHello = exchange.Kind[struct{}, founding.Hello]("hello")

// foundAlone records a swarm of one. The swarm's record is written last, so a
// crash leaves a folder that starts afresh.
func (n *Node) foundAlone() error {
	swarm := identity.Swarm{Secret: identity.NewSecret(), Incarnation: identity.NewIncarnation(), Founders: []string{n.ID()}}
	if n.cfg.secret != nil {
		swarm.Secret = *n.cfg.secret
	}
	if err := n.dir.SaveOwnerToken(cmp.Or(n.cfg.OwnerToken, identity.NewSecret().OwnerToken())); err != nil {
		return err
	}
	if err := swarm.Save(n.dir); err != nil {
		return err
	}
	return n.adopt(swarm)
}

// founding reports that the node may not start Raft before it has heard from
// its peers.
func (n *Node) founding() bool {
	swarm := n.swarm.Load()
	return swarm.Incarnation == "" || !n.started.Load() && len(n.cfg.Peers) > 0 && slices.Contains(swarm.Founders, n.ID())
}

// foundWithPeers goes on in the background, since the peers may be started
// much later, or by the same goroutine.
func (n *Node) foundWithPeers() error {
	if err := n.dir.SaveOwnerToken(n.firstToken()); err != nil {
		return err
	}
	n.running.Go(func() {
		if err := n.agreeWithPeers(n.ctx); err != nil && n.ctx.Err() == nil {
			n.fail(err)
		}
	})
	return nil
}

func (n *Node) firstToken() string {
	return cmp.Or(n.cfg.OwnerToken, n.swarm.Load().Secret.OwnerToken())
}

func (n *Node) agreeWithPeers(ctx context.Context) error {
	began, said := time.Now(), ""
	for {
		heard, refusal := n.greetPeers(ctx)
		verdict, err := founding.Decide(n.hello(), heard)
		if err != nil {
			// Stay a moment, so that the others can see the mismatch too.
			sleep(ctx, time.Second)
			return err
		}
		if verdict.Incarnation != n.swarm.Load().Incarnation {
			if err := n.recordFounding(verdict, heard); err != nil {
				return err
			}
			continue
		}
		if verdict.Start {
			return n.becomeMember(ctx)
		}
		why := "the swarm is not founded yet: " + verdict.Waiting
		if refusal != nil {
			why += " (" + refusal.Error() + ")"
		}
		if n.waitingFor.Store(&why); why != said && time.Since(began) > time.Second {
			n.cfg.Logger.Info("waiting for the other founders", "reason", why)
			said = why
		}
		if !sleep(ctx, min(helloEvery+time.Since(began)/20, time.Second)) {
			return ctx.Err()
		}
	}
}

func (n *Node) recordFounding(verdict founding.Verdict, heard map[string]founding.Hello) error {
	var peers []datadir.Peer
	for addr, peer := range heard {
		if peer.ID != n.ID() {
			peers = append(peers, datadir.Peer{ID: peer.ID, Addr: addr})
		}
	}
	swarm := identity.Swarm{Secret: n.swarm.Load().Secret, Incarnation: verdict.Incarnation, Founders: verdict.Founders}
	if err := n.dir.SavePeers(peers); err != nil {
		return err
	}
	if err := swarm.Save(n.dir); err != nil {
		return err
	}
	return n.adopt(swarm)
}

// greetPeers also gives a reason, if there is one, that is more than silence.
func (n *Node) greetPeers(ctx context.Context) (heard map[string]founding.Hello, refusal error) {
	ctx, stop := context.WithTimeout(ctx, 2*time.Second)
	defer stop()
	heard = map[string]founding.Hello{}
	var mu sync.Mutex
	var greetings sync.WaitGroup
	for _, addr := range n.cfg.Peers {
		greetings.Go(func() {
			var hello founding.Hello
			conn, err := n.dialAddr(ctx, addr, clusterport.Admin, "")
			if err == nil {
				hello, err = askHello.Ask(ctx, conn, struct{}{})
			}
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				heard[addr] = hello
			} else if _, refused := errors.AsType[clusterport.Reason](err); refused {
				refusal = fmt.Errorf("%s: %w", addr, err)
			}
		})
	}
	greetings.Wait()
	return heard, refusal
}

func (n *Node) hello() founding.Hello {
	swarm := n.swarm.Load()
	token := sha256.Sum256([]byte("founding " + n.firstToken()))
	return founding.Hello{
		ID: n.ID(), Peers: n.cfg.Peers, OwnerToken: hex.EncodeToString(token[:]), Replica: n.cfg.Replica,
		Incarnation: swarm.Incarnation, Founders: slices.Clone(swarm.Founders), Running: n.started.Load(),
	}
}

func (n *Node) answerHello(context.Context, net.Conn, struct{}) (founding.Hello, error) {
	return n.hello(), nil
}
