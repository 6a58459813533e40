package tables

import (
	"fmt"
	"maps"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// Reset removes the domain's tables and uploads, in a few writes however many
// they are. The caller puts that on record. No version's number is used again,
// and the timers of uploads fire without effect.
func Reset(tx *store.Tx) {
	for name := range reading.Scan(tx, nil) {
		tx.WakeAll(turnOf(tx, name.Tail()))
	}
	heads.Drop(tx, nil)
	tally.Drop(tx, nil)
	uploads.Drop(tx, nil)
	open.Drop(tx, nil)
	reading.Drop(tx, nil)
	shapes.Drop(tx, nil)
	reports.Drop(tx, nil)
	parts.Drop(tx, nil)
	uses.Drop(tx, nil)
	contents.Drop(tx, nil)
}

// Audit checks that each chunk is kept as long as a file has it, that each file
// has its chunks, and that heads and counts agree with the uploads.
func Audit(tx *store.Tx) error {
	used, filled := map[string]int64{}, map[string]int{}
	for key, p := range parts.Scan(tx, nil) {
		used[p.hash]++
		filled[key.Str()]++
	}
	for _, hash := range slices.Sorted(maps.Keys(used)) {
		if _, kept := contents.Size(tx, keyOf(hash)); !kept || uses.GetOrZero(tx, keyOf(hash)).N != used[hash] {
			return fmt.Errorf("chunk %x is missing, or is not counted %d times", hash, used[hash])
		}
	}
	if uses.Len(tx) != len(used) || contents.Len(tx) != len(used) {
		return fmt.Errorf("more chunks are kept than the %d that files have", len(used))
	}
	byStatus, unended := map[contracts.UploadStatus]int{}, 0
	for _, u := range uploads.Scan(tx, nil) {
		byStatus[u.status]++
		if ready := u.status == contracts.UploadReady; ready != (u.due == 0) || ready != slices.Contains(heads.GetOrZero(tx, keyOf(u.name)).uploads, u.id) ||
			u.code == "" && filled[u.id] != u.chunks {
			return fmt.Errorf("upload %s is %s, and its timer, table or chunks say otherwise", u.id, u.status)
		}
	}
	for _, n := range open.Scan(tx, nil) {
		unended += int(n.N)
	}
	if int(tally.GetOrZero(tx, nil).N) != heads.Len(tx) || shapes.Len(tx) != byStatus[contracts.UploadReady] || reports.Len(tx) != shapes.Len(tx) ||
		reading.Len(tx) != byStatus[contracts.UploadReading] || unended != reading.Len(tx)+byStatus[contracts.UploadReceiving] {
		return fmt.Errorf("the rows about tables do not add up to these uploads: %v", byStatus)
	}
	return nil
}
