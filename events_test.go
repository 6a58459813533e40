package moot_test

import (
	"errors"
	"iter"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
)

func TestAListenerInProcessEndsWithItsWaitOrItsNode(t *testing.T) {
	node := start(t, local(t))
	c, ctx := owner(t, node), t.Context()
	publish := func() uint64 { return must(c.EventPublish(ctx, contracts.PublishEvent{EventType: "e"}))(t).Event.Seq }
	want, heard := publish(), 0
	for event, err := range c.Listen(ctx, contracts.StreamEvents{Types: []string{"e"}, Wait: contracts.Duration(time.Millisecond)}) {
		if heard++; err != nil || event.Seq != want {
			t.Fatalf("got %+v, %v", event, err)
		}
	}
	if heard != 1 {
		t.Fatalf("heard %d events", heard)
	}

	next, stop := iter.Pull2(c.Listen(ctx, contracts.StreamEvents{After: contracts.AfterSeq(want - 1)}))
	defer stop()
	for range 3 {
		if event, err, _ := next(); err != nil || event.Seq != want {
			t.Fatalf("got %+v, %v; want event %d", event, err, want)
		}
		want = publish()
	}
	if err := node.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err, _ := next(); !errors.Is(err, contracts.ErrNoQuorum) {
		t.Errorf("after the node's end: %v", err)
	}
}
