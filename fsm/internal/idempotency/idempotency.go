// Package idempotency remembers the outcomes of writes by their keys, so that a
// repeat gets the first answer.
//
// A caller's own key lasts 24 hours, under a quota. A key that a node or client
// made up lasts 10 to 20 minutes, in a generation that is dropped whole.
//
// The package makes no compatibility promise.
package idempotency

import (
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

const (
	ownKeyLife     = 24 * 3600 * timers.Second
	generationLife = 10 * 60 * timers.Second

	// counterMark in a made-up key says that a counter follows, of a fixed width.
	// Such keys are far cheaper to look up. It changes no outcome.
	counterMark = "."
)

var (
	madeUpKeys  = store.LocalTable[record](store.MadeUpKeys)         // by generation, account and key
	generations = store.LocalTable[generation](store.KeyGenerations) // one row, while there are such keys
	ownKeys     = store.LocalTable[record](store.OwnKeys)            // by account and key
	ownCounts   = store.LocalTable[store.Count](store.OwnKeyCounts)  // by account
)

// Outcome is what a write came to.
type Outcome struct {
	// Fingerprint tells the call from another under the same key.
	Fingerprint uint64
	// Receipt is the handler's, encoded. A refusal has Code and Detail instead.
	Receipt string
	Code    contracts.Code
	Detail  string
	// Granted lists the fences that the call was given and that nobody can have
	// seen but through its first answer. Try names that one try of the call.
	Granted []uint64
	Try     uint64
}

type record struct {
	Outcome
	expires int64 // of an own key
}

func (r *record) Fields(c *store.Codec) {
	store.Uint(c, 1, &r.Fingerprint)
	store.String(c, 2, &r.Receipt)
	store.String(c, 3, &r.Code)
	store.Uints(c, 4, &r.Granted)
	store.Uint(c, 5, &r.Try)
	store.Int(c, 6, &r.expires)
	store.Remark(c, 60, &r.Detail)
}

type generation struct {
	current               uint64
	hasCurrent, hasFormer bool
}

func (g *generation) Fields(c *store.Codec) {
	store.Uint(c, 1, &g.current)
	store.Bool(c, 2, &g.hasCurrent)
	store.Bool(c, 3, &g.hasFormer)
}

// Slot is the place of one key of one account, in the transaction's domain.
type Slot struct {
	account, key string
	madeUp       bool
	stored       *record
	generation   generation // as it was read
	storedIn     uint64
}

// Find looks a key up.
func Find(tx *store.Tx, account, key string, madeUp bool) Slot {
	s := Slot{account: account, key: key, madeUp: madeUp}
	if !madeUp {
		s.stored = ownKeys.Get(tx, s.ownKey())
		return s
	}
	g := generations.GetOrZero(tx, nil)
	s.generation, s.storedIn = *g, g.current
	get := func(generation uint64) *record {
		if strings.Contains(key, counterMark) {
			return madeUpKeys.GetRising(tx, s.madeUpKey(generation))
		}
		return madeUpKeys.Get(tx, s.madeUpKey(generation))
	}
	if g.hasCurrent {
		s.stored = get(g.current)
	}
	if s.stored == nil && g.hasFormer {
		if s.stored = get(g.current - 1); s.stored != nil {
			s.storedIn--
		}
	}
	return s
}

func (s *Slot) ownKey() store.Key { return store.K().Str(s.account).Tail(s.key) }

func (s *Slot) madeUpKey(generation uint64) store.Key {
	return store.K().Uint(generation).Str(s.account).Tail(s.key)
}

func (s *Slot) expiry() timers.Timer {
	return timers.Timer{Due: s.stored.expires, Kind: timers.KeyExpiry, ID: s.account + "\x00" + s.key}
}

// Outcome returns what is stored under the key, or nil.
func (s *Slot) Outcome() *Outcome {
	if s.stored == nil {
		return nil
	}
	return &s.stored.Outcome
}

// CheckQuota refuses a new key of an account that has quota own keys already.
func (s *Slot) CheckQuota(tx *store.Tx, quota int64) error {
	if s.madeUp || ownCounts.GetOrZero(tx, store.K().Tail(s.account)).N < quota {
		return nil
	}
	return contracts.ErrOverloaded.Errorf(
		"%q has used %d idempotency keys in 24 hours: wait for some to run out, or leave the key out and name tasks by request_id", s.account, quota)
}

// Store keeps an outcome under the key, in place of any that it had.
func (s *Slot) Store(tx *store.Tx, outcome Outcome) {
	isNew := s.stored == nil
	if isNew {
		s.stored = new(record)
	}
	s.stored.Outcome = outcome
	if !s.madeUp {
		if isNew {
			s.stored.expires = tx.Now + ownKeyLife
			s.expiry().Set(tx)
			s.count(tx, 1)
		}
		ownKeys.Put(tx, s.ownKey(), s.stored)
		return
	}
	if g := &s.generation; isNew && !g.hasCurrent {
		if !g.hasFormer {
			nextGeneration(tx)
		}
		g.hasCurrent = true
		generations.Put(tx, nil, g)
	}
	madeUpKeys.Put(tx, s.madeUpKey(s.storedIn), s.stored)
}

// Forget deletes the outcome that the key has.
func (s *Slot) Forget(tx *store.Tx) {
	if s.madeUp {
		madeUpKeys.Delete(tx, s.madeUpKey(s.storedIn))
	} else {
		ownKeys.Delete(tx, s.ownKey())
		s.expiry().Cancel(tx)
		s.count(tx, -1)
	}
	s.stored = nil
}

func (s *Slot) count(tx *store.Tx, by int64) {
	key := store.K().Tail(s.account)
	count := ownCounts.GetOrZero(tx, key)
	if count.N += by; count.N == 0 {
		ownCounts.Delete(tx, key)
	} else {
		ownCounts.Put(tx, key, count)
	}
}

// ExpireKey is the callback of timers.KeyExpiry.
func ExpireKey(tx *store.Tx, id string) {
	account, key, _ := strings.Cut(id, "\x00")
	if s := Find(tx, account, key, false); s.stored != nil && s.stored.expires <= tx.Now {
		s.Forget(tx)
	}
}

func nextGeneration(tx *store.Tx) {
	timers.Timer{Due: tx.Now + generationLife, Kind: timers.KeyGeneration}.Set(tx)
}

// TurnGeneration is the callback of timers.KeyGeneration. Generations are
// counted and not dated, so a jump of the clock costs one at most.
func TurnGeneration(tx *store.Tx, _ string) {
	g := generations.GetOrZero(tx, nil)
	if g.hasFormer {
		madeUpKeys.Drop(tx, store.K().Uint(g.current-1))
	}
	if !g.hasCurrent {
		generations.Delete(tx, nil)
		return
	}
	generations.Put(tx, nil, &generation{current: g.current + 1, hasFormer: true})
	nextGeneration(tx)
}

// Lasting reports whether a refusal is stored. One that a retry may get past is not.
func Lasting(code contracts.Code) bool {
	switch code {
	case contracts.ErrLockHeld, contracts.ErrOverloaded, contracts.ErrUnauthenticated, contracts.ErrDenied, contracts.ErrInternal,
		contracts.ErrNoGate, contracts.ErrQuarantined, contracts.ErrApprovalPending:
		return false
	default:
		return true
	}
}
