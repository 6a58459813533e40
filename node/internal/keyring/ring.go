// Package keyring keeps the keys of gossip: the one with which a member sends,
// and those that it accepts.
//
// Keys have an order, and a ring only moves forward in it. So members may merge
// their rings at any time and in any order: they end with the same one, and a
// retired key never comes back. The package makes no compatibility promise.
package keyring

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
)

const (
	keyBytes = 32
	// maxOffered bounds what rotations that were given up leave in a ring.
	maxOffered = 4
)

// Key is one key of gossip. The zero Key stands for the swarm's first, which
// derives from its secret. Printing a key shows only its id.
type Key struct {
	Serial uint64 `json:"serial"`
	Secret []byte `json:"secret,omitempty"`
}

// ID names the key in public.
func (k Key) ID() string {
	if k.Serial == 0 {
		return "first"
	}
	sum := sha256.Sum256(append([]byte("moot gossip key id v1\x00"), k.Secret...))
	return hex.EncodeToString(sum[:8])
}

// Format hides the secret from every verb of fmt.
func (k Key) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, k.ID()) }

// compare also orders the keys of two rotations that ran at once.
func compare(a, b Key) int {
	return cmp.Or(cmp.Compare(a.Serial, b.Serial), bytes.Compare(a.Secret, b.Secret))
}

func same(a, b Key) bool { return compare(a, b) == 0 }

// Ring is a member's keys. The zero Ring is that of a swarm before any rotation.
type Ring struct {
	// Oldest is the first key that is accepted, and Later are the others, in order.
	Oldest Key   `json:"oldest"`
	Later  []Key `json:"later,omitempty"`
	Send   Key   `json:"send"`
}

// Next makes a random key that comes after all in r.
func (r Ring) Next() Key {
	key := Key{Serial: slices.MaxFunc(r.Accepted(), compare).Serial + 1, Secret: make([]byte, keyBytes)}
	_, _ = rand.Read(key.Secret) // It never fails.
	return key
}

// Accepting is the first step of a rotation. Merged into a ring, it adds key.
func Accepting(key Key) Ring { return Ring{Later: []Key{key}} }

// Sending is the second step, for when all accept key: it is sent with.
func Sending(key Key) Ring { return Ring{Later: []Key{key}, Send: key} }

// Only is the last step, for when all send with key: earlier ones are retired.
func Only(key Key) Ring { return Ring{Oldest: key, Send: key} }

// Accepted lists the keys that are accepted, oldest first.
func (r Ring) Accepted() []Key { return append([]Key{r.Oldest}, r.Later...) }

// Settled reports that no rotation is under way or was cut short.
func (r Ring) Settled() bool { return len(r.Later) == 0 }

// Merge gives the ring that is as far on as both.
func (r Ring) Merge(other Ring) Ring {
	merged := Ring{
		Oldest: slices.MaxFunc([]Key{r.Oldest, other.Oldest}, compare),
		Send:   slices.MaxFunc([]Key{r.Send, other.Send}, compare),
	}
	later := slices.Concat(r.Later, other.Later)
	slices.SortFunc(later, compare)
	later = slices.CompactFunc(later, same)
	for i, key := range later {
		abandoned := compare(key, merged.Send) > 0 && i < len(later)-maxOffered
		if compare(key, merged.Oldest) > 0 && !abandoned {
			merged.Later = append(merged.Later, key)
		}
	}
	return merged
}

func (r Ring) equal(other Ring) bool {
	return same(r.Send, other.Send) && slices.EqualFunc(r.Accepted(), other.Accepted(), same)
}

// sound reports whether gossip can run on r.
func (r Ring) sound() bool {
	keys := r.Accepted()
	return slices.IsSortedFunc(keys, compare) &&
		slices.ContainsFunc(keys, func(k Key) bool { return same(k, r.Send) }) &&
		!slices.ContainsFunc(keys, func(k Key) bool { return !same(k, Key{}) && (k.Serial == 0 || len(k.Secret) != keyBytes) })
}
