package store

import "testing"

// A file that had both ends of a long queue would make each compaction write
// the whole queue again.
func TestNoFileReachesFromTheHeadOfAQueueToItsTail(t *testing.T) {
	const rows, length = 2000, 1_000_000
	s := open(t, Config{Dir: t.TempDir()})
	queue := SwarmTable[Empty](TaskQueue)
	update(t, s, func(tx *Tx) {
		for n := range uint64(rows) {
			queue.Delete(tx, K().Str("kind").Uint(n))
			queue.Put(tx, K().Str("kind").Uint(length+n), &Empty{})
		}
	})
	must(t, s.Flush())
	levels, err := s.disk.db.SSTables()
	must(t, err)
	middle, tails := "\x00\x00\x00\x00"+string(K().Byte(byte(TaskQueue)).Str("kind").Uint(length/2)), 0
	for _, files := range levels {
		for _, file := range files {
			if string(file.Largest.UserKey) > middle {
				if tails++; string(file.Smallest.UserKey) < middle {
					t.Errorf("a file reaches from %x to %x", file.Smallest.UserKey, file.Largest.UserKey)
				}
			}
		}
	}
	if tails != 1 {
		t.Errorf("%d files have the tail", tails)
	}
}
