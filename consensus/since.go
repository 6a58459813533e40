package consensus

import (
	"sync"
	"time"
)

// continuity knows since when a leader has been able to commit without a break.
// It is looked at on every tick, so a long gap between two looks is a pause.
type continuity struct {
	clock func() time.Time
	limit time.Duration

	mu       sync.Mutex
	lastLook time.Time
	lastWall int64
	since    int64
}

// look reads both clocks, and returns an entry's Time and Since. A break that is
// still going on moves Since at each look, so that it ends up at the break's end.
func (c *continuity) look(broken bool) (wall, since int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// The wall clock is read first, so that no pause can come before it unnoticed.
	wall = c.clock().UnixMicro()
	now := time.Now()
	passed := now.Sub(c.lastLook)
	jump := time.Duration(wall-c.lastWall)*time.Microsecond - passed
	if broken || passed > c.limit || jump.Abs() > c.limit || c.since > wall {
		c.since = wall
	}
	c.lastLook, c.lastWall = now, wall
	return wall, c.since
}
