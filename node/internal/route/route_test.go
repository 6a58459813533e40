package route

import (
	"context"
	"strings"
	"testing"

	"github.com/moot/moot/node/internal/forward"
)

// refusesAfter fails its first request with a status, and refuses the next.
type refusesAfter struct {
	forward.Handler
	first forward.Status
	code  string
}

func (h *refusesAfter) Run(context.Context, forward.Request) forward.Response {
	resp := forward.Response{Status: h.first, Outcomes: []forward.Outcome{{Failed: true, Body: []byte(`{"code":"` + h.code + `"}`)}}}
	h.first = forward.Done
	return resp
}

func TestARefusalMeansNotDoneAlsoAfterALostLeader(t *testing.T) {
	for _, code := range []string{"overloaded", "unauthenticated", "denied"} {
		for first, want := range map[forward.Status]string{forward.NotDone: code, forward.Unknown: "outcome_unknown"} {
			r := New("self", nil, &refusesAfter{first: first, code: code}, nil)
			r.current.Store(r.begin("self", 1))
			if resp := r.Send(t.Context(), forward.Request{Write: true}); !strings.Contains(string(resp.Outcomes[0].Body), `"`+want+`"`) {
				t.Errorf("%s after status %d: %s", code, first, resp.Outcomes[0].Body)
			}
		}
	}
}
