package api

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
)

func serve(t *testing.T, h http.Handler) *httptest.Server {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server
}

// begin sends the head of a POST and the start of its body.
func begin(t *testing.T, server *httptest.Server, path, framing, body string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
	// A refusal may close the connection under this write.
	_, _ = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: moot\r\nAuthorization: Bearer t\r\n%s\r\n\r\n%s", path, framing, body)
	return conn
}

func length(n int) string { return fmt.Sprint("Content-Length: ", n) }

func wantStatus(t *testing.T, conn net.Conn, want int) {
	t.Helper()
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if body, _ := io.ReadAll(resp.Body); resp.StatusCode != want {
		t.Fatalf("got %d %.200s, want %d", resp.StatusCode, body, want)
	}
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestTooLargeIsRefusedBeforeTheEnd(t *testing.T) {
	d := doorTo(mirror)
	d.stall = time.Hour
	server := serve(t, d)
	wantStatus(t, begin(t, server, "/v1/d/state.put", length(contracts.MaxInputBytes+1), ""), 413)
	wantStatus(t, begin(t, server, "/v1/batch", length(contracts.MaxBatchBytes+1), ""), 413)
	endless := "10000000\r\n" + strings.Repeat(" ", contracts.MaxInputBytes+1)
	wantStatus(t, begin(t, server, "/v1/d/state.put", "Transfer-Encoding: chunked", endless), 413)

	full := strings.Repeat(" ", contracts.MaxInputBytes)
	wantStatus(t, begin(t, server, "/v1/swarm.ca", length(len(full)), full), 200)
	wantStatus(t, begin(t, server, "/v1/swarm.ca", "Transfer-Encoding: chunked", fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(full), full)), 200)
	until(t, "no bytes are held", func() bool { return d.held.Load() == 0 })
}

func TestHeldBytesAreBounded(t *testing.T) {
	d := doorTo(mirror)
	d.stall, d.budget = time.Hour, 1<<20
	server := serve(t, d)
	begin(t, server, "/v1/batch", length(contracts.MaxBatchBytes), "") // announced bytes cost nothing
	body := strings.Repeat(" ", 1<<20)
	hog := begin(t, server, "/v1/swarm.ca", length(len(body)), body[1:])
	until(t, "the budget is taken", func() bool { return d.held.Load() > 900<<10 })

	wantStatus(t, begin(t, server, "/v1/swarm.ca", length(len(body)), body[:freeBytes]), 429)
	wantStatus(t, begin(t, server, "/v1/swarm.ca", length(2), "{}"), 200)
	_ = hog.Close()
	until(t, "the budget is free", func() bool { return d.held.Load() == 0 })
	wantStatus(t, begin(t, server, "/v1/swarm.ca", length(len(body)), body), 200)
}

func TestAStalledBodyIsDropped(t *testing.T) {
	d := doorTo(mirror)
	d.stall = 200 * time.Millisecond
	server := serve(t, d)
	for _, path := range []string{"/v1/swarm.ca", "/nowhere"} {
		answer, err := io.ReadAll(begin(t, server, path, length(10), "{"))
		if err != nil || path != "/nowhere" && !bytes.Contains(answer, []byte(" 408 ")) {
			t.Errorf("%s: the connection ended with %v after %q", path, err, answer)
		}
	}
}

func TestAReaderThatStopsIsDropped(t *testing.T) {
	d := doorTo(func(context.Context, contracts.Call) (json.RawMessage, error) {
		return bytes.Repeat([]byte("1"), 64<<20), nil // more than the kernel buffers
	})
	d.stall = 200 * time.Millisecond
	served := make(chan struct{})
	begin(t, serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer close(served)
		d.ServeHTTP(w, r)
	})), "/v1/swarm.ca", length(0), "")
	select {
	case <-served:
	case <-time.After(30 * time.Second):
		t.Fatal("the handler still writes")
	}
}

func TestAWaitOutlastsTheTimeOutsAndEndsWithItsCaller(t *testing.T) {
	const stall = 500 * time.Millisecond
	entered, ended := make(chan struct{}, 1), make(chan struct{}, 1)
	d := doorTo(func(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
		var over <-chan time.Time
		if call.Domain == "brief" {
			over = time.After(2 * stall)
		} else {
			entered <- struct{}{}
		}
		select {
		case <-over:
			return json.RawMessage(`{}`), nil
		case <-ctx.Done():
			ended <- struct{}{}
			return nil, ctx.Err()
		}
	})
	d.stall = stall
	server := serve(t, d)
	wantStatus(t, begin(t, server, "/v1/brief/task.claim", length(2), "{}"), 200)

	conn := begin(t, server, "/v1/endless/task.claim", length(2), "{}")
	<-entered
	_ = conn.Close()
	select {
	case <-ended:
	case <-time.After(30 * time.Second):
		t.Fatal("the call outlives its caller")
	}
}
