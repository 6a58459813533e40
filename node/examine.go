package node

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/gossip"
	"github.com/moot/moot/node/internal/checkup"
	"github.com/moot/moot/node/internal/clusterport"
	"github.com/moot/moot/node/internal/exchange"
)

const (
	// examineTimeout covers a connection to a member, and that member's to the others.
	examineTimeout = 2*dialTimeout + time.Second
	// Several probes tell a closed way from a lossy one.
	probes, probeGap = 6, 25 * time.Millisecond
)

// The steps of an examination. All members end one before any begins the next.
const (
	stepMeasure = "measure" // try TCP and the disk, and expect probes
	stepProbe   = "probe"   // send them
	stepCollect = "collect" // say which came, and read the clock
)

// examination asks the member with the id For to take a step. Any other passes
// it on, so that a member can be examined although one way to it is shut.
type examination struct {
	For     string   `json:"for"`
	Step    string   `json:"step"`
	Run     string   `json:"run"`
	Members []string `json:"members"` // ids; each member tries the addresses that it knows itself
}

var askExamine = exchange.Kind[examination, checkup.Report]("examine")

func answerExamine(ctx context.Context, m *member, _ string, e examination) (checkup.Report, error) {
	report, _, err := m.examine(ctx, e.For, e)
	return report, err
}

// examine hands e to the member with the id via. It also gives the time at which
// the question left, which is after any handshake.
func (m *member) examine(ctx context.Context, via string, e examination) (_ checkup.Report, sent time.Time, _ error) {
	ctx, stop := context.WithTimeout(ctx, examineTimeout)
	defer stop()
	if via == m.node.ID() {
		sent = time.Now()
		report, err := m.takeStep(ctx, e)
		return report, sent, err
	}
	conn, err := m.dialer(clusterport.Admin)(ctx, via)
	if err != nil {
		return checkup.Report{}, sent, err
	}
	sent = time.Now()
	report, err := askExamine.Ask(ctx, conn, e)
	return report, sent, err
}

func (m *member) takeStep(ctx context.Context, e examination) (checkup.Report, error) {
	n := m.node
	switch e.Step {
	case stepMeasure:
		n.probes.Expect(e.Run, e.Members)
		return m.measure(ctx, e.Members), nil
	case stepProbe:
		m.sendProbes(ctx, e)
		return checkup.Report{}, nil
	case stepCollect:
		if arrived := n.probes.Arrived(e.Run); arrived != nil {
			return checkup.Report{UDP: arrived, Clock: n.cfg.Clock().UnixMicro()}, nil
		}
		return checkup.Report{}, contracts.ErrConflict.Errorf("it has restarted meanwhile, or too many examinations run at once")
	}
	return checkup.Report{}, contracts.ErrNotFound.Errorf("this node does not know the step %.40q: upgrade it", e.Step)
}

func (m *member) measure(ctx context.Context, members []string) checkup.Report {
	n, ring := m.node, m.node.keys.Ring()
	report := checkup.Report{Release: n.cfg.Release, TCP: map[string]string{}, KeyID: ring.Send.ID(), KeySettled: ring.Settled()}
	var mu sync.Mutex
	var measuring sync.WaitGroup
	for _, id := range members {
		if id == n.ID() {
			continue
		}
		measuring.Go(func() {
			why := ""
			if conn, err := m.dialer(clusterport.Admin)(ctx, id); err != nil {
				why = err.Error()
			} else {
				_ = conn.Close()
			}
			mu.Lock()
			defer mu.Unlock()
			report.TCP[id] = why
		})
	}
	free, total, err := n.dir.Space()
	if err == nil {
		report.Free, report.Reserve = free, n.reserve(total)
		report.Sync, err = m.timeSync(ctx)
	}
	if err != nil {
		report.DiskError = err.Error()
	}
	measuring.Wait()
	return report
}

// timeSync answers also if the disk does not. One measurement runs at a time, so
// a disk that hangs holds one goroutine, however often the doctor comes.
func (m *member) timeSync(ctx context.Context) (time.Duration, error) {
	ctx, stop := context.WithTimeout(ctx, dialTimeout)
	defer stop()
	type timing struct {
		took time.Duration
		err  error
	}
	hangs := fmt.Errorf("a synced write has not ended after %v", dialTimeout)
	select {
	case m.syncing <- struct{}{}:
	case <-ctx.Done():
		return 0, hangs
	}
	result := make(chan timing, 1)
	m.node.running.Go(func() {
		took, err := m.node.dir.TimeSync()
		<-m.syncing
		result <- timing{took, err}
	})
	select {
	case timed := <-result:
		return timed.took, timed.err
	case <-ctx.Done():
		return 0, hangs
	}
}

func (m *member) sendProbes(ctx context.Context, e examination) {
	n := m.node
	var sending sync.WaitGroup
	defer sending.Wait()
	for _, id := range e.Members {
		if id == n.ID() {
			continue
		}
		sending.Go(func() {
			to, err := gossip.Resolve(ctx, m.addressOf(id))
			if err != nil {
				return // TCP has met the same error, and reports it
			}
			for range probes {
				n.probes.Probe(e.Run, n.ID(), net.UDPAddrFromAddrPort(to))
				sleep(ctx, probeGap)
			}
		})
	}
}
