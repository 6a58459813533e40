// Package identity says who a node is and which swarm it belongs to: its key and
// id, the swarm's secret and all that is derived from it, certificates and invites.
//
// A node's id is a hash of its public key, so even a holder of the swarm's secret
// cannot take another node's id. Only the API's certificate depends on a clock.
// The package makes no compatibility promise.
package identity

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"

	"github.com/moot/moot/node/internal/datadir"
)

const rejoinRemedy = "restore it from a copy, or move the data folder away and join the swarm again as a new member"

// word encodes bytes as text that needs no quoting in a shell, URL or file name.
var word = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// Key is a node's own private key.
type Key struct {
	private ed25519.PrivateKey
	id      string
}

type storedKey struct {
	Seed []byte `json:"ed25519_seed"`
}

var keyRecord = datadir.Record[storedKey]{File: "node.key", Remedy: rejoinRemedy}

// NewKey makes a key that is kept nowhere.
func NewKey() *Key { return keyFromSeed(randomBytes(ed25519.SeedSize)) }

// OpenKey reads the folder's key, or makes and saves one if the folder belongs
// to no swarm yet.
func OpenKey(dir *datadir.Dir) (*Key, error) {
	stored, found, err := keyRecord.Load(dir)
	if err != nil {
		return nil, err
	}
	if found && len(stored.Seed) == ed25519.SeedSize {
		return keyFromSeed(stored.Seed), nil
	}
	_, member, err := swarmRecord.Load(dir)
	if err != nil {
		return nil, err
	}
	// A new key over an old log would be a stranger with a member's memory.
	if found || member {
		return nil, keyRecord.Damaged(dir)
	}
	key := NewKey()
	if err := keyRecord.Save(dir, storedKey{Seed: key.private.Seed()}); err != nil {
		return nil, err
	}
	return key, nil
}

// ID is the node's id: 26 lower-case letters and digits.
func (k *Key) ID() string { return k.id }

// Public is the public key, in base64.
func (k *Key) Public() string { return base64.StdEncoding.EncodeToString(k.private[ed25519.SeedSize:]) }

// Sign gives a signature, in base64.
func (k *Key) Sign(message []byte) string {
	return base64.StdEncoding.EncodeToString(ed25519.Sign(k.private, message))
}

// String gives the id, so that printing a key shows no secret.
func (k *Key) String() string { return k.id }

func keyFromSeed(seed []byte) *Key {
	private := ed25519.NewKeyFromSeed(seed)
	return &Key{private: private, id: idOf(private.Public().(ed25519.PublicKey))}
}

func idOf(public ed25519.PublicKey) string {
	sum := sha256.Sum256(append([]byte("moot node id v1\x00"), public...))
	return word.EncodeToString(sum[:16])
}

func randomBytes(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.Read(b) // It never fails.
	return b
}
