package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/moot/moot/contracts"
)

func TestUnreadAnswersAreBounded(t *testing.T) {
	large := json.RawMessage(`"` + strings.Repeat("x", 32<<20) + `"`)
	d := doorTo(func(_ context.Context, call contracts.Call) (json.RawMessage, error) {
		if call.Op == "lease.renew" {
			return json.RawMessage(`{}`), nil
		}
		return large, nil
	})
	d.stall, d.budget = time.Hour, 24<<20
	server := serve(t, d)
	slow := begin(t, server, "/v1/d/task.list", length(0), "")
	until(t, "the answer is held", func() bool { return d.unread.Load() > 0 })
	wantStatus(t, begin(t, server, "/v1/d/task.list", length(0), ""), 429)
	wantStatus(t, begin(t, server, "/v1/d/task.claim", length(0), ""), 504)
	for op, want := range map[string]int{"task.list": 429, "task.claim": 504} {
		batch := `{"calls":[{"op":"` + op + `"}]}`
		wantStatus(t, begin(t, server, "/v1/batch", length(len(batch)), batch), want)
	}
	wantStatus(t, begin(t, server, "/v1/d/lease.renew", length(0), ""), 200)
	wantStatus(t, slow, 200)
	until(t, "no answer is held", func() bool { return d.unread.Load() == 0 })
}

// streaming answers every stream from source.
type streaming struct {
	callerFunc
	io.Reader
	closed atomic.Bool
}

func (s *streaming) Stream(context.Context, contracts.Call) (contracts.Stream, error) {
	return contracts.Stream{ReadCloser: s}, nil
}

func (s *streaming) Close() error {
	s.closed.Store(true)
	return nil
}

type endless struct{}

func (endless) Read(into []byte) (int, error) { return len(into), nil }

func TestAStreamEndsWithAReaderThatStops(t *testing.T) {
	source, d := &streaming{Reader: endless{}}, doorTo(nil)
	d.As, d.stall = func(string) contracts.Caller { return source }, 50*time.Millisecond
	begin(t, serve(t, d), "/v1/swarm.backup", length(0), "")
	until(t, "the stream is closed", source.closed.Load)
}

func TestAStreamThatFailsNeverLooksWhole(t *testing.T) {
	source, d := &streaming{Reader: io.MultiReader(strings.NewReader("a part"), iotest.ErrReader(io.ErrClosedPipe))}, doorTo(nil)
	d.As = func(string) contracts.Caller { return source }
	server := serve(t, d)
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/v1/swarm.backup", nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer t")
	resp, err := server.Client().Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if body, err := io.ReadAll(resp.Body); string(body) != "a part" || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %q, %v", body, err)
	}
}
