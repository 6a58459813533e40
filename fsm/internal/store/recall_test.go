package store

import "testing"

func TestRowsThatWereReadAheadAreNeverOutOfDate(t *testing.T) {
	const rows = 5 * readAhead
	s := open(t, Config{Dir: t.TempDir()})
	table, want := SwarmTable[Count](Tasks), map[uint64]int64{}
	for round := range uint64(4) {
		update(t, s, func(tx *Tx) {
			for n := range uint64(rows) {
				if got := table.GetOrZero(tx, K().Uint(n)).N; got != want[n] {
					t.Fatalf("round %d: row %d is %d, not %d", round, n, got, want[n])
				}
				if _, ahead := s.disk.recall.rows[string(table.key(tx, K().Uint(n+20)))]; round == 1 && n == 10 && !ahead {
					t.Error("nothing was read ahead")
				}
				switch later := n + 5; {
				case round == 0 && n%50 != 49, n%7 == round:
					want[later]++
					table.Put(tx, K().Uint(later), &Count{want[later]})
				case n%11 == round:
					delete(want, later)
					table.Delete(tx, K().Uint(later))
				}
			}
		})
		must(t, s.Flush())
	}
}
