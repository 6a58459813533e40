package node

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/metrics"
)

func (n *Node) startMetrics() (err error) {
	n.metrics, err = metrics.New(n.cfg.Release, n.cfg.LibraryMetrics, metrics.Sources{
		Member: n.figures, Clock: n.cfg.Clock,
		Domains: func() []fsm.DomainCounts {
			domains, _ := n.state.Counts() // a storage error stops the node
			return domains
		},
	})
	return err
}

func (n *Node) figures() metrics.Member {
	f := metrics.Member{Applied: n.state.Applied(), ClockTrusted: true}
	f.DiskFree, f.DiskSize, _ = n.dir.Space() // zero where the system does not tell
	f.DiskReserve = n.reserve(f.DiskSize)
	m := n.member.Load()
	if m == nil {
		return f
	}
	f.Log, f.HasLeader, f.Behind, f.CutOff = m.log.Status(), m.router.Leader() != "", m.behind.Load(), m.cutOff.Load()
	f.ClockTrusted, f.DiskLow, f.Disputes = m.clockTrusted(), m.diskLow.Load(), len(m.compare())
	f.Requests, f.EventListeners = m.door.Requests(), int64(m.machine.listeners.Len())
	f.ParkedCalls = int64(m.machine.room.LenWithout(fsm.BuiltinWaitKeys()))

	status, committed := m.survey(time.Time{}), f.Log.Commit
	for _, member := range status.Members {
		if member.Role == contracts.MemberVoter {
			f.Voters++
		}
		if member.Alive {
			f.Alive++
			committed = max(committed, member.AppliedIndex)
		}
	}
	f.Replicas, f.Dead, f.FailuresTolerated = len(status.Members)-f.Voters, len(status.Members)-f.Alive, status.FailuresTolerated
	f.Lag = committed - min(committed, max(f.Log.Applied, n.state.Applied()))
	for _, heard := range m.pool.Members() {
		if heard.Alive && heard.SkewKnown {
			f.ClockSkew = max(f.ClockSkew, heard.Skew.Abs())
		}
	}
	return f
}

func (n *Node) readMetrics(context.Context, *contracts.Empty) (*contracts.Metrics, error) {
	text, err := n.metrics.Text()
	return &contracts.Metrics{Text: text}, err
}

// Metrics gives what serves /metrics to a token, which may be empty. A node that
// cannot check the token for want of a leader serves it as it does a stranger:
// that is when its figures are wanted most.
func (n *Node) Metrics(ctx context.Context, token string) (http.Handler, error) {
	if token == "" {
		return n.metrics.Public, nil
	}
	switch _, err := n.admitScraper(ctx, token); {
	case err == nil:
		return n.metrics.ByDomain, nil
	case errors.Is(err, contracts.ErrUnauthenticated), errors.Is(err, contracts.ErrDenied):
		return nil, err
	default:
		return n.metrics.Public, nil
	}
}

// Discovery gives the members as targets for Prometheus, in JSON.
func (n *Node) Discovery(ctx context.Context, token string) ([]byte, error) {
	m, err := n.admitScraper(ctx, token)
	if err != nil {
		return nil, err
	}
	return json.Marshal(metrics.Targets(m.survey(time.Time{}).Members, n.advertised))
}

// admitScraper needs no quorum for a token that this node's state has.
func (n *Node) admitScraper(ctx context.Context, token string) (*member, error) {
	m, err := n.serving()
	if err != nil {
		return nil, err
	}
	command := fsm.Command{Op: contracts.MetricsRead.Name(), Token: sha256.Sum256([]byte(token)), Input: &contracts.Empty{}}
	if _, refused := n.state.Authorize(command, n.cfg.Clock().UnixMicro()); refused == nil {
		return m, nil
	}
	ctx, stop := context.WithTimeout(ctx, readyTimeout)
	defer stop()
	return m, m.door.Try(ctx, command)
}
