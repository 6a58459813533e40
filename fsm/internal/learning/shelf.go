package learning

import (
	"github.com/moot/moot/fsm/internal/store"
)

var (
	ages = store.DomainTable[store.Ref](store.ShelfAges) // by shelf and turn: the row's key
	// places has, by shelf and key, the turn at which a row was put; and by shelf
	// alone, with a byte behind it, the last turn and the number of rows.
	places = store.DomainTable[store.Count](store.ShelfPlaces)
)

// What follows a shelf's id in places.
const (
	placeOfRow byte = iota
	lastTurn
	rowCount
)

// shelf is a table with room for so many rows. The one that was put longest ago
// makes way for a new one.
type shelf[R any, P store.Ptr[R]] struct {
	rows store.Table[R, P]
	id   store.TableID
	room int64
}

func newShelf[R any, P store.Ptr[R]](id store.TableID, room int64) shelf[R, P] {
	return shelf[R, P]{store.DomainTable[R, P](id), id, room}
}

func keyOf(name string) store.Key { return store.K().Tail(name) }

func (s shelf[R, P]) own() store.Key { return store.K().Byte(byte(s.id)) }

func (s shelf[R, P]) get(tx *store.Tx, name string) *R { return s.rows.GetOrZero(tx, keyOf(name)) }

func (s shelf[R, P]) put(tx *store.Tx, name string, row *R) {
	s.remove(tx, name)
	turn := s.add(tx, lastTurn, 1)
	s.rows.Put(tx, keyOf(name), row)
	ages.Put(tx, s.own().Int(turn), &store.Ref{ID: name})
	places.Put(tx, s.own().Byte(placeOfRow).Tail(name), &store.Count{N: turn})
	if s.add(tx, rowCount, 1) > s.room {
		_, oldest := ages.First(tx, s.own())
		s.remove(tx, oldest.ID)
	}
}

func (s shelf[R, P]) remove(tx *store.Tx, name string) {
	key := s.own().Byte(placeOfRow).Tail(name)
	if turn := places.Get(tx, key); turn != nil {
		places.Delete(tx, key)
		ages.Delete(tx, s.own().Int(turn.N))
		s.rows.Delete(tx, keyOf(name))
		s.add(tx, rowCount, -1)
	}
}

func (s shelf[R, P]) add(tx *store.Tx, counter byte, more int64) int64 {
	n := places.GetOrZero(tx, s.own().Byte(counter))
	n.N += more
	places.Put(tx, s.own().Byte(counter), n)
	return n.N
}
