package fsm

import (
	"fmt"
	"testing"

	"github.com/moot/moot/contracts"
)

func TestWhatIsLearnedHasBounds(t *testing.T) {
	s := startSwarm(t)
	under := func(fence uint64, op, input string) contracts.Output {
		command := s.command("moot:dialogue", op, input)
		command.Fence = fence
		r := s.call(command)
		if r.Err != nil {
			t.Fatalf("%s: %v", op, r.Err)
		}
		return r.Output
	}
	for i := range contracts.MaxDemandTerms + 1 {
		s.do("lee", "task.submit", `{"request_type": "execute_query"}`)
		fence := s.do("moot:dialogue@*", "task.claim", `{"types": ["execute_query"]}`).(*contracts.Claimed).Tasks[0].Fence
		// The term "kept" is the first to be asked for, and stays because it is asked for again.
		terms := fmt.Sprintf(`{"term": "t%03d", "key": "t%03[1]d"}`, i)
		if i%400 == 0 {
			terms = `{"term": "kept", "key": "kept"}, ` + terms
		}
		under(fence, "question.record", fmt.Sprintf(`{"outcome": "declined", "unknown": [%s], "question": {"request_id": "", "text": "q%d", "answered": false},
			"remember": [{"id": "p%03[2]d", "words": "w", "question": "q", "option": "o"}]}`, terms, i))
		if i == contracts.MaxDemandTerms {
			recent := under(fence, "question.list_recent", `{"limit": 1000}`).(*contracts.Page[contracts.RecentQuestion]).Items
			if len(recent) != contracts.MaxRecentQuestions || recent[0].Text != "q500" {
				t.Errorf("%d questions are kept, of which the newest is %+v", len(recent), recent[0])
			}
		}
		s.do("moot:dialogue", "task.complete", `{"fence": %d}`, fence)
	}
	terms := s.do("lee", "demand.list", `{"limit": 1000}`).(*contracts.Page[contracts.Demand]).Items
	if len(terms) != contracts.MaxDemandTerms || terms[0].Term != "kept" || terms[1].Term != "t002" {
		t.Errorf("%d terms are kept, from %+v", len(terms), terms[:2])
	}
	chosen := s.do("lee", "preference.list", `{"limit": 1000}`).(*contracts.Page[contracts.Preference]).Items
	if len(chosen) != contracts.MaxPreferences || chosen[0].ID != "p301" {
		t.Errorf("%d choices are kept, from %+v", len(chosen), chosen[0])
	}
}
