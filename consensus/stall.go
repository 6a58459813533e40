package consensus

import (
	"sync"
	"time"
)

// stallWatch measures how long the disk operation now under way has taken. It
// counts ticks and not time, so that a paused process does not blame its disk.
type stallWatch struct {
	mu     sync.Mutex
	busy   bool
	waited time.Duration
}

func (w *stallWatch) begin() { w.set(true) }
func (w *stallWatch) end()   { w.set(false) }

func (w *stallWatch) set(busy bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.busy, w.waited = busy, 0
}

func (w *stallWatch) tick(length time.Duration) time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.busy {
		w.waited += length
	}
	return w.waited
}
