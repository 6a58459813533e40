package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

func status(code int) batchHandler {
	return func(w http.ResponseWriter, _ *http.Request, _ []contracts.Call) { w.WriteHeader(code) }
}

func garbled(w http.ResponseWriter, _ *http.Request, _ []contracts.Call) {
	_, _ = io.WriteString(w, `{"results":[]}`)
}

func TestFailoverKeepsTheKeyAndStays(t *testing.T) {
	for name, fault := range map[string]batchHandler{
		"dropped": dropping, "no quorum": failing(contracts.ErrNoQuorum), "unknown": failing(contracts.ErrOutcomeUnknown),
		"whole batch": refusing(contracts.ErrNoQuorum), "proxy": status(http.StatusBadGateway),
		"not a node": status(http.StatusNotFound), "garbled": garbled,
	} {
		t.Run(name, func(t *testing.T) {
			bad, good := newFake(t, fault), newFake(t, echo)
			c := dial(t, time.Nanosecond, bad, good)
			must(t, put(t.Context(), c, "a"))
			must(t, put(t.Context(), c, "b"))
			first, then := bad.calls(), good.calls()
			if len(first) != 1 || len(then) != 2 || first[0].Key != then[0].Key || then[0].Key == then[1].Key ||
				!strings.HasPrefix(then[0].Key, contracts.MadeUpKeyPrefix) {
				t.Errorf("the bad node got %+v, and the good one %+v", first, then)
			}
		})
	}
}

func TestFinalErrorsAreHonest(t *testing.T) {
	noQuorum := failing(contracts.ErrNoQuorum)
	for name, tc := range map[string]struct {
		first, second batchHandler
		write, read   contracts.Code
	}{
		"never done":          {noQuorum, noQuorum, contracts.ErrNoQuorum, contracts.ErrNoQuorum},
		"dropped, no quorum":  {dropping, noQuorum, contracts.ErrOutcomeUnknown, contracts.ErrNoQuorum},
		"unknown, overloaded": {failing(contracts.ErrOutcomeUnknown), failing(contracts.ErrOverloaded), contracts.ErrOutcomeUnknown, contracts.ErrOverloaded},
		"dropped, revoked":    {dropping, refusing(contracts.ErrUnauthenticated), contracts.ErrOutcomeUnknown, contracts.ErrUnauthenticated},
		"dropped, conflict":   {dropping, failing(contracts.ErrConflict), contracts.ErrConflict, contracts.ErrConflict},
		"dropped, not a node": {dropping, status(http.StatusNotFound), contracts.ErrOutcomeUnknown, contracts.ErrInvalid},
		"refused":             {refusing(contracts.ErrUnauthenticated), echo, contracts.ErrUnauthenticated, contracts.ErrUnauthenticated},
	} {
		t.Run(name, func(t *testing.T) {
			for op, want := range map[string]contracts.Code{"state.put": tc.write, "state.get": tc.read} {
				c := dial(t, time.Nanosecond, newFake(t, tc.first), newFake(t, tc.second))
				if _, err := c.Call(t.Context(), op, nil); err == nil || contracts.AsError(err).Code != want {
					t.Errorf("%s gave %v, want %s", op, err, want)
				}
			}
		})
	}
}

func TestAnAddressThatNeverAnsweredFailsAsNotDone(t *testing.T) {
	gone := newFake(t, echo)
	gone.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	wantError(t, put(ctx, dial(t, 3*time.Minute, gone), "k"), contracts.ErrNoQuorum, client.ErrUnreachable)
}

func TestOneNodeIsTriedUntilItHeals(t *testing.T) {
	n := newFake(t, inTurn(dropping, failing(contracts.ErrNoQuorum), failing(contracts.ErrOverloaded), status(http.StatusRequestTimeout), echo))
	must(t, put(t.Context(), dial(t, time.Minute, n), "k", client.WithKey("mine")))
	for _, call := range n.calls() {
		if call.Key != "mine" {
			t.Errorf("a try had the key %q", call.Key)
		}
	}
}

func TestRetryAfterIsHeeded(t *testing.T) {
	busy := func(seconds string) batchHandler {
		return func(w http.ResponseWriter, r *http.Request, calls []contracts.Call) {
			w.Header().Set("Retry-After", seconds)
			refusing(contracts.ErrOverloaded)(w, r, calls)
		}
	}
	began := time.Now()
	must(t, put(t.Context(), dial(t, time.Minute, newFake(t, inTurn(busy("1"), echo))), "k"))
	if took := time.Since(began); took < time.Second {
		t.Errorf("tried again after %v", took)
	}
	wantError(t, put(t.Context(), dial(t, time.Minute, newFake(t, inTurn(busy("3600"), echo))), "k"), contracts.ErrOverloaded)
}

func TestAHungNodeIsLeft(t *testing.T) {
	hung, good := newFake(t, hanging), newFake(t, echo)
	hung.freeze()
	// Shorter than any limit but the probe's.
	ctx, cancel := context.WithTimeout(t.Context(), 25*time.Second)
	defer cancel()
	must(t, put(ctx, dial(t, 0, hung, good), "k"))
	if len(good.calls()) != 1 {
		t.Errorf("the good node got %+v", good.calls())
	}
}

func TestLeaveGoesOnlyToTheFirstAddress(t *testing.T) {
	for name, fault := range map[string]batchHandler{"dropped": dropping, "no quorum": failing(contracts.ErrNoQuorum)} {
		t.Run(name, func(t *testing.T) {
			first, other := newFake(t, fault), newFake(t, echo)
			c := dial(t, 100*time.Millisecond, first, other)
			must(t, put(t.Context(), c, "k")) // now the client is at the other node
			if _, err := c.SwarmLeave(t.Context(), contracts.Empty{}); err == nil {
				t.Error("the call succeeded")
			}
			replies, err := c.Caller().CallAll(t.Context(), []contracts.Call{{Op: "swarm.leave"}})
			if err == nil && replies[0].Error == nil {
				t.Error("the batch succeeded")
			}
			if calls := other.calls(); len(calls) != 1 {
				t.Errorf("the other node got %+v", calls)
			}
		})
	}
}

func TestCallAllSplitsAndKeepsOrder(t *testing.T) {
	n := newFake(t, echo)
	big := json.RawMessage(`"` + strings.Repeat("x", contracts.MaxPayloadBytes) + `"`)
	calls := make([]contracts.Call, 2100)
	for i := range calls {
		calls[i] = contracts.Call{Op: "state.put", Input: json.RawMessage(strings.Repeat("1", i%50+1))}
		if i < 9 {
			calls[i].Input = big
		}
	}
	calls[20].Input = json.RawMessage(`{"key":`)
	replies, err := dial(t, 0, n).Caller().CallAll(t.Context(), calls)
	must(t, err)
	for i, reply := range replies {
		if i == 20 && !errors.Is(reply.Error, contracts.ErrInvalid) || i != 20 && string(reply.Output) != string(calls[i].Input) {
			t.Fatalf("call %d got %.100s and %v", i, reply.Output, reply.Error)
		}
	}
	if len(replies) != len(calls) || len(n.requests()) != 4 {
		t.Errorf("got %d replies from %d requests", len(replies), len(n.requests()))
	}
}

func TestCallAllRepeatsOnlyItsEnd(t *testing.T) {
	partly := each(func(_ context.Context, call contracts.Call) contracts.Reply {
		if code := contracts.Code(call.Domain); code != "fine" {
			return contracts.Reply{Error: code.Errorf("as the test wants")}
		}
		return output(`{}`)
	})
	var calls []contracts.Call
	for _, outcome := range []string{"overloaded", "fine", "outcome_unknown", "no_quorum"} {
		calls = append(calls, contracts.Call{Op: "state.put", Domain: outcome})
	}
	codes := func(second batchHandler) (got string) {
		a, b := newFake(t, partly), newFake(t, second)
		replies, err := dial(t, time.Nanosecond, a, b).Caller().CallAll(t.Context(), calls)
		must(t, err)
		if again := b.calls(); len(again) != 2 || again[0].Key != a.calls()[2].Key {
			t.Errorf("sent again %+v", again)
		}
		for _, reply := range replies {
			if got += "/"; reply.Error != nil {
				got += string(reply.Error.Code)
			}
		}
		return got
	}
	if got := codes(echo); got != "/overloaded///" {
		t.Errorf("after a retry that works: %s", got)
	}
	if got := codes(failing(contracts.ErrNoQuorum)); got != "/overloaded//outcome_unknown/no_quorum" {
		t.Errorf("after a retry that fails: %s", got)
	}
}
