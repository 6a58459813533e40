package proof

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"math/bits"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/moot/moot/contracts"
)

var errNoCheckpoint = errors.New(`this is not a whole checkpoint: give what "moot ledger checkpoint" printed`)

// Sign fills in a checkpoint's Key and Note. Its Origin is signer, a slash and
// the domain.
// It is for moot's own packages, and promises nothing.
func Sign(c *contracts.Checkpoint, signer string, key ed25519.PrivateKey) (err error) {
	public, _ := key.Public().(ed25519.PublicKey)
	if c.Key, err = note.NewEd25519VerifierKey(signer, public); err != nil {
		return err
	}
	verifier, err := note.NewVerifier(c.Key)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("%s\n%d\n%s\nkey %s\n%s\n", c.Origin, c.Size, c.RootHash, c.Key, strings.Join(append([]string{"edge"}, c.Edge...), " "))
	signed, err := note.Sign(&note.Note{Text: text}, noteSigner{verifier, key})
	c.Note = string(signed)
	return err
}

type noteSigner struct {
	note.Verifier
	key ed25519.PrivateKey
}

func (s noteSigner) Sign(text []byte) ([]byte, error) { return ed25519.Sign(s.key, text), nil }

// ParseCheckpoint reads a checkpoint, as a note or as JSON, and checks that the
// key which it names has signed it. Whether that is the swarm's key is for the
// caller to know: from where it got the checkpoint, or by comparing Key.
func ParseCheckpoint(data []byte) (c contracts.Checkpoint, err error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	if !bytes.HasPrefix(data, []byte("{")) {
		return parseNote(strings.ReplaceAll(string(data), "\r\n", "\n") + "\n")
	}
	if json.Unmarshal(data, &c) != nil {
		return contracts.Checkpoint{}, errNoCheckpoint
	}
	if _, err := open(c); err != nil {
		return contracts.Checkpoint{}, err
	}
	return c, nil
}

func parseNote(text string) (none contracts.Checkpoint, err error) {
	lines := strings.SplitN(text, "\n", 6)
	if len(lines) < 6 || !strings.HasPrefix(lines[3], "key ") || !strings.HasPrefix(lines[4], "edge") {
		return none, errNoCheckpoint
	}
	c := contracts.Checkpoint{Origin: lines[0], RootHash: lines[2], Key: lines[3][len("key "):], Edge: strings.Fields(lines[4])[1:], Note: text}
	verifier, err := note.NewVerifier(c.Key)
	if err != nil {
		return none, errNoCheckpoint
	}
	if _, err := note.Open([]byte(text), note.VerifierList(verifier)); err != nil {
		return none, errors.New("the checkpoint's signature does not hold: it was changed or cut after it was signed")
	}
	c.Size, err = strconv.ParseUint(lines[1], 10, 62)
	if err != nil || len(c.Edge) != bits.OnesCount64(max(c.Size, 1)-1) {
		return none, errNoCheckpoint
	}
	return c, nil
}

// open checks that a checkpoint's fields are those that were signed, and gives its root.
func open(c contracts.Checkpoint) (tlog.Hash, error) {
	signed, err := parseNote(c.Note)
	if err != nil {
		return tlog.Hash{}, err
	}
	if len(c.Edge) == 0 {
		c.Edge = []string{}
	}
	if !reflect.DeepEqual(c, signed) {
		return tlog.Hash{}, errors.New("the checkpoint's fields differ from its signed note: it was changed after it was signed")
	}
	return tlog.ParseHash(c.RootHash)
}

func sameLedger(a, b contracts.Checkpoint) error {
	switch {
	case a.Origin != b.Origin:
		return fmt.Errorf("the checkpoint is of the ledger %q, and this is %q: give one of the same swarm and domain", a.Origin, b.Origin)
	case a.Key != b.Key:
		return fmt.Errorf("the checkpoint is signed by %q, and this ledger by %q: one of them is not from that swarm", a.Key, b.Key)
	}
	return nil
}
