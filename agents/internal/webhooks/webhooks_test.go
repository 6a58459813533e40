package webhooks

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/moot/moot/agents/internal/outbound"
	"github.com/moot/moot/contracts"
)

func TestFortyAttemptsLastMoreThanADay(t *testing.T) {
	var total time.Duration
	for attempt := 1; attempt < 40; attempt++ {
		total += backOff(attempt)
	}
	if first := backOff(1); total < 24*time.Hour || total > 32*time.Hour || first < time.Second || first > 2*time.Second {
		t.Errorf("the pauses start at %v, and last %v", first, total)
	}
}

func TestAnAttemptEndsAndNeverRepeatsThePath(t *testing.T) {
	raw := func(answer string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				fmt.Fprint(conn, answer)
				conn.Close()
			}
		}
	}
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		limit  time.Duration
		want   string
	}{
		"an echo":        {raw("HTTP/1.1 404 /hidden\r\n\r\nno /hidden"), timeLimit, "answered 404 Not Found"},
		"no HTTP":        {raw("/hidden\r\n\r\n"), timeLimit, "not valid"},
		"a bad redirect": {raw("HTTP/1.1 302 Found\r\nLocation: /hidden%zz\r\n\r\n"), timeLimit, "not valid"},
		"silence": {func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}, 50 * time.Millisecond, "time"},
		"an endless answer": {func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 1<<16))
			}
		}, timeLimit, "<nil>"},
	} {
		t.Run(name, func(t *testing.T) {
			receiver := httptest.NewServer(c.answer)
			defer receiver.Close()
			ctx, stop := context.WithTimeout(t.Context(), c.limit)
			defer stop()
			s := &Sender{HTTP: outbound.NewClient(true), Secret: func(string) string { return "whsec_AAAA" }}
			_, err := s.post(ctx, contracts.Subscription{Webhook: &contracts.Webhook{URL: receiver.URL + "/hidden"}}, "id", []byte("{}"))
			if got := fmt.Sprint(err); !strings.Contains(got, c.want) || strings.Contains(got, "hidden") {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestSlackGetsAnyPayloadAsTextWithinItsLimits(t *testing.T) {
	for payload, want := range map[string]string{
		``: "", `null`: "", `{}`: "", `" "`: "", `[1, "<a>"]`: `[1, "&lt;a&gt;"]`,
		`"\u003c!here\u003e\u202e&amp;"`:               "&lt;!here&gt; &amp;amp;",
		`{"b":"*x*\n","<a>":{"n":1.50}}`:               "b: *x*\n\n&lt;a&gt;: {\"n\":1.50}",
		`"` + strings.Repeat("<", 5000) + `"`:          strings.Repeat("&lt;", 749) + "…",
		`"` + strings.Repeat("\U0001F600", 5000) + `"`: strings.Repeat("\U0001F600", 1499) + "…",
	} {
		blocks := forSlack(contracts.Event{Payload: json.RawMessage(payload)}, "link").Blocks
		var got string
		for _, block := range blocks[1 : len(blocks)-1] {
			if got = block.Text.Text; got == "" || block.Text.Type != "plain_text" || len(utf16.Encode([]rune(got))) > 3000 {
				t.Errorf("%.40s gave the block %.80v", payload, block)
			}
		}
		if got != want {
			t.Errorf("%.40s gave %.80q, want %.80q", payload, got, want)
		}
	}
}
