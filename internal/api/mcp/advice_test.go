package mcp

import (
	"testing"
	"time"

	"github.com/moot/moot/contracts"
)

func TestAdviceNamesOnlyTools(t *testing.T) {
	for text, want := range map[string]string{
		"": "",
		"fence 1 is not that of a task: give it up with lease.release":                             "fence 1 is not that of a task: give it up with lease_release",
		`approval 1 is pending: an admin can run "moot approval decide 1", and approval.get waits`: "approval 1 is pending",
		"no such id: check it against approval.list; ended ones go":                                "no such id: ended ones go",
		"it may have happened: repeat it with the same Idempotency-Key":                            "it may have happened",
		`lock "task.list: a, or \"task.claim\"" is held by "moot x": give wait`:                    `lock "task.list: a, or \"task.claim\"" is held by "moot x": give wait`,
		"requester.session_id is too long: shorten it":                                             "requester.session_id is too long: shorten it",
	} {
		if got := forModel(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestAnEdgeIsDueAgainAfterItsInterval(t *testing.T) {
	var o observer
	start, edge := time.Now(), contracts.Edge{From: "ann"}
	for _, c := range []struct {
		after  time.Duration
		domain string
		due    int
	}{{0, "a", 1}, {edgeInterval - 1, "a", 0}, {edgeInterval - 1, "b", 1}, {edgeInterval, "a", 1}} {
		if got := o.due(start.Add(c.after), sighting{c.domain, edge}); len(got) != c.due {
			t.Errorf("%+v: %d are due", c, len(got))
		}
	}
}
