// Package proof has the hashes and signatures by which a swarm's decisions can
// be checked offline, by somebody who does not trust the swarm: canonical JSON,
// ledger entries, checkpoints and proofs. docs/ledger.md gives the formats.
//
// Every hash covers a version label and length-prefixed fields, so no two
// different things have the same bytes.
package proof

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Canonical gives JSON in one spelling: that of RFC 8785, with its sorted keys,
// except that numbers stay as they were written. It refuses a repeated key, and
// text that is not Unicode.
func Canonical(value json.RawMessage) (json.RawMessage, error) {
	spelled := jsontext.Value(slices.Clone(value))
	if err := spelled.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.CanonicalizeRawFloats(false)); err != nil {
		return nil, fmt.Errorf("canonical JSON: %w", err)
	}
	return json.RawMessage(spelled), nil
}

// framed joins fields, each behind its length in eight bytes.
func framed(fields ...string) []byte {
	size := 0
	for _, field := range fields {
		size += 8 + len(field)
	}
	out := make([]byte, 0, size)
	for _, field := range fields {
		out = append(binary.BigEndian.AppendUint64(out, uint64(len(field))), field...)
	}
	return out
}
