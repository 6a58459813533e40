package gossip

import (
	"reflect"
	"sync/atomic"
	"testing"
	"time"
)

func digestAt(applied uint64) Digest {
	return Digest{
		Release: "0.1.0", EntryVersion: 1, Load: 0.5, Term: 3, Leader: "a",
		Applied: applied, StateHash: "beef", Marks: []Mark{{1024, "f00d"}},
	}
}

func reporting(applied *atomic.Uint64) func(*Config) {
	return func(c *Config) { c.Digest = func() Digest { return digestAt(applied.Load()) } }
}

func TestProbesCarryDigestsAndSkew(t *testing.T) {
	const ahead = 3 * 365 * 24 * time.Hour
	var applied atomic.Uint64
	a := start(t, "a")
	b := start(t, "b", via(a), reporting(&applied), func(c *Config) {
		c.Clock = func() time.Time { return time.Now().Add(ahead) }
	})
	for want := range uint64(3) {
		applied.Store(want)
		eventually(t, "the digest arrives", func() bool { return reflect.DeepEqual(a.member("b").Digest, digestAt(want)) })
	}
	near := func(m Member, want time.Duration) bool { return m.SkewKnown && (m.Skew-want).Abs() <= slowestTrip/2 }
	eventually(t, "both see the skew", func() bool { return near(a.member("b"), ahead) && near(b.member("a"), -ahead) })
}

func TestRefreshGetsTheDigestOfNow(t *testing.T) {
	var applied atomic.Uint64
	a := start(t, "a", noProbes, reporting(&applied))
	b := start(t, "b", via(a), noProbes, reporting(&applied))
	c := start(t, "c", via(a), noProbes, reporting(&applied))
	allMeet(t, a, b)
	allMeet(t, a, c)
	for want := range uint64(20) {
		applied.Store(want)
		asked := time.Now()
		a.Refresh(t.Context())
		for _, m := range a.Members() {
			if m.Digest.Applied != want || m.Heard.Before(asked) {
				t.Fatalf("%s is at %d since %v, want %d", m.ID, m.Digest.Applied, m.Heard, want)
			}
		}
	}
}

func TestStuckDigestIsNoDeath(t *testing.T) {
	var stuck atomic.Bool
	release := make(chan struct{})
	defer close(release)
	a := start(t, "a")
	b := start(t, "b", via(a), func(c *Config) {
		c.Digest = func() Digest {
			if stuck.Load() {
				<-release
			}
			return Digest{}
		}
	})
	allMeet(t, a, b)
	stuck.Store(true)
	for range 10 {
		a.Refresh(t.Context()) // It gives up on b.
		since := time.Now()
		eventually(t, "b answers a probe", func() bool { m := a.member("b"); return m.Alive && m.Heard.After(since) })
	}
}
