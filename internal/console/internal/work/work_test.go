package work

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

func TestAGistIsOneShortLine(t *testing.T) {
	for payload, want := range map[string]string{
		``:        "",
		`null`:    "",
		`"a <b>"`: "a <b>",
		`[1,2]`:   "[1,2]",
		`{"z":12345678901234567890,"none":null,"id":1,"request_type":"x","a":{"b":1}}`: `z: 12345678901234567890 · x · a: {"b":1}`,
		`{"t":"` + strings.Repeat("é", 1000) + `"}`:                                    "t: " + strings.Repeat("é", gistLength-3) + "…",
	} {
		if got := gist(json.RawMessage(payload), "id"); got != want {
			t.Errorf("%.80s gives %q, want %q", payload, got, want)
		}
	}
}

func TestOnlyMadeUpIDsLoseTheirStart(t *testing.T) {
	for id, want := range map[string]string{
		"01a2af49-62c8-7000-8000-006724e7232c": "…24e7232c",
		"run-7b2dbc094ae3168fe5c3dd4799353da3": "…99353da3",
		"gift-cards-page-review":               "gift-cards-page-review",
	} {
		if got := shortID(id); got != want {
			t.Errorf("%s gives %s, want %s", id, got, want)
		}
	}
}

func child(id, parent string) contracts.Task {
	return contracts.Task{Request: contracts.Request{RequestID: id, CauseRef: parent}}
}

func TestALargeTreeKeepsTheWayToItsTask(t *testing.T) {
	tasks := []contracts.Task{child("root", "")}
	for i := range 900 {
		tasks = append(tasks, child(fmt.Sprint("c", i), "root"))
	}
	tasks = append(tasks, child("deep", "c899"), child("below", "deep"))
	root := grow(tasks, "deep").Roots[0]
	if len(root.Children) != childrenShown+1 || root.Hidden != 900-childrenShown-1 {
		t.Fatalf("the root shows %d children, and hides %d", len(root.Children), root.Hidden)
	}
	if deep := root.Children[childrenShown].Children[0]; !deep.Current || len(deep.Children) != 1 {
		t.Errorf("the task is shown as %+v", deep)
	}
}

func TestAnIDThatWasUsedAgainMakesNoLoop(t *testing.T) {
	grown := grow([]contracts.Task{child("a", "b"), child("b", "a")}, "b")
	if len(grown.Roots) != 1 || len(grown.Roots[0].Children) != 1 || len(grown.Roots[0].Children[0].Children) != 0 {
		t.Errorf("the tree is %+v", grown)
	}
}

func TestEachOfMootsEventsLeadsSomewhere(t *testing.T) {
	for _, own := range contracts.EventTypes() {
		at := slices.IndexFunc(destinations, func(d destination) bool { return contracts.MatchEventType(d.types, own.Name()) })
		if at < 0 {
			t.Errorf("%s has no destination", own.Name())
		} else if field := destinations[at].field; field != "" && !slices.Contains(own.Fields(), field) {
			t.Errorf("%s has no field %s", own.Name(), field)
		}
	}
}
