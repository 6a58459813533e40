// Package samples tests the stored formats: every release must open the data
// folders, backups and bundles in testdata, which earlier releases wrote.
package samples

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moot/moot"
	"github.com/moot/moot/client"
)

// The samples are of a swarm that exists nowhere else, so their secrets guard nothing.
const ownerToken = "the-owners-token-in-the-stored-samples"

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	must(0, err)(t)
}

// clock is a node's wall clock. A leader fires no timer for some seconds after
// a jump, so a clock that keeps hopping preserves even those that are due at once.
type clock struct {
	mu       sync.Mutex
	offset   time.Duration
	hopsFrom time.Time
}

func clockAt(at time.Time) *clock { return &clock{offset: time.Until(at)} }

func (c *clock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now().Round(0).Add(c.offset)
	if !c.hopsFrom.IsZero() {
		now = now.Add(3 * time.Since(c.hopsFrom).Truncate(time.Second))
	}
	return now
}

// hop moves the clock, which keeps hopping from then on.
func (c *clock) hop(by time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.offset += by; c.hopsFrom.IsZero() {
		c.hopsFrom = time.Now()
	}
}

// user speaks JSON, as a program does that was written when the samples were.
type user struct {
	t    *testing.T
	node *moot.Node
	*client.Client
}

func start(t *testing.T, cfg moot.Config) user {
	t.Helper()
	cfg.HTTPAddr, cfg.ClusterAddr, cfg.DiskReserve = "127.0.0.1:0", "127.0.0.1:0", 1<<20
	node := must(moot.Start(t.Context(), cfg))(t)
	t.Cleanup(func() { _ = node.Close() }) // a test that cares has closed it
	check(t, node.Ready(t.Context()))
	return user{t, node, client.New(node.As(ownerToken), "default")}
}

func (u user) in(domain string) user { return user{u.t, u.node, u.In(domain)} }

func (u user) as(token string) user {
	return user{u.t, u.node, client.New(u.node.As(token), u.Domain())}
}

func (u user) newDomain(name string) user {
	u.t.Helper()
	u.do("domain.create", `{"name": %q, "admin": "owner"}`, name)
	return u.in(name)
}

func (u user) try(op, input string, args ...any) (output, error) {
	out, err := u.Call(u.t.Context(), op, fmt.Appendf(nil, input, args...))
	return output(out), err
}

func (u user) do(op, input string, args ...any) output {
	u.t.Helper()
	out, err := u.try(op, input, args...)
	if err != nil {
		u.t.Fatalf("%s in %s: %v", op, u.Domain(), err)
	}
	return out
}

func (u user) expect(out output, path, want string) {
	u.t.Helper()
	if got := out.at(path); got != want {
		u.t.Errorf("%s is %s, want %s, in %.600s", path, got, want, out)
	}
}

func (u user) until(what string, holds func() bool) {
	u.t.Helper()
	for end := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			u.t.Fatalf("waited in vain until %s", what)
		}
	}
}

type output []byte

// at gives the JSON at a path such as tasks.0.fence, or nothing.
func (o output) at(path string) string {
	value := json.RawMessage(o)
	for step := range strings.SplitSeq(path, ".") {
		var fields map[string]json.RawMessage
		var items []json.RawMessage
		if i, err := strconv.Atoi(step); err == nil && json.Unmarshal(value, &items) == nil && i < len(items) {
			value = items[i]
			continue
		}
		_ = json.Unmarshal(value, &fields) // what is no object has no fields
		value = fields[step]
	}
	return string(value)
}

func (o output) text(path string) (text string) {
	_ = json.Unmarshal([]byte(o.at(path)), &text) // what is no string has no text
	return text
}
