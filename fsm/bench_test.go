package fsm

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

// BenchmarkCycle takes tasks with a 256-byte payload through submit, claim and
// complete, 64 calls to an entry, each under a made-up key. Its time is for one
// task, and includes encoding the three commands.
func BenchmarkCycle(b *testing.B) {
	counted := func(n uint64) string { return "~CLIENT0123456789." + strconv.FormatUint(n+36*36*36*36*36, 36) }
	random := func(n uint64) string {
		sum := sha256.Sum256(binary.AppendUvarint(nil, n))
		return "~" + hex.EncodeToString(sum[:12])
	}
	b.Run("follower", func(b *testing.B) { benchmarkCycle(b, false, 0, counted) })
	b.Run("leader", func(b *testing.B) { benchmarkCycle(b, true, 0, counted) })
	b.Run("follower/random-keys", func(b *testing.B) { benchmarkCycle(b, false, 0, random) })
	b.Run("follower/million-queued", func(b *testing.B) { benchmarkCycle(b, false, 1_000_000, counted) })
}

func benchmarkCycle(b *testing.B, answer bool, backlog int, key func(uint64) string) {
	const batch = 64
	m, err := Open(Config{Dir: b.TempDir()})
	must(b, err)
	defer m.Close()
	s := newSwarm(b, m)
	submit := s.command("ann", "task.submit", fmt.Sprintf(`{"request_type": "a", "request_payload": %q}`, strings.Repeat("x", 254)))
	claim := s.command("bob", "task.claim", `{"types": ["a"]}`)
	complete := s.command("bob", "task.complete", `{"fence": 1, "result_payload": true}`)
	var fence, completed uint64
	apply := func(c Command) {
		s.now += 1000
		e := s.entry()
		for range batch {
			s.calls++
			binary.BigEndian.PutUint64(c.Seed[8:], s.calls*0x9e3779b97f4a7c15)
			if in, ok := c.Input.(*contracts.CompleteTask); ok {
				fence++
				in.Fence = fence
			}
			c.Key, c.KeyMadeUp = key(s.calls), true
			data, err := c.Encode()
			if err != nil {
				b.Fatal(err)
			}
			e.Commands = append(e.Commands, data)
		}
		_, err := m.Apply(e, answer)
		must(b, err)
	}
	for range backlog / batch {
		apply(submit)
	}
	b.ReportAllocs()
	for n := 0; b.Loop(); n++ {
		if n%batch == 0 {
			apply(submit)
			apply(claim)
			apply(complete)
			completed += batch
		}
	}
	if counts, err := m.Counts(); err != nil || counts[0].Tasks.Done != int64(completed) {
		b.Fatalf("%d tasks were completed, but the counts are %v, %v", completed, counts, err)
	}
}
