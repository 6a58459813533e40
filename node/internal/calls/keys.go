package calls

import (
	"crypto/rand"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/moot/moot/contracts"
)

// keyMaker makes up idempotency keys that rise, which the state machine looks
// up without reading its disk.
type keyMaker struct {
	once   sync.Once
	prefix string
	count  atomic.Uint64
}

func (k *keyMaker) next() string {
	const sixDigits = 36 * 36 * 36 * 36 * 36 // so that later keys sort later
	k.once.Do(func() { k.prefix = contracts.MadeUpKeyPrefix + rand.Text()[:16] + "." })
	return k.prefix + strconv.FormatUint(sixDigits+k.count.Add(1), 36)
}
