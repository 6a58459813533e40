package roster

import "github.com/moot/moot/fsm/internal/store"

var swarms = store.SwarmTable[swarm](store.Swarms) // one row, from the founding on

type swarm struct{ version uint16 }

func (s *swarm) Fields(c *store.Codec) { store.Uint(c, 1, &s.version) }

// Version returns the format version of the swarm's new entries. It is zero
// until the swarm is founded.
func Version(tx *store.Tx) uint16 { return swarms.GetOrZero(tx, nil).version }

// RaiseVersion sets the version, unless it is that high already.
func RaiseVersion(tx *store.Tx, to uint16) {
	if to > Version(tx) {
		swarms.Put(tx, nil, &swarm{to})
	}
}
