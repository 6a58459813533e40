package gossip

import (
	"context"
	"log/slog"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestMembersFindEachOtherThroughOne(t *testing.T) {
	a := start(t, "a")
	b := start(t, "b", via(a), func(c *Config) { c.Self.Replica = true })
	c := start(t, "c")
	c.SetPeers([]Peer{{Addr: c.addr}, {Addr: strings.Replace(a.addr, "127.0.0.1", "localhost", 1)}})
	allMeet(t, a, b, c)
	if addr, ok := c.Lookup("b"); !ok || addr != b.addr || len(c.Members()) != 3 {
		t.Errorf("Lookup(b) = %q, %v among %v", addr, ok, c.Members())
	}
	must(t, b.Rename("bee"))
	c.await(t, "b", func(m Member) bool { return m.Name == "bee" })
	if b.Rename(strings.Repeat("b", 600)) == nil || b.member("b").Name != "bee" {
		t.Error("a name that memberlist would panic on was taken")
	}
}

func TestDeathIsNoticedAndTheAddressKept(t *testing.T) {
	a := start(t, "a")
	b, c := start(t, "b", via(a)), start(t, "c", via(a))
	allMeet(t, a, b, c)
	c.unplugged.Store(true)
	a.await(t, "c", dead)
	b.await(t, "c", dead)
	allMeet(t, a, b)
	if addr, _ := b.Lookup("c"); addr != c.addr {
		t.Errorf("Lookup(c) = %q, want %q", addr, c.addr)
	}
}

func TestGracefulStopNeedsNoProbe(t *testing.T) {
	a := start(t, "a", noProbes)
	b := start(t, "b", via(a))
	allMeet(t, a, b)
	must(t, b.Close())
	a.await(t, "b", dead)
	if b.Rename("late") == nil {
		t.Error("a closed pool took a new name")
	}
}

func TestReturnAtANewAddressBeforeTheDeathIsNoticed(t *testing.T) {
	a := start(t, "a", noProbes)
	old := start(t, "b", noProbes, via(a))
	allMeet(t, a, old)
	old.unplugged.Store(true)
	// Its clock is no guide to which run is the newer.
	b := start(t, "b", noProbes, via(a), func(c *Config) { c.Clock = func() time.Time { return time.Unix(0, 0) } })
	allMeet(t, a, b)
	c := start(t, "c", noProbes, via(a), via(b))
	allMeet(t, a, b, c)
	if addr, _ := a.Lookup("b"); addr != b.addr || len(a.Members()) != 3 {
		t.Errorf("Lookup(b) = %q among %v", addr, a.Members())
	}
}

func TestPartitionHealsAfterMemberlistForgot(t *testing.T) {
	a := start(t, "a")
	b := start(t, "b", via(a))
	allMeet(t, a, b)
	b.SetPeers(nil)
	b.unplugged.Store(true)
	a.await(t, "b", dead)
	b.await(t, "a", dead)
	// memberlist does not show its dead. The probes that a makes of c count the time instead.
	var probes atomic.Int64
	c := start(t, "c", via(a), func(c *Config) { c.Clock = func() time.Time { probes.Add(1); return time.Now() } })
	eventually(t, "memberlist's memory runs out", func() bool { return probes.Load() > 3*forgetAfter })
	b.unplugged.Store(false)
	allMeet(t, a, b, c)
}

func TestShortPartitionHeals(t *testing.T) {
	a := start(t, "a")
	b := start(t, "b", via(a))
	allMeet(t, a, b)
	b.unplugged.Store(true)
	a.await(t, "b", dead)
	b.unplugged.Store(false)
	allMeet(t, a, b)
}

func TestKnownPeerIsLookedForUntilItComes(t *testing.T) {
	b := start(t, "b")
	b.unplugged.Store(true)
	a := start(t, "a", func(c *Config) { c.Peers = []Peer{{ID: "b", Addr: b.addr}, {Addr: "no port"}} })
	if addr, ok := a.Lookup("b"); !ok || addr != b.addr {
		t.Errorf("Lookup(b) = %q, %v", addr, ok)
	}
	if addr, ok := a.Lookup(""); ok {
		t.Errorf("the empty id is at %q", addr)
	}
	eventually(t, "several attempts", func() bool { return a.dials.Load() >= 3 })
	b.unplugged.Store(false)
	allMeet(t, a, b)

	a.Forget("b")
	if _, ok := a.Lookup("b"); ok || len(a.Members()) != 1 || a.table.missing()[b.addr] {
		t.Errorf("b is not forgotten: %v", a.Members())
	}
}

func TestStrangersAreKeptOut(t *testing.T) {
	for name, differ := range map[string]func(*Config){
		"key":   func(c *Config) { c.Key[0]++ },
		"label": func(c *Config) { c.Label = "restored" },
	} {
		a := start(t, "a")
		stranger := start(t, "x", via(a), differ)
		eventually(t, "several attempts", func() bool { return a.accepts.Load() >= 3 })
		if len(a.Members()) != 1 || len(stranger.Members()) != 1 {
			t.Errorf("another %s got in: %v, %v", name, a.Members(), stranger.Members())
		}
	}
}

// loudLines counts what an operator would see.
type loudLines struct{ count, aboutUDP atomic.Int64 }

func (l *loudLines) Write(line []byte) (int, error) {
	l.count.Add(1)
	if strings.Contains(string(line), "UDP") {
		l.aboutUDP.Add(1)
	}
	return len(line), nil
}

func TestOnlyBlockedUDPIsWorthALogLine(t *testing.T) {
	var lines loudLines
	a := start(t, "a", func(c *Config) { c.Logger = slog.New(slog.NewTextHandler(&lines, nil)) })
	b, c := start(t, "b", via(a)), start(t, "c", via(a))
	allMeet(t, a, b, c)
	c.unplugged.Store(true)
	a.await(t, "c", dead)
	a.noUDP.Store(true)
	eventually(t, "a warning", func() bool { return lines.aboutUDP.Load() > 0 })
	must(t, a.Close())
	if others := lines.count.Load() - lines.aboutUDP.Load(); others != 0 {
		t.Errorf("%d other lines were logged", others)
	}
}

func TestCloseInterruptsAHungJoin(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()
	dialing := make(chan context.Context, 1)
	a := start(t, "a", func(c *Config) {
		c.Peers = []Peer{{Addr: silent.Addr().String()}}
		c.Dial = func(ctx context.Context, _ string) (net.Conn, error) {
			dialing <- ctx
			<-ctx.Done()
			return nil, ctx.Err()
		}
	})
	ctx := <-dialing
	must(t, a.Close())
	if ctx.Err() != context.Canceled {
		t.Errorf("the dial ended with %v", ctx.Err())
	}
}

func TestBadConfigIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Config){
		"key":         func(c *Config) { c.Key = nil },
		"label":       func(c *Config) { c.Label = "" },
		"Dial":        func(c *Config) { c.Dial = nil },
		"an id":       func(c *Config) { c.Self.ID = "" },
		"--name":      func(c *Config) { c.Self.Name = strings.Repeat("n", 500) },
		"--advertise": func(c *Config) { c.Self.ClusterAddr = "0.0.0.0:7401" },
		"65535":       func(c *Config) { c.Self.ClusterAddr = "127.0.0.1:0" },
	} {
		_, cfg := configure(t, "a")
		spoil(&cfg)
		if _, err := Start(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v does not mention %q", err, want)
		}
	}
}
