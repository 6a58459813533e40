// Package assets keeps the formulas and prompts that a server admin has adopted for
// all domains. They come from no domain, so nothing crosses between two.
//
// The package makes no compatibility promise.
package assets

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var (
	assets      = store.SwarmTable[asset](store.Assets)             // by kind and name
	lastVersion = store.SwarmTable[store.Count](store.AssetVersion) // one row
)

var most = map[contracts.AssetKind]int{contracts.AssetFormula: contracts.MaxFormulas, contracts.AssetPrompt: contracts.MaxPrompts}

type asset struct {
	kind       contracts.AssetKind
	name, text string
	use        contracts.PromptUse
	version    int64
	by         string
	time       int64
}

func (a *asset) Fields(c *store.Codec) {
	store.String(c, 1, &a.kind)
	store.String(c, 2, &a.name)
	store.String(c, 3, &a.text)
	store.String(c, 4, &a.use)
	store.Int(c, 5, &a.version)
	store.String(c, 6, &a.by)
	store.Int(c, 7, &a.time)
}

func (a *asset) show() contracts.Asset {
	return contracts.Asset{Kind: a.kind, Name: a.name, Text: a.text, For: a.use, Version: uint64(a.version), AdoptedBy: a.by, AdoptedAt: ops.Time(a.time)}
}

func (a *asset) detail() ops.Object {
	return ops.Object{}.Text("kind", string(a.kind)).Number("version", a.version)
}

func keyOf(kind contracts.AssetKind, name string) store.Key {
	return store.K().Str(string(kind)).Tail(name)
}

// Register adds the area's operations.
func Register(r *ops.Registry) {
	ops.Write(r, contracts.AssetAdopt, adopt, showOne[contracts.AdoptAsset])
	ops.Write(r, contracts.AssetRemove, remove, showOne[contracts.RemoveAsset])
	ops.Read(r, contracts.AssetList, func(tx *store.Tx, _ *ops.Call, _ *contracts.ListAssets) (*contracts.Assets, error) {
		return &contracts.Assets{Assets: append(all(tx, contracts.AssetFormula), all(tx, contracts.AssetPrompt)...)}, nil
	})
	ops.Read(r, contracts.AssetFormulas, func(tx *store.Tx, _ *ops.Call, _ *contracts.Empty) (*contracts.Assets, error) {
		return &contracts.Assets{Assets: all(tx, contracts.AssetFormula)}, nil
	})
}

// Prompts gives the adopted prompts, by name.
func Prompts(tx *store.Tx) []contracts.Asset { return all(tx, contracts.AssetPrompt) }

// Stands reports whether a formula is adopted in this version.
func Stands(tx *store.Tx, name string, version uint64) bool {
	return uint64(assets.GetOrZero(tx, keyOf(contracts.AssetFormula, name)).version) == version
}

func all(tx *store.Tx, kind contracts.AssetKind) []contracts.Asset {
	out := []contracts.Asset{}
	for _, a := range assets.Scan(tx, keyOf(kind, "")) {
		out = append(out, a.show())
	}
	return out
}

func adopt(tx *store.Tx, c *ops.Call, in *contracts.AdoptAsset) (*asset, error) {
	switch old := assets.Get(tx, keyOf(in.Kind, in.Name)); {
	case old != nil && old.text == in.Text && old.use == in.For:
		return old, nil
	case old == nil && len(all(tx, in.Kind)) >= most[in.Kind]:
		return nil, contracts.ErrConflict.Errorf("the swarm has %d assets of the kind %s, which is the most: remove one", most[in.Kind], in.Kind)
	}
	last := lastVersion.GetOrZero(tx, nil)
	last.N++
	lastVersion.Put(tx, nil, last)
	a := &asset{kind: in.Kind, name: in.Name, text: in.Text, use: in.For, version: last.N, by: c.Caller.Account, time: tx.Now}
	assets.Put(tx, keyOf(a.kind, a.name), a)
	ledger.Append(tx, contracts.LedgerAssetAdopted, a.by, a.name, a.detail().Text("text", a.text).TextIfAny("for", string(a.use)))
	return a, nil
}

func remove(tx *store.Tx, c *ops.Call, in *contracts.RemoveAsset) (*asset, error) {
	a := assets.Get(tx, keyOf(in.Kind, in.Name))
	if a == nil {
		return nil, contracts.ErrNotFound.Errorf(`no %s %q is adopted: "moot asset list" shows the assets`, in.Kind, in.Name)
	}
	assets.Delete(tx, keyOf(a.kind, a.name))
	ledger.Append(tx, contracts.LedgerAssetRemoved, c.Caller.Account, a.name, a.detail())
	return a, nil
}

func showOne[In any](_ *store.Tx, _ *ops.Call, _ *In, a *asset) (*contracts.OneAsset, error) {
	return &contracts.OneAsset{Asset: a.show()}, nil
}
