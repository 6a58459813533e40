package waiting

import "testing"

func TestARoundWakesOneCallAtATimeInItsLatestOrder(t *testing.T) {
	r := NewRoom(10)
	ash, wokenOnAsh := parked(t, r, 2, 1)
	birch, wokenOnBirch := parked(t, r, 2, 2)
	r.WakeInTurn(1, 9, []Key{3, 2, 1}) // nobody waits on the first
	r.WakeInTurn(2, 9, []Key{3, 1, 2})
	wokenOnBirch(0)
	wokenOnAsh()

	birch[0].Leave()
	wokenOnBirch()
	wokenOnAsh(0)
	ash[0].park([]Key{1}, 2) // in vain, so its neighbour need not try
	wokenOnAsh()
	wokenOnBirch(1)
	birch[1].park([]Key{2}, 2)
	if len(r.rounds) > 0 {
		t.Fatal("the round goes on")
	}
}
