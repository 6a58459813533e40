package headroom

import "testing"

func TestOnlyABusyNodeGetsRoomAndALargeHeapGetsLess(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct {
		live, allocated uint64
		want            int
	}{{8 * mib, 1000, 100}, {0, 9 * mib, 800}, {48 * mib, 9 * mib, 200}, {400 * mib, 9 * mib, 60}} {
		if got := percent(c.live, c.allocated); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
