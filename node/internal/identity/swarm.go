package identity

import (
	"crypto/sha256"
	"log/slog"
	"slices"
	"strings"

	"github.com/moot/moot/node/internal/datadir"
)

const incarnationBytes = 10

// Swarm is what a node must know about its swarm before it can talk to it.
type Swarm struct {
	Secret Secret
	// Incarnation tells a swarm from its own restored or recovered self. It is
	// empty while the swarm is being founded.
	Incarnation string
	// Founders are the ids of the first voters, on a node that was one of them.
	Founders []string
}

type storedSwarm struct {
	Secret      string   `json:"secret"`
	Incarnation string   `json:"incarnation"`
	Founders    []string `json:"founders,omitempty"`
}

var swarmRecord = datadir.Record[storedSwarm]{File: "swarm.key", Remedy: rejoinRemedy}

// LoadSwarm reads the swarm to which the folder belongs, if there is one.
func LoadSwarm(dir *datadir.Dir) (swarm Swarm, found bool, err error) {
	stored, found, err := swarmRecord.Load(dir)
	if !found {
		return Swarm{}, false, err
	}
	secret, err := ParseSecret(stored.Secret)
	if err != nil {
		return Swarm{}, false, swarmRecord.Damaged(dir)
	}
	return Swarm{Secret: secret, Incarnation: stored.Incarnation, Founders: stored.Founders}, true, nil
}

// Save records that the folder belongs to s.
func (s Swarm) Save(dir *datadir.Dir) error {
	return swarmRecord.Save(dir, storedSwarm{Secret: s.Secret.Text(), Incarnation: s.Incarnation, Founders: s.Founders})
}

// LogValue keeps the secret from a handler that would write s as JSON.
func (s Swarm) LogValue() slog.Value {
	return slog.GroupValue(slog.String("id", s.Secret.SwarmID()), slog.String("incarnation", s.Incarnation))
}

// NewIncarnation makes the incarnation of a swarm that one node founds.
func NewIncarnation() string { return word.EncodeToString(randomBytes(incarnationBytes)) }

// FoundingIncarnation is the incarnation of the swarm that the nodes with these
// ids found together, in any order. Founders that disagree on the list get
// different incarnations, and so can never mix their logs.
func FoundingIncarnation(ids []string) string {
	sum := sha256.Sum256([]byte("moot founders v1\x00" + strings.Join(slices.Sorted(slices.Values(ids)), "\x00")))
	return word.EncodeToString(sum[:incarnationBytes])
}
