package node

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"sync"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/clusterport"
	"github.com/moot/moot/node/internal/datadir"
	"github.com/moot/moot/node/internal/exchange"
	"github.com/moot/moot/node/internal/identity"
)

// askOwnerToken carries the SHA-256 of the owner's next token.
var askOwnerToken = exchange.Kind[[sha256.Size]byte, struct{}]("owner-token")

func answerOwnerToken(ctx context.Context, m *member, from string, hash [sha256.Size]byte) (struct{}, error) {
	err := m.door.Do(ctx, fsm.ReplaceOwnerToken(hash))
	if err == nil {
		m.node.cfg.Logger.Warn("the owner's tokens were replaced by the holder of a member's data folder", "member", from)
	}
	return struct{}{}, err
}

// holder is whoever can read a member's folder. It speaks to the swarm as that member.
type holder struct {
	secret      identity.Secret
	credentials *identity.Credentials
	addrs       []string // cluster ports, the folder's own first
}

func holderOf(dir *datadir.Dir) (*holder, error) {
	swarm, belongs, err := identity.LoadSwarm(dir)
	if err != nil {
		return nil, err
	}
	if !belongs {
		return nil, fmt.Errorf("the node in %s belongs to no swarm: give --data the data folder of a member", dir.Path())
	}
	key, err := identity.OpenKey(dir)
	if err != nil {
		return nil, err
	}
	authority, err := identity.NewAuthority(swarm.Secret)
	if err != nil {
		return nil, err
	}
	h := &holder{secret: swarm.Secret}
	if h.credentials, err = authority.Credentials(key, swarm.Incarnation); err != nil {
		return nil, err
	}
	if api, err := datadir.ReadAPI(dir.Path()); err == nil && api.Cluster != "" {
		h.addrs = []string{api.Cluster}
	}
	peers, err := dir.Peers()
	for _, peer := range peers {
		h.addrs = append(h.addrs, peer.Addr)
	}
	return h, err
}

func (h *holder) dial(ctx context.Context, addr string) (net.Conn, error) {
	ctx, stop := context.WithTimeout(ctx, dialTimeout)
	defer stop()
	return clusterport.DialAs(ctx, addr, clusterport.Admin, h.credentials)
}

// findLeader gives the address of a member that proves to have a quorum, if any.
// Those that answer get the time for an election.
func (h *holder) findLeader(ctx context.Context) string {
	ctx, stop := context.WithTimeout(ctx, catchUpTimeout)
	defer stop()
	leads := make(chan string, len(h.addrs))
	var asking sync.WaitGroup
	for _, addr := range h.addrs {
		asking.Go(func() {
			for conn, err := h.dial(ctx, addr); err == nil; conn, err = h.dial(ctx, addr) {
				if _, err := askBarrier.Ask(ctx, conn, struct{}{}); err == nil {
					leads <- addr
					stop()
					return
				}
				sleep(ctx, helloEvery)
			}
		})
	}
	asking.Wait()
	close(leads)
	return <-leads
}

// ReplaceOwnerToken ends all the owner's tokens, and gives a new one, which it
// also writes to the folder. The folder's node may be running.
func ReplaceOwnerToken(ctx context.Context, dataDir string) (string, error) {
	dir, err := datadir.Peek(dataDir)
	if err != nil {
		return "", err
	}
	h, err := holderOf(dir)
	if err != nil {
		return "", err
	}
	token := identity.NewSecret().OwnerToken()
	var failures []error
	for _, addr := range h.addrs {
		conn, err := h.dial(ctx, addr)
		if err == nil {
			_, err = askOwnerToken.Ask(ctx, conn, sha256.Sum256([]byte(token)))
		}
		if err == nil {
			if err := dir.SaveOwnerToken(token); err != nil {
				return "", fmt.Errorf("the old tokens have ended, but the new one was not saved: mend that, and run this again: %w", err)
			}
			return token, nil
		}
		failures = append(failures, errors.New(detail(err)))
	}
	return "", contracts.ErrNoQuorum.Errorf("no member confirmed a new token: start the swarm, see that it has a quorum, and run this again\n%v", errors.Join(failures...))
}
