package consensus

import (
	"fmt"
	"slices"

	"github.com/hashicorp/raft"
)

// baseRecord marks a record that stands for a snapshot. Nothing else here writes a barrier.
const baseRecord = raft.LogBarrier

// bytesBetween measures the records above one index, up to and including another.
func (s *logStore) bytesBetween(above, through uint64) uint64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	end := func(index uint64) uint64 { return s.offsets[min(max(index+1, s.first)-s.first, s.count())] }
	return end(max(above, through)) - end(above)
}

// reachBack returns the lowest index from which the records through the given one fit both limits.
func (s *logStore) reachBack(through, bytes, entries uint64) uint64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	n := min(max(through+1, s.first)-s.first, s.count())
	byBytes, _ := slices.BinarySearch(s.offsets, s.offsets[n]-min(bytes, s.offsets[n]))
	return s.first + max(uint64(byBytes), n-min(entries, n))
}

func (s *logStore) trimBelow(index uint64) error { return s.DeleteRange(0, max(index, 1)-1) }

// holds reports whether the log has the record at which a snapshot was taken.
func (s *logStore) holds(index, term uint64) bool {
	var record raft.Log
	return s.GetLog(index, &record) == nil && record.Term == term
}

// rebase makes the log start at a snapshot that came from elsewhere. Raft would
// keep the older records, though they may never have been committed, and could
// later send them to a peer. Here they give way to one base record, which is
// never sent: that would take the record before it. Later records stay, because
// Raft remembers them, until the leader overwrites them.
//
// It may be cut short at any point and run again.
func (s *logStore) rebase(index, term uint64) error {
	if s.holds(index, term) {
		return nil
	}
	if first, _ := s.bounds(); first > index+1 {
		return s.file.damaged(fmt.Errorf("entries %d to %d are missing", index+1, first-1))
	}
	if err := s.trimBelow(index + 1); err != nil {
		return err
	}
	base := &raft.Log{Index: index, Term: term, Type: baseRecord}
	base.Extensions = sealOf(base)
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	if err := s.write(func() error { return s.file.store.StoreLog(base) }); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.offsets {
		s.offsets[i] += recordOverhead
	}
	s.first, s.offsets = index, slices.Insert(s.offsets, 0, s.offsets[0]-recordOverhead)
	return nil
}
