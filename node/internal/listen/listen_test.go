package listen

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
)

const eventsKey, accountKey fsm.WaitKey = 1, 2

// node has one event in each entry, and gives one at a time. The tests run on a
// clock of their own, so that a wake can be told from a keep-alive.
type node struct {
	*Hub
	mu       sync.Mutex
	payloads []string
	level    bool
	looks    int
}

func newNode(t *testing.T, limit int) *node {
	n := &node{level: true}
	n.Hub = NewHub(Config{State: n, Clock: time.Now, Open: t.Context(), Limit: limit, CaughtUpAt: func() *time.Time {
		if n.level {
			return new(time.Now())
		}
		return nil
	}})
	return n
}

func (n *node) Applied() uint64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return uint64(len(n.payloads))
}

func (n *node) Follow(_ fsm.Command, after contracts.EventCursor, _ int, _ int64) (fsm.Feed, *contracts.Error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.looks++
	seq, _ := after.Seq()
	feed := fsm.Feed{EventPage: &contracts.EventPage{Position: seq}, WaitOn: []fsm.WaitKey{eventsKey, accountKey}, Applied: uint64(len(n.payloads))}
	if seq > feed.Applied {
		return feed, contracts.ErrConflict.Errorf("ahead")
	}
	if seq < feed.Applied {
		feed.Position++
		feed.Items = []contracts.Event{{Seq: seq + 1, Payload: json.RawMessage(n.payloads[seq])}}
	}
	return feed, nil
}

func (n *node) add(payload string) uint64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.payloads = append(n.payloads, payload)
	return uint64(len(n.payloads))
}

func (n *node) commit(payload string) {
	n.Committed(n.add(payload), []fsm.Wake{{Key: eventsKey, All: true}})
}

func (n *node) listen(t *testing.T, after uint64) (io.ReadCloser, error) {
	stream, err := n.Listen(context.WithoutCancel(t.Context()), fsm.Command{Input: &contracts.StreamEvents{After: contracts.AfterSeq(after)}}, after)
	if err == nil {
		t.Cleanup(func() { _ = stream.Close() })
	}
	return stream, err
}

func next(t *testing.T, stream io.Reader, want string, after time.Duration) {
	t.Helper()
	began, piece := time.Now(), make([]byte, pieceBytes)
	n, err := stream.Read(piece)
	if got := string(piece[:n]); err != nil || !strings.HasPrefix(got, want) || time.Since(began) != after {
		t.Fatalf("got %q, %v after %v; want %q after %v", got, err, time.Since(began), want, after)
	}
}

func TestCommitsAndSnapshotsWakeAListener(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNode(t, 10)
		stream, _ := n.listen(t, 0)
		next(t, stream, ": keep-alive\n\n", keepAliveEvery)
		time.AfterFunc(time.Second, func() { n.commit("1") })
		next(t, stream, "id: 1\ndata: {", time.Second)
		time.AfterFunc(time.Second, func() { n.add("2"); n.Replaced() })
		next(t, stream, "id: 2\ndata: {", time.Second)

		before := n.looks
		for range 100 {
			n.commit("3")
		}
		if synctest.Wait(); n.looks != before {
			t.Error("a listener that does not read was worked for")
		}
	})
}

func TestANodeThatIsBehindCatchesUpOrSendsTheListenerOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNode(t, 10)
		time.AfterFunc(time.Second, func() { n.commit("1"); n.commit("2"); n.commit("3") })
		stream, err := n.listen(t, 2)
		if err != nil {
			t.Fatal(err)
		}
		next(t, stream, "id: 3\n", 0)
		if _, err := n.listen(t, 9); !errors.Is(err, contracts.ErrNoQuorum) || n.Len() != 1 {
			t.Errorf("got %v, and %d listeners", err, n.Len())
		}
		n.level = false
		if _, err := io.ReadAll(stream); !errors.Is(err, contracts.ErrNoQuorum) {
			t.Errorf("a node that is cut off gave %v", err)
		}
	})
}

func TestAnAccountLeavesRoomForOthersAndGetsItsPlacesBack(t *testing.T) {
	n := newNode(t, 10)
	var last io.ReadCloser
	for range 8 {
		last, _ = n.listen(t, 0)
	}
	if _, err := n.listen(t, 0); !errors.Is(err, contracts.ErrOverloaded) || n.Len() != 8 {
		t.Fatalf("got %v, and %d listeners", err, n.Len())
	}
	_ = last.Close()
	if _, err := n.listen(t, 0); err != nil {
		t.Error(err)
	}
}

func TestALargeEventIsNotHeldBetweenReadsAndArrivesWhole(t *testing.T) {
	n := newNode(t, 10)
	var payload strings.Builder
	for i := range 10_000 {
		fmt.Fprint(&payload, i+1)
	}
	n.commit(payload.String())
	stream, _ := n.listen(t, 0)
	var text []byte
	for piece := make([]byte, 10_000); !bytes.HasSuffix(text, []byte("\n\n")); runtime.GC() {
		before := n.looks
		size, err := stream.Read(piece)
		if text = append(text, piece[:size]...); err != nil || n.looks == before {
			t.Fatalf("after %d bytes: %v, or the text outlasted a collection", len(text), err)
		}
	}
	if !strings.HasSuffix(string(text), `"payload":`+payload.String()+"}\n\n") {
		t.Errorf("got %.200s", text)
	}
}
