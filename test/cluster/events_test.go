//go:build unix

package cluster

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func publish(t testing.TB, c *client.Client, kind, payload string) uint64 {
	t.Helper()
	return must(c.EventPublish(t.Context(), contracts.PublishEvent{EventType: kind, Payload: json.RawMessage(payload)}))(t).Event.Seq
}

// source is a stream as a program without moot's client sees it.
type source struct {
	*http.Response
	lines *bufio.Reader
}

func openSource(t *testing.T, n *harness.Node, token, query, lastID string) source {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), harness.Patience)
	t.Cleanup(stop)
	req := must(http.NewRequestWithContext(ctx, http.MethodGet, n.URL()+"/v1/default/event.stream?"+query, nil))(t)
	req.Header.Set("Authorization", "Bearer "+token)
	req.Header.Set("Last-Event-ID", lastID)
	resp := must(http.DefaultClient.Do(req))(t) //nolint:bodyclose // at the test's end
	t.Cleanup(func() { _ = resp.Body.Close() })
	return source{resp, bufio.NewReader(resp.Body)}
}

// expect passes over comments and empty lines.
func (s source) expect(t *testing.T, beginnings ...string) {
	t.Helper()
	for len(beginnings) > 0 {
		if line := must(s.lines.ReadString('\n'))(t); strings.HasPrefix(line, beginnings[0]) {
			beginnings = beginnings[1:]
		} else if line != "\n" && line[0] != ':' {
			t.Fatalf("got %.200q, want %q", line, beginnings[0])
		}
	}
}

func (s source) endsWith(t *testing.T, status int, text string) {
	t.Helper()
	if rest := string(must(io.ReadAll(s.lines))(t)); s.StatusCode != status || !strings.Contains(rest, text) || strings.Contains(rest, "data:") {
		t.Fatalf("got %d %.500q, want %d and %q", s.StatusCode, rest, status, text)
	}
}

func TestEventStreams(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	leader, others := s.Leader()
	c, ctx := s.Client(leader), t.Context()

	t.Run("resume on another node", func(t *testing.T) {
		before := publish(t, c, "a.old", "0")
		live := openSource(t, others[0], s.Token, "after=now&types=a.*,b", "")
		if got := live.Header.Get("Content-Type"); got != "text/event-stream" {
			t.Fatalf("got %s, %s", live.Status, got)
		}
		live.expect(t, fmt.Sprintf("id: %d\n", before))
		first, _, second := publish(t, c, "a.new", `"x\ny"`), publish(t, c, "c", "1"), publish(t, c, "b", "2")
		live.expect(t, fmt.Sprintf("id: %d\n", first), fmt.Sprintf(`data: {"seq":%d,`, first))
		resumed := openSource(t, others[1], s.Token, "after=now&types=a.*,b&wait=200ms", fmt.Sprint(first))
		resumed.expect(t, fmt.Sprintf("id: %d\n", second), "data: ")
		resumed.endsWith(t, http.StatusOK, ": quiet")
		openSource(t, others[1], s.Token, "", "999999").endsWith(t, http.StatusConflict, "restored")
		openSource(t, others[1], s.Token, "", "seven").endsWith(t, http.StatusBadRequest, "Last-Event-ID")
	})

	t.Run("a list waits from now", func(t *testing.T) {
		listed := later(t, func() (contracts.EventPage, error) {
			return s.Client(others[0]).EventList(ctx, contracts.ListEvents{After: contracts.AfterNow, Types: []string{"d"}, Wait: forever})
		})
		leader.AwaitMetric("moot_parked_calls", 1)
		seq := publish(t, c, "d", "1")
		if page := must(listed())(t); len(page.Items) != 1 || page.Items[0].Seq != seq {
			t.Fatalf("got %+v", page)
		}
	})

	t.Run("the end of a token or a role", func(t *testing.T) {
		revoked := must(c.TokenCreate(ctx, contracts.CreateToken{}))(t)
		expiring := must(c.TokenCreate(ctx, contracts.CreateToken{Expires: contracts.When{In: contracts.Duration(2 * time.Second)}}))(t)
		// On a slow machine it has expired already, and is refused.
		late := openSource(t, others[0], expiring.Token, "types=none", "")
		person := must(c.AccountCreate(ctx, contracts.CreateAccount{Name: "lee", Kind: contracts.KindPerson}))(t)
		must(c.RoleAssign(ctx, contracts.AssignRole{Account: "lee", Role: contracts.RoleLearner}))(t)
		first, second := openSource(t, others[0], revoked.Token, "types=e", ""), openSource(t, others[1], person.Token, "types=e", "")
		must(c.TokenRevoke(ctx, contracts.RevokeToken{ID: revoked.ID}))(t)
		must(c.RoleAssign(ctx, contracts.AssignRole{Account: "lee", Role: contracts.RoleReader}))(t)
		publish(t, c, "e", "1")
		first.endsWith(t, http.StatusOK, ": end unauthenticated")
		second.endsWith(t, http.StatusOK, ": end denied")
		late.endsWith(t, late.StatusCode, "unauthenticated")
	})

	t.Run("a node that is behind", func(t *testing.T) {
		others[0].Signal(syscall.SIGSTOP)
		token := must(c.TokenCreate(ctx, contracts.CreateToken{}))(t).Token
		heard, next := publish(t, c, "f", string(harness.Noise(1<<19))), publish(t, c, "f", "2")
		others[0].Signal(syscall.SIGCONT)
		openSource(t, others[0], token, "", fmt.Sprint(heard)).expect(t, fmt.Sprintf("id: %d\n", next))
	})

	t.Run("the client goes on at another node", func(t *testing.T) {
		leader, others := s.Leader()
		writer := s.Client(others[1])
		listening, stop := context.WithTimeout(ctx, harness.Patience)
		defer stop()
		from := contracts.AfterSeq(publish(t, writer, "g", "0"))
		next, done := iter.Pull2(s.Client(others[0], leader, others[1]).Listen(listening, contracts.StreamEvents{After: from}))
		defer done()
		hears := func(payload string) {
			t.Helper()
			seq := publish(t, writer, "g", payload)
			if event, err, _ := next(); err != nil || event.Seq != seq || string(event.Payload) != payload {
				t.Fatalf("got event %d, %v; want %d", event.Seq, err, seq)
			}
		}
		hears(string(harness.Noise(1 << 19)))
		others[0].Signal(syscall.SIGSTOP)
		hears("1")
		others[0].Signal(syscall.SIGCONT)
		leader.Kill()
		hears("2")
		hears("3")
	})

	t.Run("a node that stops, and one that is left alone", func(t *testing.T) {
		left := s.Running()
		stopping, alone := openSource(t, left[0], s.Token, "types=none", ""), openSource(t, left[1], s.Token, "types=none", "")
		left[0].Stop()
		stopping.endsWith(t, http.StatusOK, "this node is stopping")
		alone.endsWith(t, http.StatusOK, ": end no_quorum")
	})
}
