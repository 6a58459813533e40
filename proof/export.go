package proof

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/moot/moot/contracts"
)

const (
	byteOrderMark = "\ufeff"
	maxLineBytes  = 4 << 20
)

// Exported is one line of an export.
type Exported struct {
	contracts.LedgerEntry
	// Checkpoint is on the last line: the note of a checkpoint at that size.
	Checkpoint string `json:"checkpoint,omitzero"`
}

// Break is the place at which an export stops being the ledger.
type Break struct {
	// Seq is the entry at fault. If Through is larger, the fault starts at one of
	// the entries from Seq to Through, and the hashes after it were made again.
	Seq, Through uint64
	// Line is the line at which it showed, from 1.
	Line   int
	Reason string
}

func (b *Break) Error() string {
	if b.Through > b.Seq {
		return fmt.Sprintf("one of the entries %d to %d %s (seen at line %d)", b.Seq, b.Through, b.Reason, b.Line)
	}
	return fmt.Sprintf("entry %d %s (seen at line %d)", b.Seq, b.Reason, b.Line)
}

// VerifyExport checks a ledger's entries, as JSON Lines, against a checkpoint
// that was kept, and gives the checkpoint that covers them all. Entries that are
// later than the kept one must be covered by the export's own, under the same
// key. An export that is not the ledger gives a [*Break]. Memory does not grow
// with its size.
func VerifyExport(export io.Reader, kept contracts.Checkpoint) (contracts.Checkpoint, error) {
	if _, err := open(kept); err != nil {
		return contracts.Checkpoint{}, err
	}
	w := walk{kept: kept, covering: kept}
	lines := bufio.NewScanner(export)
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		w.line++
		if text := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte(byteOrderMark))); len(text) > 0 {
			if err := w.take(text); err != nil {
				return contracts.Checkpoint{}, err
			}
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		w.line++
		return contracts.Checkpoint{}, w.fault(w.size+1, "is far longer than any entry: give what \"moot ledger export\" wrote")
	case err != nil:
		return contracts.Checkpoint{}, fmt.Errorf("read the export: %w", err)
	case w.size < kept.Size:
		return contracts.Checkpoint{}, w.fault(w.size+1, "is missing: the checkpoint covers %d entries, so the export was cut short, or is older", kept.Size)
	case w.size > w.covering.Size:
		return contracts.Checkpoint{}, w.fault(w.covering.Size+1, "is covered by no signed checkpoint: it was added, or the export has lost its end")
	}
	return w.covering, nil
}

// walk is an export as far as it has been read.
type walk struct {
	kept, covering contracts.Checkpoint
	line           int
	size           uint64
	previous       string
	edge           []tlog.Hash // the full subtrees so far, largest first
}

func (w *walk) fault(seq uint64, format string, args ...any) *Break {
	return &Break{Seq: seq, Through: seq, Line: w.line, Reason: fmt.Sprintf(format, args...)}
}

func (w *walk) take(text []byte) error {
	seq := w.size + 1
	var e Exported
	if err := json.Unmarshal(text, &e, json.RejectUnknownMembers(true)); err != nil {
		return w.fault(seq, "is not a line as \"moot ledger export\" writes them: %v", err)
	}
	hash, err := leaf(e.LedgerEntry)
	switch {
	case err != nil:
		return w.fault(seq, "was changed or added: %v", err)
	case e.Seq > seq:
		return w.fault(seq, "was dropped or moved: entry %d stands in its place", e.Seq)
	case e.Seq < seq:
		return w.fault(e.Seq, "comes twice: one was added")
	case e.Previous != w.previous:
		b := w.fault(max(w.size, 1), "was replaced: the later does not follow from the earlier")
		b.Through = seq
		return b
	}
	if seq == w.kept.Size {
		if err := w.compare(hash, w.kept); err != nil {
			return err
		}
	}
	if e.Checkpoint != "" {
		own, err := parseNote(e.Checkpoint)
		if err != nil || own.Size != seq {
			return w.fault(seq, "carries a checkpoint that was changed, or is another entry's")
		}
		if err := errors.Join(sameLedger(w.kept, own), w.compare(hash, own)); err != nil {
			return err
		}
		w.covering = own
	}
	for n := w.size; n&1 == 1; n >>= 1 {
		last := len(w.edge) - 1
		hash, w.edge = tlog.NodeHash(w.edge[last], hash), w.edge[:last]
	}
	w.edge, w.size, w.previous = append(w.edge, hash), seq, e.Hash
	return nil
}

// compare holds the tree that ends with one more leaf against its checkpoint.
func (w *walk) compare(hash tlog.Hash, c contracts.Checkpoint) error {
	for _, left := range slices.Backward(w.edge) {
		hash = tlog.NodeHash(left, hash)
	}
	if hash.String() == c.RootHash {
		return nil
	}
	b, span := w.fault(1, "is not the one that the checkpoint covers: it was rewritten, or is of another ledger"), uint64(1)<<62
	for i, subtree := range w.edge {
		for w.size&span == 0 {
			span >>= 1
		}
		if subtree.String() != c.Edge[i] {
			b.Through = b.Seq + span - 1
			return b
		}
		b.Seq, span = b.Seq+span, span>>1
	}
	b.Through = b.Seq
	return b
}
