// Package terms keeps the contracts that a domain has declared, and says what
// they ask of a call. A declared version never changes. The package stores
// schemas and never runs one: it puts an ops.Question to the leader.
//
// The package makes no compatibility promise.
package terms

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var (
	types    = store.DomainTable[declaredType](store.ContractTypes) // by kind and name
	versions = store.DomainTable[version](store.ContractVersions)   // by kind, name and number
	// schemas is by id, and apart so that a call need not read them.
	schemas = store.DomainTable[store.Ref](store.ContractSchemas)
)

// declaredType is what holds for all versions of a type.
type declaredType struct {
	highest int
	// receivers are those of the highest version that names any, receiversOf.
	receivers   []string
	receiversOf int
	hasResults  bool // some version has a result schema
}

func (t *declaredType) Fields(c *store.Codec) {
	store.Int(c, 1, &t.highest)
	store.Strings(c, 2, &t.receivers)
	store.Int(c, 3, &t.receiversOf)
	store.Bool(c, 4, &t.hasResults)
}

type version struct {
	schema, resultSchema string // ids, or empty
	senders, receivers   []string
	by                   string
	at                   int64
}

func (v *version) Fields(c *store.Codec) {
	store.String(c, 1, &v.schema)
	store.String(c, 2, &v.resultSchema)
	store.Strings(c, 3, &v.senders)
	store.Strings(c, 4, &v.receivers)
	store.String(c, 5, &v.by)
	store.Int(c, 6, &v.at)
}

// Type names a request type or an event type.
type Type struct {
	Kind contracts.ContractKind
	Name string
}

// Request is the request type of that name.
func Request(name string) Type { return Type{contracts.ContractRequest, name} }

// Event is the event type of that name.
func Event(name string) Type { return Type{contracts.ContractEvent, name} }

func kindKey(kind contracts.ContractKind) store.Key { return store.K().Str(string(kind)) }

func (t Type) key() store.Key { return kindKey(t.Kind).Str(t.Name) }

func (t Type) version(tx *store.Tx, number int) *version {
	return versions.Get(tx, t.key().Uint(uint64(number)))
}

func (t Type) show(tx *store.Tx, number int, v *version) contracts.Contract {
	return contracts.Contract{
		Kind: t.Kind, Name: t.Name, FormatVersion: number, Schema: Schema(tx, v.schema), ResultSchema: Schema(tx, v.resultSchema),
		Senders: ops.List(v.senders), Receivers: ops.List(v.receivers), DeclaredBy: v.by, DeclaredAt: ops.Time(v.at),
	}
}

// Schema returns the domain's schema with this id, or nil.
func Schema(tx *store.Tx, id string) json.RawMessage {
	if id == "" {
		return nil
	}
	return ops.JSON(schemas.GetOrZero(tx, store.K().Tail(id)).ID)
}

// keepSchema returns the id, which is the SHA-256 of the text.
func keepSchema(tx *store.Tx, text json.RawMessage) string {
	if len(text) == 0 {
		return ""
	}
	sum := sha256.Sum256(text)
	id := hex.EncodeToString(sum[:])
	schemas.Put(tx, store.K().Tail(id), &store.Ref{ID: string(text)})
	return id
}

// Any reports whether the transaction's domain has declared a contract.
func Any(tx *store.Tx) bool {
	_, first := types.First(tx, nil)
	return first != nil
}

// maxNamesCompared bounds the search for the name that a caller meant.
const maxNamesCompared = 1000

// Names returns the declared types of a kind, as far as a suggestion needs them.
func Names(tx *store.Tx, kind contracts.ContractKind) (names []string) {
	for key := range types.Scan(tx, kindKey(kind)) {
		if names = append(names, key.Str()); len(names) == maxNamesCompared {
			break
		}
	}
	return names
}
