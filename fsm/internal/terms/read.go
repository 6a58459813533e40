package terms

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// frameSize bounds the names, numbers and times of a contract as JSON.
const frameSize = 300

func get(tx *store.Tx, _ *ops.Call, in *contracts.GetContract) (*contracts.OneContract, error) {
	t := Type{in.Kind, in.Name}
	all := types.Get(tx, t.key())
	if all == nil {
		return nil, contracts.ErrNotFound.Errorf("no %s type %q is declared in this domain: see contract.list%s", t.Kind, t.Name, t.suggestion(tx))
	}
	number := cmp.Or(in.FormatVersion, all.highest)
	v := t.version(tx, number)
	if v == nil {
		return nil, contracts.ErrNotFound.Errorf("the %s type %q has no version %d, and its highest is %d: see contract.list", t.Kind, t.Name, number, all.highest)
	}
	return &contracts.OneContract{Contract: t.show(tx, number, v)}, nil
}

func (t Type) suggestion(tx *store.Tx) string {
	if nearest := contracts.Nearest(t.Name, Names(tx, t.Kind)); nearest != "" {
		return fmt.Sprintf(", or check the name (the nearest declared is %q)", nearest)
	}
	return ""
}

func listPairs(_ *store.Tx, _ *ops.Call, in *contracts.ListPairs) (*contracts.Page[contracts.Pair], error) {
	all := contracts.Pairs()
	last := slices.IndexFunc(all, func(p contracts.Pair) bool { return p.Name == in.After })
	if last < 0 && in.After != "" {
		return nil, contracts.ErrInvalid.Errorf("after is %.60q: give the next of the page before", in.After)
	}
	pager := ops.NewPager[contracts.Pair](in.Limit)
	for _, p := range all[last+1:] {
		if !pager.Add(p, p.Name, 0) {
			break
		}
	}
	return pager.Page(), nil
}

// A page's cursor is the key of its last row.
func list(tx *store.Tx, _ *ops.Call, in *contracts.ListContracts) (*contracts.Page[contracts.Contract], error) {
	after, err := base64.RawURLEncoding.DecodeString(in.After)
	if err != nil {
		return nil, contracts.ErrInvalid.Errorf("after is %.60q: give the next of the page before", in.After)
	}
	pager := ops.NewPager[contracts.Contract](in.Limit)
	for _, kind := range []contracts.ContractKind{contracts.ContractEvent, contracts.ContractRequest} {
		prefix := string(kindKey(kind))
		if in.Name != "" {
			prefix = string(Type{kind, in.Name}.key())
		}
		rest, within := restAfter(string(after), prefix)
		if !within || cmp.Or(in.Kind, kind) != kind {
			continue
		}
		for tail, v := range versions.After(tx, store.Key(prefix), rest) {
			key := store.Parts(prefix) + tail
			cursor := base64.RawURLEncoding.EncodeToString([]byte(key))
			key.Str()
			t := Type{kind, key.Str()}
			item := t.show(tx, int(key.Uint()), v)
			size := frameSize + len(item.Schema) + len(item.ResultSchema) + ops.TextSize(t.Name, v.by) + ops.TextSize(v.senders...) + ops.TextSize(v.receivers...)
			if !pager.Add(item, cursor, size) {
				return pager.Page(), nil
			}
		}
	}
	return pager.Page(), nil
}

// restAfter says where a scan of prefix goes on, unless after is beyond it all.
func restAfter(after, prefix string) (rest store.Parts, within bool) {
	if len(after) >= len(prefix) && after[:len(prefix)] == prefix {
		return store.Parts(after[len(prefix):]), true
	}
	return "", after < prefix
}
