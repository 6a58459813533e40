// Package state keeps values that are private to one account in one domain. A
// key's version never repeats, even after a delete.
//
// The package makes no compatibility promise.
package state

import (
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var (
	items = store.DomainTable[item](store.PrivateState) // by account and key
	// floors has, by account, the highest version of any key that it deleted.
	// A new key starts above that, and so needs no trace of its own past. After a
	// reset, the row without a key has the floor of all the domain's accounts.
	floors = store.DomainTable[store.Count](store.PrivateVersions)
	// swarmFloor has one row after a restore: the floor of all accounts.
	swarmFloor = store.SwarmTable[store.Count](store.PrivateVersions)
)

type item struct {
	version int64
	value   string
}

func (i *item) Fields(c *store.Codec) {
	store.Int(c, 1, &i.version)
	store.String(c, 2, &i.value)
}

func (i *item) show(key string) contracts.StateItem {
	return contracts.StateItem{Key: key, Value: ops.JSON(i.value), Version: uint64(i.version)}
}

// Register adds the area's operations.
func Register(r *ops.Registry) {
	ops.Read(r, contracts.StateGet, get)
	ops.Read(r, contracts.StateList, list)
	ops.Write(r, contracts.StatePut, put, showPut)
	ops.Write(r, contracts.StateDelete, remove, showRemoved)
}

func keyOf(c *ops.Call, key string) store.Key { return store.K().Str(c.Caller.Account).Tail(key) }

func get(tx *store.Tx, c *ops.Call, in *contracts.GetState) (*contracts.StateItem, error) {
	i := items.Get(tx, keyOf(c, in.Key))
	if i == nil {
		return nil, contracts.ErrNotFound.Errorf("%q has no value under %q in this domain: state.list gives its keys", c.Caller.Account, in.Key)
	}
	out := i.show(in.Key)
	return &out, nil
}

func list(tx *store.Tx, c *ops.Call, in *contracts.ListState) (*contracts.Page[contracts.StateItem], error) {
	pager := ops.NewPager[contracts.StateItem](in.Limit)
	rest, within := strings.CutPrefix(in.After, in.Prefix)
	switch {
	case !within && in.After > in.Prefix:
		return pager.Page(), nil
	case !within:
		rest = ""
	}
	for tail, i := range items.After(tx, keyOf(c, in.Prefix), store.Parts(rest)) {
		key := in.Prefix + tail.Tail()
		if key != in.After && !pager.Add(i.show(key), key, len(i.value)+ops.TextSize(key)+64) {
			break
		}
	}
	return pager.Page(), nil
}

// current returns a key's version, which is zero if it has no value.
func current(tx *store.Tx, c *ops.Call, key string, ifVersion *uint64) (int64, error) {
	version := items.GetOrZero(tx, keyOf(c, key)).version
	if ifVersion != nil && *ifVersion != uint64(version) {
		return 0, contracts.ErrConflict.Errorf("%q is at version %d, not %d: read it again, and retry", key, version, *ifVersion)
	}
	return version, nil
}

func put(tx *store.Tx, c *ops.Call, in *contracts.PutState) (*store.Count, error) {
	version, err := current(tx, c, in.Key, in.IfVersion)
	if err != nil {
		return nil, err
	}
	if version == 0 {
		version = max(floors.GetOrZero(tx, keyOf(c, "")).N, floors.GetOrZero(tx, nil).N)
	}
	version = max(version, swarmFloor.GetOrZero(tx, nil).N)
	items.Put(tx, keyOf(c, in.Key), &item{version + 1, string(in.Value)})
	return &store.Count{N: version + 1}, nil
}

// JumpVersions makes new versions start at the time in microseconds, so that one
// from a history which a restore has lost never passes an if_version.
func JumpVersions(tx *store.Tx) {
	swarmFloor.Put(tx, nil, &store.Count{N: max(tx.Now, swarmFloor.GetOrZero(tx, nil).N)})
}

// Reset is JumpVersions for one domain, for when its values are dropped.
func Reset(tx *store.Tx) {
	floors.Put(tx, nil, &store.Count{N: max(tx.Now, floors.GetOrZero(tx, nil).N)})
}

func showPut(_ *store.Tx, _ *ops.Call, in *contracts.PutState, version *store.Count) (*contracts.StateVersion, error) {
	return &contracts.StateVersion{Key: in.Key, Version: uint64(version.N)}, nil
}

func remove(tx *store.Tx, c *ops.Call, in *contracts.DeleteState) (*store.Count, error) {
	version, err := current(tx, c, in.Key, in.IfVersion)
	if version != 0 {
		items.Delete(tx, keyOf(c, in.Key))
		floors.Put(tx, keyOf(c, ""), &store.Count{N: max(version, floors.GetOrZero(tx, keyOf(c, "")).N)})
	}
	return &store.Count{N: version}, err
}

func showRemoved(_ *store.Tx, _ *ops.Call, _ *contracts.DeleteState, version *store.Count) (*contracts.StateDeleted, error) {
	return &contracts.StateDeleted{Deleted: version.N != 0}, nil
}
