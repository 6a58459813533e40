package datadir

import (
	"errors"
	"os"
	"slices"
	"time"
)

const (
	syncSamples = 9
	// syncBudget ends the measuring early on a disk that is slow enough as it is.
	syncBudget = time.Second
)

// TimeSync gives the median time of a small append with its sync, which is what
// each commit waits for. It leaves no file behind.
func (d *Dir) TimeSync() (_ time.Duration, err error) {
	file, err := os.CreateTemp(d.path, halfWrittenPrefix+"*")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close(), os.Remove(file.Name())) }()
	var times []time.Duration
	block := make([]byte, 4096)
	for began := time.Now(); len(times) == 0 || len(times) < syncSamples && time.Since(began) < syncBudget; {
		start := time.Now()
		if _, err := file.Write(block); err != nil {
			return 0, err
		}
		if err := file.Sync(); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}
