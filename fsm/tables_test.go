package fsm

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tables"
)

// sendFile finishes an upload, and gives its id.
func (s *swarm) sendFile(name string, chunks ...[]byte) string {
	id, sums := s.do("owner", "table.begin_upload", `{"name": %q}`, name).(*contracts.Upload).ID, sha256.New()
	for i, chunk := range chunks {
		s.do("owner", "table.put_chunk", `{"name": %q, "upload": %q, "index": %d, "data": %q}`, name, id, i, base64.StdEncoding.EncodeToString(chunk))
		sum := sha256.Sum256(chunk)
		sums.Write(sum[:])
	}
	s.do("owner", "table.finish_upload", `{"table": {"name": %q, "sheet": "s", "day_first": true}, "upload": %q, "digest": "%x"}`, name, id, sums.Sum(nil))
	return id
}

// addVersion is sendFile, and the work of the agent that reads it.
func (s *swarm) addVersion(name string, chunks ...[]byte) string {
	id := s.sendFile(name, chunks...)
	fence := s.do("moot:structure@*", "task.claim", `{"types": ["upload_complete"]}`).(*contracts.Claimed).Tasks[0].Fence
	settle := s.command("moot:structure", "table.settle", fmt.Sprintf(
		`{"name": %q, "upload": %q, "rows": 1, "columns": [{"name": "a", "type": "number", "unit": "kg"}], "notes": ["n"], "doubts": ["d"], "report": {}}`, name, id))
	settle.Fence = fence
	if r := s.call(settle); r.Err != nil {
		s.t.Fatalf("settle: %v", r.Err)
	}
	s.do("moot:structure", "task.complete", `{"fence": %d}`, fence)
	return id
}

func (s *swarm) rowsOf(id store.TableID) (n int) {
	must(s.t, s.m.store.View(func(tx *store.Tx) error {
		access.Enter(tx, contracts.DefaultDomain)
		n = store.DomainTable[store.Empty](id).Len(tx)
		return nil
	}))
	return n
}

func TestAChunkIsKeptOnceAndGoesWithItsLastVersion(t *testing.T) {
	s := startSwarm(t)
	shared := bytes.Repeat([]byte("a"), contracts.ChunkBytes)
	other := s.addVersion("other", shared, shared)
	for i := range contracts.MaxTableVersions + 2 {
		s.addVersion("t", shared, fmt.Append(nil, i))
	}
	if kept := s.do("owner", "table.get", `{"name": "t"}`).(*contracts.OneTable).Table.Versions; len(kept) != 10 || kept[0] != 3 || s.rowsOf(store.Chunks) != 11 {
		t.Errorf("the versions %v are kept, in %d chunks", kept, s.rowsOf(store.Chunks))
	}
	s.do("owner", "table.delete", `{"name": "t"}`)
	chunk := s.do("owner", "table.get_chunk", `{"name": "other", "upload": %q, "index": 1}`, other).(*contracts.Chunk)
	if !bytes.Equal(chunk.Data, shared) || s.rowsOf(store.Chunks) != 1 {
		t.Errorf("%d chunks are left, and the shared one has %d bytes", s.rowsOf(store.Chunks), len(chunk.Data))
	}
	s.windDown("owner")
}

func TestChunksThatAreTooManyForOneEntryGoByTimer(t *testing.T) {
	s := startSwarm(t)
	s.addVersion("t", []byte("a"))
	s.withNoAllowance("table.delete")
	s.do("owner", "table.delete", `{"name": "t"}`)
	before := s.rowsOf(store.Chunks)
	if s.advance(0); before != 1 || s.rowsOf(store.Chunks) != 0 {
		t.Errorf("the delete left %d chunks, and its timer %d", before, s.rowsOf(store.Chunks))
	}
}

func TestTablesCanBeWalkedAndReset(t *testing.T) {
	s := startSwarm(t)
	s.addVersion("b", []byte("1"))
	s.addVersion("b", []byte("2"))
	s.addVersion("a", []byte("3"))
	s.sendFile("unread", []byte("4"))
	var walked []string
	must(t, s.m.store.Rehearse(func(tx *store.Tx) error {
		access.Enter(tx, contracts.DefaultDomain)
		for cursor := range tables.Export(tx, &ops.Principal{}, "") {
			walked = append(walked, cursor)
		}
		for cursor := range tables.Export(tx, &ops.Principal{}, "1 b") {
			walked = append(walked, cursor)
		}
		tables.Reset(tx)
		for id := store.TableHeads; id <= store.Chunks; id++ {
			if left := store.DomainTable[store.Empty](id).Len(tx); (left > 0) != (id == store.TableNumbers) {
				t.Errorf("a reset leaves %d rows in table %d", left, id)
			}
		}
		return nil
	}))
	if got := strings.Join(walked, " "); got != "1 a 1 b 2 b 2 b" {
		t.Errorf("the walk gave %s", got)
	}
}
