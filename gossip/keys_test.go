package gossip

import (
	"bytes"
	"context"
	"slices"
	"testing"
)

func keyOf(b byte) []byte { return bytes.Repeat([]byte{b}, 32) }

func TestSetKeysLeavesJustThoseKeys(t *testing.T) {
	n := start(t, "a", noProbes)
	for _, want := range [][]byte{{7, 1, 2, 3}, {2, 7, 1, 3}, {2, 3}, {9}, {9}} {
		var keys [][]byte
		for _, b := range want {
			keys = append(keys, keyOf(b))
		}
		must(t, n.SetKeys(keys[0], keys))
		var got []byte
		for _, key := range n.keys.GetKeys() {
			got = append(got, key[0])
		}
		if got[0] != want[0] || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("the keys are %v, want %v", got, want)
		}
	}
	if n.SetKeys([]byte("short"), nil) == nil {
		t.Error("a short key was taken")
	}
}

func TestARetiredKeyIsRefusedUntilMeetBringsTheNewOne(t *testing.T) {
	a := start(t, "a", noProbes)
	must(t, a.SetKeys(keyOf(8), nil))
	stale := start(t, "b", noProbes)
	if err := stale.join(a.addr); err == nil || a.member("b").Alive {
		t.Fatalf("joining with the retired key: %v", err)
	}
	var c *testNode
	c = start(t, "c", noProbes, func(cfg *Config) {
		cfg.Meet = func(context.Context, string) error { return c.SetKeys(keyOf(8), nil) }
	})
	must(t, c.join(a.addr))
	a.await(t, "c", func(m Member) bool { return m.Alive })
}
