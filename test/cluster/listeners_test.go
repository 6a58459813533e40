//go:build unix

package cluster

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// deafen connects listeners that ask for the stream, and never read.
func deafen(t testing.TB, s *harness.Swarm, listeners int) {
	n := s.Nodes[0]
	for range listeners {
		conn := must(new(net.Dialer).DialContext(t.Context(), "tcp", n.HTTP))(t)
		t.Cleanup(func() { _ = conn.Close() })
		must(fmt.Fprintf(conn, "GET /v1/default/event.stream?after=now HTTP/1.1\r\nHost: moot\r\nAuthorization: Bearer %s\r\n\r\n", s.Token))(t)
	}
	n.AwaitMetric("moot_event_listeners", float64(listeners))
}

func TestAThousandListenersThatNeverReadAreDroppedAndOthersGoOn(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	deafen(t, s, 1000)
	c := s.Client()
	ctx, stop := context.WithTimeout(t.Context(), harness.Patience)
	defer stop()
	// More than the sockets between them hold.
	const events = 100
	payload := `"` + strings.Repeat("x", 10_000) + `"`
	first := publish(t, c, "e", payload)
	want := first
	for event, err := range c.Listen(ctx, contracts.StreamEvents{After: contracts.AfterSeq(first - 1)}) {
		if err != nil || event.Seq != want {
			t.Fatalf("got event %d, %v; want %d", event.Seq, err, want)
		}
		if want == first {
			for range events {
				publish(t, c, "e", payload)
			}
		}
		if want++; want > first+events {
			break
		}
	}
	s.Nodes[0].AwaitMetric("moot_event_listeners", 0)
}

// BenchmarkDeafListeners publishes from 16 callers to a node of its own. The
// memory is the growth of that process from before the listeners to the end.
func BenchmarkDeafListeners(b *testing.B) {
	for _, size := range []int{256, 256 << 10} {
		for _, listeners := range []int{0, 1000} {
			b.Run(fmt.Sprintf("payload=%d/listeners=%d", size, listeners), func(b *testing.B) {
				benchmarkDeaf(b, `"`+strings.Repeat("x", size-2)+`"`, listeners)
			})
		}
	}
}

func benchmarkDeaf(b *testing.B, payload string, listeners int) {
	// Their sockets fill in the first span, and they are dropped only after the second.
	const span = 2500 * time.Millisecond
	const resident = "process_resident_memory_bytes"
	var published [2]atomic.Int64
	var grown, idle float64
	for range b.N {
		s := harness.Start(b, 1)
		n, c := s.Nodes[0], s.Client()
		before := n.Metric(resident)
		deafen(b, s, listeners)
		idle += n.Metric(resident) - before
		var callers sync.WaitGroup
		began := time.Now()
		for range 16 {
			callers.Go(func() {
				for half := 0; half < len(published); half = int(time.Since(began) / span) {
					published[half].Add(1)
					if _, err := c.EventPublish(b.Context(), contracts.PublishEvent{EventType: "e", Payload: []byte(payload)}); err != nil {
						b.Error(err)
						return
					}
				}
			})
		}
		callers.Wait()
		grown += n.Metric(resident) - before
		n.Stop()
	}
	runs := float64(b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(published[0].Load())/runs/span.Seconds(), "events/s-first")
	b.ReportMetric(float64(published[1].Load())/runs/span.Seconds(), "events/s-then")
	b.ReportMetric(grown/runs/(1<<20), "MiB-grown")
	if listeners > 0 {
		b.ReportMetric(idle/runs/float64(listeners)/(1<<10), "KiB/listener")
	}
}
