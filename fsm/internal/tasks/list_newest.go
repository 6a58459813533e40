package tasks

import (
	"iter"
	"slices"

	"github.com/moot/moot/fsm/internal/store"
)

// maxTypesMerged is how many types a list of one state follows through the
// index. With more, it goes through the tasks themselves.
const maxTypesMerged = 128

// newest yields, downwards from a number, the tasks of a type that are on some
// shelves. Without a type it may yield others too.
func newest(tx *store.Tx, shelves []state, kind string, before uint64) iter.Seq[uint64] {
	kinds, indexed := []string{kind}, kind != ""
	if !indexed && len(shelves) <= 2 { // one state
		kinds, indexed = typesOn(tx, shelves)
	}
	return func(yield func(uint64) bool) {
		if !indexed {
			for seq := tasks.Below(tx, nil, before); seq != 0 && yield(seq); {
				seq = tasks.Below(tx, nil, seq)
			}
			return
		}
		var prefixes []store.Key
		var heads []uint64
		for _, s := range shelves {
			for _, kind := range kinds {
				prefix := store.K().Byte(byte(s)).Str(kind)
				prefixes, heads = append(prefixes, prefix), append(heads, byState.Below(tx, prefix, before))
			}
		}
		for len(heads) > 0 {
			seq := slices.Max(heads)
			if seq == 0 || !yield(seq) {
				return
			}
			i := slices.Index(heads, seq)
			heads[i] = byState.Below(tx, prefixes[i], seq)
		}
	}
}

func typesOn(tx *store.Tx, shelves []state) (kinds []string, few bool) {
	for kind := typeAfter(tx, shelves, ""); kind != ""; kind = typeAfter(tx, shelves, kind) {
		if kinds = append(kinds, kind); len(kinds) > maxTypesMerged {
			return nil, false
		}
	}
	return kinds, true
}

// related reports whether two tasks have one root.
func (t *task) related(other *task) bool { return string(t.familyKey()) == string(other.familyKey()) }

// relatives yields, downwards from a number, the tasks that have t's root. Each
// names the one that joined before it. Where retention has broken that chain, it
// also yields the strangers that it meets until it finds the chain again.
func (t *task) relatives(tx *store.Tx, before uint64) iter.Seq[uint64] {
	root := seqOf(string(t.familyKey()))
	below := func(seq uint64) uint64 {
		next := families.GetOrZero(tx, t.familyKey()).latest
		if next < seq {
			next = max(next, root)
		} else if at := load(tx, seq); at != nil && at.related(t) {
			next = max(at.earlier, root)
		}
		if next >= seq || load(tx, next) == nil {
			return tasks.Below(tx, nil, min(next, seq))
		}
		return next
	}
	return func(yield func(uint64) bool) {
		for seq := before; seq > root; {
			if seq = below(seq); seq < root || !yield(seq) {
				return
			}
		}
	}
}
