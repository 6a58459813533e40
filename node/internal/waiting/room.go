// Package waiting holds the calls that the leader has parked, and wakes them
// first come first served when a commit touches what they wait for. No wake is
// lost: one that comes between a call's attempt and its parking makes it try
// again, and one that a call cannot use is passed on. The package makes no
// compatibility promise.
package waiting

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/moot/moot/fsm"
)

// Key names something that calls can wait for. Keys are hashes.
type Key = fsm.WaitKey

// Room is the set of parked calls.
type Room struct {
	limit int

	mu      sync.Mutex
	queues  map[Key][]*Ticket // by arrival
	rounds  map[Key]*round    // by topic
	tickets int
	seated  int
	seats   map[Key]int // the tickets that have had to wait, by account
	arrived uint64
	// lastWake has the index of the last commit that woke any key of a bucket.
	// Keys that share a bucket cost each other a needless attempt at most.
	lastWake [1 << 12]uint64
}

// NewRoom makes a room for at most limit calls.
func NewRoom(limit int) *Room {
	return &Room{limit: limit, queues: map[Key][]*Ticket{}, rounds: map[Key]*round{}, seats: map[Key]int{}}
}

// Ticket is one call's place. It keeps that place through its attempts.
type Ticket struct {
	room    *Room
	number  uint64
	signal  chan struct{}
	keys    []Key
	asleep  bool
	seated  bool
	account Key
	turn    []Key // the wakes that it was given and nobody else
	topics  []Key // of the rounds in which it has the turn
}

// Enter gives a ticket, or nil if the room is full. The caller must Leave.
func (r *Room) Enter() *Ticket {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tickets >= r.limit {
		return nil
	}
	r.tickets++
	r.arrived++
	return &Ticket{room: r, number: r.arrived, signal: make(chan struct{}, 1)}
}

// Sit reports whether the call may wait, as one of an account's. An account gets
// at most four places for each that is still free, so however many it asks for,
// some are left for the next.
func (t *Ticket) Sit(account Key) bool {
	r := t.room
	r.mu.Lock()
	defer r.mu.Unlock()
	if !t.seated && r.seats[account] < 4*(r.limit-r.seated) {
		t.seated, t.account = true, account
		r.seats[account]++
		r.seated++
	}
	return t.seated
}

// Len is the number of calls in the room.
func (r *Room) Len() int { return r.LenWithout(nil) }

// LenWithout is Len but for the calls that sit there for some accounts.
func (r *Room) LenWithout(accounts []Key) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	n := r.tickets
	for _, account := range accounts {
		n -= r.seats[account]
	}
	return n
}

// Wake tells the first sleeper on key, or all, that the commit at index may
// have given them what they wait for.
func (r *Room) Wake(index uint64, key Key, all bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastWake[key%Key(len(r.lastWake))] = index
	r.rouse(key, all)
}

// WakeEveryone is Wake for all keys.
func (r *Room) WakeEveryone(index uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.lastWake {
		r.lastWake[i] = index
	}
	for key := range r.queues {
		r.rouse(key, true)
	}
}

func (r *Room) rouse(key Key, all bool) {
	for _, t := range r.queues[key] {
		if !t.asleep {
			continue
		}
		t.asleep = false
		t.signal <- struct{}{}
		if !all {
			t.turn = append(t.turn, key)
			return
		}
	}
}

// Wait sleeps until one of keys is woken by a commit after seen, which is the
// index of the state in which the call found that it has to wait. After an
// error the ticket can only Rise or Leave.
func (t *Ticket) Wait(ctx context.Context, keys []Key, seen uint64) error {
	if !t.park(keys, seen) {
		return ctx.Err()
	}
	select {
	case <-t.signal:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Rise makes a ticket whose Wait has failed fit to wait again.
func (t *Ticket) Rise() {
	t.room.mu.Lock()
	defer t.room.mu.Unlock()
	t.asleep = false
	select {
	case <-t.signal:
	default:
	}
}

func (t *Ticket) park(keys []Key, seen uint64) (asleep bool) {
	r := t.room
	r.mu.Lock()
	defer r.mu.Unlock()
	t.queue(keys)
	t.asleep = !slices.ContainsFunc(keys, func(key Key) bool { return r.lastWake[key%Key(len(r.lastWake))] > seen })
	if t.asleep {
		// A key that still blocks this call blocks those behind it too.
		t.turn = slices.DeleteFunc(t.turn, func(key Key) bool { return slices.Contains(keys, key) })
		t.passOn(t.turn)
		t.endTurns(true)
	}
	return t.asleep
}

// Leave gives up the place. What the call took, or failed to take, may leave
// something for the next in each of its queues.
func (t *Ticket) Leave() {
	t.room.mu.Lock()
	defer t.room.mu.Unlock()
	t.room.tickets--
	if t.seated {
		t.room.seated--
		if t.room.seats[t.account]--; t.room.seats[t.account] == 0 {
			delete(t.room.seats, t.account)
		}
	}
	t.queue(nil)
	t.passOn(t.turn)
	t.endTurns(false)
}

func (t *Ticket) passOn(keys []Key) {
	t.turn = nil
	for _, key := range keys {
		t.room.rouse(key, false)
	}
}

// queue puts the ticket in the queues of keys, and in no other.
func (t *Ticket) queue(keys []Key) {
	if slices.Equal(t.keys, keys) {
		return
	}
	queues := t.room.queues
	for _, key := range t.keys {
		if at, found := t.place(queues[key]); found {
			queues[key] = slices.Delete(queues[key], at, at+1)
		}
		if len(queues[key]) == 0 {
			delete(queues, key)
		}
	}
	t.keys = slices.Clone(keys)
	for _, key := range keys {
		if at, found := t.place(queues[key]); !found {
			queues[key] = slices.Insert(queues[key], at, t)
		}
	}
}

func (t *Ticket) place(queue []*Ticket) (int, bool) {
	return slices.BinarySearchFunc(queue, t.number, func(other *Ticket, number uint64) int { return cmp.Compare(other.number, number) })
}
