package route

import (
	"context"
	"strings"
	"testing"

	"github.com/moot/moot/node/internal/forward"
)

// overloadedAfter fails its first request with a status, and refuses the next.
type overloadedAfter struct {
	forward.Handler
	first forward.Status
}

func (h *overloadedAfter) Run(context.Context, forward.Request) forward.Response {
	resp := forward.Response{Status: h.first, Outcomes: []forward.Outcome{{Failed: true, Body: []byte(`{"code":"overloaded"}`)}}}
	h.first = forward.Done
	return resp
}

func TestOverloadedMeansNotDoneAlsoAfterALostLeader(t *testing.T) {
	for first, want := range map[forward.Status]string{forward.NotDone: `"overloaded"`, forward.Unknown: `"outcome_unknown"`} {
		r := New("self", nil, &overloadedAfter{first: first}, nil)
		r.current.Store(r.begin("self", 1))
		if resp := r.Send(t.Context(), forward.Request{Write: true}); !strings.Contains(string(resp.Outcomes[0].Body), want) {
			t.Errorf("after status %d: %s", first, resp.Outcomes[0].Body)
		}
	}
}
