package proof

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/moot/moot/contracts"
)

// EntryHash gives the leaf hash of an entry, from all its fields but Hash.
func EntryHash(e contracts.LedgerEntry) ([32]byte, error) {
	e, err := Seal(e)
	if err != nil {
		return [32]byte{}, err
	}
	detail, err := Canonical(e.Detail)
	if err != nil {
		return [32]byte{}, err
	}
	return tlog.RecordHash(framed("moot ledger entry 1", strconv.FormatUint(e.Seq, 10), e.Time.UTC().Format(time.RFC3339Nano),
		string(e.Kind), e.Principal, e.Subject, string(detail), e.Previous)), nil
}

// leaf is EntryHash for an entry that has to agree with its own Hash.
func leaf(e contracts.LedgerEntry) (tlog.Hash, error) {
	hash, err := EntryHash(e)
	if err != nil || tlog.Hash(hash).String() != e.Hash {
		return hash, errors.New("its fields do not give its hash")
	}
	return hash, nil
}

// VerifyInclusion checks that a proof's entry is in the ledger of a checkpoint,
// whose signature it checks too.
func VerifyInclusion(p contracts.Proof, c contracts.Checkpoint) error {
	root, path, err := readProof(p, p.Inclusion, c)
	if err != nil {
		return err
	}
	if p.Entry == nil {
		return errors.New("the proof is of no entry: ask for one with seq")
	}
	hash, err := leaf(*p.Entry)
	if err != nil {
		return fmt.Errorf("entry %d was changed: %w", p.Entry.Seq, err)
	}
	if p.Entry.Seq > c.Size || tlog.CheckRecord(path, int64(c.Size), root, int64(p.Entry.Seq)-1, hash) != nil {
		return fmt.Errorf("the proof does not lead from entry %d to the checkpoint: that ledger has another entry there, or the proof was changed", p.Entry.Seq)
	}
	return nil
}

// VerifyConsistency checks that the ledger of a later checkpoint starts with
// that of an earlier one, and that one key has signed both.
func VerifyConsistency(p contracts.Proof, earlier, later contracts.Checkpoint) error {
	root, path, err := readProof(p, p.Consistency, later)
	if err != nil {
		return err
	}
	earlierRoot, err := open(earlier)
	if err != nil {
		return err
	}
	if err := sameLedger(earlier, later); err != nil {
		return err
	}
	if p.From != earlier.Size {
		return fmt.Errorf("the proof starts at size %d, and the earlier checkpoint has %d: ask for one with that from", p.From, earlier.Size)
	}
	if earlier.Size > 0 && tlog.CheckTree(path, int64(later.Size), root, int64(earlier.Size), earlierRoot) != nil {
		return fmt.Errorf("the first %d entries are not those of the earlier checkpoint: the ledger was rewritten, or restored from an older backup", earlier.Size)
	}
	return nil
}

func readProof(p contracts.Proof, texts []string, c contracts.Checkpoint) (root tlog.Hash, path []tlog.Hash, err error) {
	if root, err = open(c); err != nil {
		return root, nil, err
	}
	if p.Size != c.Size {
		return root, nil, fmt.Errorf("the proof is for size %d, and the checkpoint has %d: ask for one with that size", p.Size, c.Size)
	}
	path, err = parseHashes(texts)
	return root, path, err
}

func parseHashes(texts []string) (hashes []tlog.Hash, err error) {
	for _, text := range texts {
		hash, err := tlog.ParseHash(text)
		if err != nil {
			return nil, fmt.Errorf("%.60q is not a hash of 32 bytes in base64", text)
		}
		hashes = append(hashes, hash)
	}
	return hashes, nil
}
