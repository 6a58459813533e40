package waiting

import (
	"slices"
	"testing"
)

// parked gives n tickets asleep on keys, and a way to see which were woken since.
func parked(t *testing.T, r *Room, n int, keys ...Key) ([]*Ticket, func(want ...int)) {
	tickets := make([]*Ticket, n)
	for i := range tickets {
		tickets[i] = r.Enter()
		tickets[i].park(keys, 0)
	}
	return tickets, func(want ...int) {
		t.Helper()
		var woken []int
		for i, ticket := range tickets {
			select {
			case <-ticket.signal:
				woken = append(woken, i)
			default:
			}
		}
		if !slices.Equal(woken, want) {
			t.Fatalf("woken %v, want %v", woken, want)
		}
	}
}

func TestFirstComeFirstServedAndAFailedAttemptKeepsItsPlace(t *testing.T) {
	r := NewRoom(10)
	tickets, woken := parked(t, r, 3, 7)
	r.Wake(1, 7, false)
	woken(0)
	tickets[0].park([]Key{7}, 1)
	woken()
	r.Wake(2, 7, false)
	r.Wake(2, 7, false)
	woken(0, 1)
	tickets[0].Leave()
	woken(2)
}

func TestAWakeThatCannotBeUsedIsPassedOn(t *testing.T) {
	r := NewRoom(10)
	tickets, woken := parked(t, r, 2, 7)
	r.Wake(1, 7, false)
	woken(0)
	tickets[0].park([]Key{8}, 1)
	woken(1)
}

func TestAWakeBeforeParkingIsNotLost(t *testing.T) {
	r := NewRoom(10)
	ticket := r.Enter()
	r.Wake(5, 7, false)
	if ticket.park([]Key{7}, 4) || !ticket.park([]Key{7}, 5) {
		t.Fatal("it must sleep exactly when it has seen the last wake")
	}
}

func TestAllWakeAndTheRoomIsBounded(t *testing.T) {
	r := NewRoom(3)
	tickets, woken := parked(t, r, 3, 7, 8, 7)
	if r.Enter() != nil {
		t.Fatal("a fourth got in")
	}
	r.Wake(1, 8, true)
	woken(0, 1, 2)
	for _, ticket := range tickets {
		ticket.Leave()
	}
	if r.Len() != 0 || len(r.queues) != 0 {
		t.Fatalf("%d tickets and %d queues are left", r.Len(), len(r.queues))
	}
}

func TestNoAccountTakesEveryPlace(t *testing.T) {
	r := NewRoom(100)
	var tickets []*Ticket
	for account, want := range []int{80, 16, 4} {
		got := 0
		for ticket := r.Enter(); ticket != nil; ticket = r.Enter() {
			if !ticket.Sit(Key(account)) {
				ticket.Leave()
				break
			}
			tickets, got = append(tickets, ticket), got+1
		}
		if got != want {
			t.Errorf("account %d has %d places, want %d", account, got, want)
		}
	}
	if !tickets[0].Sit(0) {
		t.Error("a call lost its place between two attempts")
	}
	for _, ticket := range tickets {
		ticket.Leave()
	}
	if r.Len() != 0 || r.seated != 0 || len(r.seats) != 0 {
		t.Errorf("left behind: %d tickets, and %v", r.Len(), r.seats)
	}
}
