package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// gateway stands before a cluster port. It always passes UDP, and TCP while its
// context lasts.
type gateway struct {
	addr    string
	passing atomic.Pointer[context.Context]
}

func (g *gateway) open(t *testing.T) (shut func()) {
	ctx, shut := context.WithCancel(t.Context())
	g.passing.Store(&ctx)
	return shut
}

func newGateway(t *testing.T, target string) *gateway {
	g := &gateway{addr: harness.FreeAddr()}
	streams, packets := must(net.Listen("tcp", g.addr))(t), must(net.ListenPacket("udp", g.addr))(t)
	to := must(net.ResolveUDPAddr("udp", target))(t)
	var running sync.WaitGroup
	t.Cleanup(func() {
		_, _ = streams.Close(), packets.Close()
		running.Wait()
	})
	running.Go(func() {
		for packet := make([]byte, 64<<10); ; {
			n, _, err := packets.ReadFrom(packet)
			if err != nil {
				return
			}
			_, _ = packets.WriteTo(packet[:n], to)
		}
	})
	running.Go(func() {
		for in, err := streams.Accept(); err == nil; in, err = streams.Accept() {
			ctx := *g.passing.Load()
			out, err := new(net.Dialer).DialContext(ctx, "tcp", target)
			if err != nil {
				_ = in.Close()
				continue
			}
			hangUp := func() { _, _ = in.Close(), out.Close() }
			context.AfterFunc(ctx, hangUp)
			for _, ends := range [][2]net.Conn{{in, out}, {out, in}} {
				running.Go(func() {
					defer hangUp()
					_, _ = io.Copy(ends[0], ends[1])
				})
			}
		}
	})
	return g
}

// joinBehindGateway adds a node that the others reach through a gateway, which is open until shut.
func joinBehindGateway(t *testing.T, s *harness.Swarm) (n *harness.Node, g *gateway, shut func()) {
	invite := s.Invite(contracts.CreateInvite{})
	n = s.NewNode()
	g = newGateway(t, n.Cluster)
	shut = g.open(t)
	n.Launch("join", invite.Invite, "--advertise", g.addr)
	n.AwaitReady()
	return n, g, shut
}

func TestANodeLearnsFromGossipThatItIsCutOffAndBehind(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	leader := s.Nodes[0]
	n, g, shut := joinBehindGateway(t, s)
	says := func(command string, at *harness.Node, words ...string) {
		t.Helper()
		harness.Eventually(t, strings.Join(words, "; "), func() error {
			p := harness.Run(t, []string{"MOOT_TOKEN=" + s.Token}, command, "--addr", at.URL())
			p.Wait()
			for _, word := range words {
				if !strings.Contains(p.Output(), word) {
					return errors.New(p.Output())
				}
			}
			return nil
		})
	}
	says("members", n, "leading", "up to date")

	shut()
	must(s.Client(leader).ProposalPropose(t.Context(), contracts.Propose{Value: json.RawMessage("1"), Voters: []string{"member:n1"}}))(t)
	says("status", n, `problem: "n2" is cut off from "n1", which leads in term`, `behind "n1" by`, "with 1 proposal that it has not seen")
	says("members", leader, `cut off from "n1"`, `behind "n1" by`)
	if !strings.Contains(n.Output(), "this node is cut off") {
		t.Error("the node's log does not say so")
	}

	defer g.open(t)()
	says("status", n, "up to date")
	leader.Kill()
	says("members", n, "not answering", "cut off from most voters: it reaches 0 of the 1 other members")
}

func TestAVoterThatIsCutOffIsNotCountedOn(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 2)
	leader := s.Nodes[0]
	_, g, shut := joinBehindGateway(t, s)
	leader.AwaitMetric("moot_failures_tolerated", 1)

	shut()
	put(t, s.Client(leader), "k", "1") // so that the node is behind, and wins no election
	for _, each := range s.Nodes {
		each.AwaitMetric("moot_failures_tolerated", 0)
	}
	defer g.open(t)()
	leader.AwaitMetric("moot_failures_tolerated", 1)
}
