package keyring

import (
	"sync"
	"sync/atomic"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/datadir"
)

// The file is absent until the first rotation.
var record = datadir.Record[Ring]{File: "gossip.key", Remedy: "delete it and start the node, which gets the key from another member"}

// Keeper holds the ring of a data folder. A ring is on disk before it is used.
type Keeper struct {
	dir  *datadir.Dir
	ring atomic.Pointer[Ring] // read without waiting for the disk

	changing sync.Mutex
	install  func(Ring)
}

// Open reads the folder's ring.
func Open(dir *datadir.Dir) (*Keeper, error) {
	ring, _, err := record.Load(dir)
	if err != nil {
		return nil, err
	}
	if !ring.sound() {
		return nil, record.Damaged(dir)
	}
	k := &Keeper{dir: dir}
	k.ring.Store(&ring)
	return k, nil
}

// StartAnew gives the folder of a new incarnation a key that no earlier one had.
// It would otherwise go back to the first key, which may have been retired.
func StartAnew(dir *datadir.Dir) error { return record.Save(dir, Only(Ring{}.Next())) }

// Ring is the ring as it is now.
func (k *Keeper) Ring() Ring { return *k.ring.Load() }

// Follow calls install with the ring, now and after each change.
func (k *Keeper) Follow(install func(Ring)) {
	k.changing.Lock()
	defer k.changing.Unlock()
	k.install = install
	install(k.Ring())
}

// Merge takes in another member's ring, and gives the result.
func (k *Keeper) Merge(other Ring) (Ring, error) {
	if !other.sound() {
		return Ring{}, contracts.ErrInvalid.Errorf("the gossip keys that were sent are malformed: run the same release on both nodes")
	}
	k.changing.Lock()
	defer k.changing.Unlock()
	merged := k.Ring().Merge(other)
	if merged.equal(k.Ring()) {
		return merged, nil
	}
	if err := record.Save(k.dir, merged); err != nil {
		return Ring{}, err
	}
	k.ring.Store(&merged)
	if k.install != nil {
		k.install(merged)
	}
	return merged, nil
}
