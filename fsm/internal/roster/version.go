package roster

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/store"
)

var swarms = store.SwarmTable[swarm](store.Swarms) // one row, from the founding on

type swarm struct {
	version   uint16
	id        string
	gossipKey string // the id of the last that was recorded
}

func (s *swarm) Fields(c *store.Codec) {
	store.Uint(c, 1, &s.version)
	store.String(c, 2, &s.id)
	store.String(c, 3, &s.gossipKey)
}

// SwarmID returns the name of the swarm in what is signed. A restore keeps it.
func SwarmID(tx *store.Tx) string { return swarms.GetOrZero(tx, nil).id }

func learnSwarmID(tx *store.Tx, id string) {
	if s := swarms.GetOrZero(tx, nil); s.id == "" && id != "" {
		s.id = id
		swarms.Put(tx, nil, s)
	}
}

// Version returns the format version of the swarm's new entries. It is zero
// until the swarm is founded.
func Version(tx *store.Tx) uint16 { return swarms.GetOrZero(tx, nil).version }

// RaiseVersion sets the version, unless it is that high already.
func RaiseVersion(tx *store.Tx, to uint16) {
	if s := swarms.GetOrZero(tx, nil); to > s.version {
		s.version = to
		swarms.Put(tx, nil, s)
	}
}

// RecordGossipKey notes in the ledger that an account has had the gossip key
// replaced by the one with this id.
func RecordGossipKey(tx *store.Tx, account, id string) {
	if s := swarms.GetOrZero(tx, nil); s.gossipKey != id {
		s.gossipKey = id
		swarms.Put(tx, nil, s)
		ledger.Append(tx, contracts.LedgerGossipKeyRotated, account, id, nil)
	}
}
