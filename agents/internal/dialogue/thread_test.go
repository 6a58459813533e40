package dialogue_test

import (
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/moot/moot/agents/internal/dialogue"
	"github.com/moot/moot/contracts"
)

func testThreadsAreBounded(t *testing.T, owner asker) {
	now := time.Now()
	say := func(thread, id string) (string, int) {
		follows, held, err := dialogue.Say(t.Context(), owner.Client, "ann", thread, id, now)
		if err != nil {
			t.Error(err)
		}
		return follows, held
	}
	// The attempts at b and c are repeated, after later questions too.
	for i, step := range [][2]string{{"a", ""}, {"b", "a"}, {"b", "a"}, {"c", "b"}, {"b", "a"}, {"d", "c"}, {"c", "b"}} {
		if follows, _ := say("t", step[0]); follows != step[1] {
			t.Errorf("in step %d, %s follows %q", i, step[0], follows)
		}
	}
	var askers sync.WaitGroup
	for i := range 3 {
		askers.Go(func() { say("t", strconv.Itoa(i)) })
	}
	askers.Wait()
	for i, want := range []int{dialogue.RemarksKept, dialogue.RemarksKept} {
		if _, held := say("t", "later"+strconv.Itoa(i)); held != want {
			t.Errorf("the thread holds %d questions, want %d", held, want)
		}
	}
	now = now.Add(dialogue.ThreadLife + time.Second)
	if follows, _ := say("t", "e"); follows != "" {
		t.Errorf("an expired thread goes on from %s", follows)
	}

	now = now.Add(time.Second)
	for i := range dialogue.ThreadsKept {
		askers.Go(func() { say(strconv.Itoa(i), "a") })
	}
	askers.Wait()
	for _, want := range []int{dialogue.ThreadsKept, 0} {
		if err := dialogue.Sweep(t.Context(), owner.Client, "ann", "", now); err != nil {
			t.Fatal(err)
		}
		if left := must(owner.StateList(t.Context(), contracts.ListState{Limit: 1000}))(t).Items; len(left) != want {
			t.Errorf("%d threads are left, want %d", len(left), want)
		}
		now = now.Add(dialogue.ThreadLife + time.Second)
	}
}
