package fsm

import (
	"strconv"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
)

func (s *swarm) counts() DomainCounts {
	all, err := s.m.Counts()
	must(s.t, err)
	return all[0]
}

func TestTheOldestTaskIsFoundAmongTypesAndPriorities(t *testing.T) {
	s := startSwarm(t)
	s.do("ann", "task.submit", `{"request_type": "later", "not_before": "1h"}`)
	due := s.now + time.Hour.Microseconds()
	if since := s.counts().Oldest.Queued; since != 0 {
		t.Errorf("a task that is not due waits since %d", since)
	}
	var at []int64
	for _, in := range []string{`"z"`, `"z", "priority": 5`, `"a"`} {
		s.advance(time.Second)
		s.do("ann", "task.submit", `{"request_type": %s}`, in)
		at = append(at, s.now)
	}
	for _, want := range []struct {
		claim           string
		queued, claimed int64
	}{{"z", at[0], at[1]}, {"z", at[2], at[0]}, {"a", 0, at[0]}} {
		s.do("bob", "task.claim", `{"types": [%q]}`, want.claim)
		if got := s.counts().Oldest; got.Queued != want.queued || got.Claimed != want.claimed {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	s.advance(time.Hour)
	s.do("bob", "task.claim", `{"types": ["a", "z"], "max": 3}`)
	if since := s.counts().Oldest.Queued; since != due {
		t.Errorf("a task that was due at %d waits since %d", due, since)
	}
}

func TestOnlyTheProposerCountsWhatHappensAndNothingThatIsUndone(t *testing.T) {
	s := startSwarm(t)
	before := s.counts().Happened
	submit := s.command("ann", "task.submit", `{"request_type": "a", "max_attempts": 1}`)
	_, err := s.m.Apply(s.entry(submit), false)
	must(t, err)
	s.m.Probe(s.command("ann", "task.submit", `{"request_type": "b"}`), s.now)
	fence := s.do("bob", "task.claim", `{"types": ["a"]}`).(*contracts.Claimed).Tasks[0].Fence
	// It completes the task, and is then refused for its next.
	s.do("owner", "contract.put", `{"name": "closed", "kind": "request", "receivers": ["eve"]}`)
	if r := s.call(s.command("bob", "task.complete", `{"fence": `+strconv.FormatUint(fence, 10)+`, "next": {"types": ["closed"]}}`)); r.Err == nil {
		t.Fatal("the completion was not refused")
	}
	if got := s.counts().Happened; got != before {
		t.Errorf("got %+v, want %+v", got, before)
	}
	s.do("bob", "lock.acquire", `{"name": "l"}`)
	s.advance(time.Hour)
	want := before
	want.TaskLeasesLost, want.LockLeasesLost, want.TasksFailed = 1, 1, 1
	if got := s.counts().Happened; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
