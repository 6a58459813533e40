package contracts

import (
	"crypto/rand"
	"strconv"
	"sync"
	"sync/atomic"
)

// MadeUpKeyPrefix starts an idempotency key that a node or a client made up
// for its own retries. Such a key lasts 10 minutes and not 24 hours, and counts
// against no quota. The swarm looks such keys up fastest if they rise: a random
// part that stays the same, a dot, and a counter of a fixed width.
const MadeUpKeyPrefix = "~"

// MadeUpKeys gives rising keys that start with [MadeUpKeyPrefix]. Its zero value
// is ready, and it is safe for concurrent use.
// It is for moot's own packages, and promises nothing.
type MadeUpKeys struct {
	once   sync.Once
	prefix string
	count  atomic.Uint64
}

// Next gives a key that nobody has used.
func (k *MadeUpKeys) Next() string {
	const sixDigits = 36 * 36 * 36 * 36 * 36 // so that later keys sort later
	k.once.Do(func() { k.prefix = MadeUpKeyPrefix + rand.Text()[:16] + "." })
	var key [32]byte
	return string(strconv.AppendUint(append(key[:0], k.prefix...), sixDigits+k.count.Add(1), 36))
}
