package checkup

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// driftingClock is more than any clock that is being set can be off.
	driftingClock = time.Second
	// A write waits for one sync. At the second bound, so few fit between two
	// heartbeats that calls pile up.
	slowSync, hopelessSync = 50 * time.Millisecond, 500 * time.Millisecond
)

// middleClock takes, of two in the middle, the one nearer to the asking node's.
func (j *judge) middleClock() Member {
	sorted := slices.SortedFunc(slices.Values(j.examined), func(a, b Member) int { return cmp.Compare(a.Ahead, b.Ahead) })
	low, high := sorted[(len(sorted)-1)/2], sorted[len(sorted)/2]
	if high.Ahead.Abs() < low.Ahead.Abs() {
		return high
	}
	return low
}

func (j *judge) clocks() string {
	middle, widest := j.middleClock(), time.Duration(0)
	for _, m := range j.examined {
		off, way := m.Ahead-middle.Ahead, "ahead of"
		if off < 0 {
			way = "behind"
		}
		widest = max(widest, off.Abs())
		detail := fmt.Sprintf("the clock of %q is %v %s that of %q", m.Name, off.Abs().Round(100*time.Millisecond), way, middle.Name)
		remedy := fmt.Sprintf("have both machines set their clocks by NTP: a leader whose clock is over %v from most voters' expires nothing", j.MaxSkew)
		// A slow answer must not look like a wrong clock.
		switch surely := off.Abs() - m.Doubt - middle.Doubt; {
		case surely > j.MaxSkew:
			j.fault(m.Name, detail, remedy)
		case surely > driftingClock:
			j.warn(m.Name, detail, remedy)
		}
	}
	return fmt.Sprintf("no clock is over %v from the middle one", widest.Truncate(time.Millisecond)+time.Millisecond)
}

func (j *judge) disks() string {
	const faster = "move its data folder to a local SSD, or stop what else keeps that disk busy: every write waits for a sync"
	const roomier = "free some space there, enlarge the disk, or shorten the retention with \"moot domain set\""
	slowest, least := time.Duration(0), j.examined[0].Report.Free
	for _, m := range j.examined {
		r := m.Report
		slowest, least = max(slowest, r.Sync), min(least, r.Free)
		switch slow := fmt.Sprintf("a synced write on %q takes %v", m.Name, r.Sync.Round(time.Millisecond)); {
		case r.DiskError != "":
			j.fault(m.Name, fmt.Sprintf("the disk of %q fails: %s", m.Name, r.DiskError),
				"see that its data folder is writable and has room, and read the system's log; replace the member if its disk is dying")
		case r.Sync > hopelessSync:
			j.fault(m.Name, slow, faster)
		case r.Sync > slowSync:
			j.warn(m.Name, slow, faster)
		}
		switch {
		case r.Free < r.Reserve:
			j.fault(m.Name, fmt.Sprintf("%q has %d MiB free, which is under its reserve of %d MiB", m.Name, r.Free>>20, r.Reserve>>20), roomier)
		case r.Free/2 < r.Reserve:
			j.warn(m.Name, fmt.Sprintf("%q has %d MiB free, and reaches its reserve at %d MiB", m.Name, r.Free>>20, r.Reserve>>20), roomier)
		}
	}
	return fmt.Sprintf("the slowest sync takes %v, and the fullest disk has %d MiB free", slowest.Round(time.Microsecond), least>>20)
}
