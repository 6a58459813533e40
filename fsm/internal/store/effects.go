package store

import "github.com/cespare/xxhash/v2"

// WaitKey stands for something that a call can wait for. Two things may share
// a key: a call that is woken for nothing waits again.
type WaitKey uint64

// Wake says that calls which wait on a key should try again.
type Wake struct {
	Key WaitKey
	// All wakes every waiter. Otherwise they go one at a time, in the order in
	// which they came, until one has to wait again.
	All bool
	// InTurn, if not zero, is how many of the wakes that follow belong to this one,
	// whose key is their topic: see WakeInTurn.
	InTurn uint32
}

// Event tells other areas what a handler did. It holds references: whoever
// reacts to it reads the rest from the subject's own area.
type Event struct {
	Domain    Domain // set by Emit
	Type      string // such as "task.done"
	Subject   string // the id or name of what it is about
	Principal string // the account that acted, or whose lease ran out; empty for the swarm itself
	TraceID   string
	CauseRef  string
	Task      string // the request_id of the task that it is about, or that caused it
	Payload   string // a JSON object for listeners; without one they get the subject
	// DataTypes are those of the tables that it tells of: see contracts.DataTypes.
	DataTypes []string
}

// WaitKey returns the key for a name in one of the domain's tables.
func (d Domain) WaitKey(table TableID, name string) WaitKey {
	const spread = 0x9e3779b97f4a7c15
	return WaitKey(xxhash.Sum64String(name) ^ (uint64(d)<<8|uint64(table))*spread)
}

// WakeOne tells the first call that waits on a key to try again.
func (tx *Tx) WakeOne(key WaitKey) { tx.wake(Wake{Key: key}) }

// WakeAll tells every call that waits on a key to try again.
func (tx *Tx) WakeAll(key WaitKey) { tx.wake(Wake{Key: key, All: true}) }

// WakeAllOnce is WakeAll for a key that one entry may wake many times in a row.
func (tx *Tx) WakeAllOnce(key WaitKey) {
	if w := (Wake{Key: key, All: true}); tx.wokenOnce >= len(tx.wakes) || tx.wakes[tx.wokenOnce] != w {
		tx.wokenOnce = len(tx.wakes)
		tx.wake(w)
	}
}

// WakeInTurn has the calls that wait on some keys try again one at a time, those
// on an earlier key first. It replaces any earlier order for the same topic.
func (tx *Tx) WakeInTurn(topic WaitKey, keys []WaitKey) {
	tx.wake(Wake{Key: topic, InTurn: uint32(len(keys))})
	for _, key := range keys {
		tx.wake(Wake{Key: key})
	}
}

func (tx *Tx) wake(w Wake) {
	tx.mustWrite()
	tx.wakes = append(tx.wakes, w)
}

// Wakes returns the transaction's wakes so far, in order and with repeats.
func (tx *Tx) Wakes() []Wake { return tx.wakes }

// Emit queues an event for the areas that react to it, in this transaction.
func (tx *Tx) Emit(e Event) {
	tx.mustWrite()
	e.Domain = tx.domain
	tx.events = append(tx.events, e)
}

// NextEvent takes the oldest event that has not been taken yet.
func (tx *Tx) NextEvent() (Event, bool) {
	if tx.handled == len(tx.events) {
		return Event{}, false
	}
	tx.handled++
	return tx.events[tx.handled-1], true
}
