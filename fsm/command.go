package fsm

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/wire"
)

// ErrUnknownCommand means that a command names an operation or a field that
// this release lacks.
var ErrUnknownCommand = errors.New("unknown command")

// Command is one call, as it goes into the log. The tags are its names there.
type Command struct {
	Op     string `json:"o"`
	Domain string `json:"d"`
	// Token is the SHA-256 of the bearer token, and zero with System.
	Token [32]byte `json:"t"`
	// System marks the node's own commands, which this package's functions
	// make. No door can set it.
	System bool `json:"y"`
	// Key is the idempotency key, if any. KeyMadeUp says that a node or a
	// client made it up, and not the caller.
	Key       string `json:"k"`
	KeyMadeUp bool   `json:"m"`
	// Fingerprint is of the input as the caller sent it, without its wait.
	// Another one under the same key, or another operation, is key_reused.
	Fingerprint [16]byte `json:"p"`
	// Fence is a lease that must still be the caller's, or zero.
	Fence uint64 `json:"f"`
	// Seed is the proposer's randomness, for ids.
	Seed [16]byte `json:"s"`
	// Nonce and SecretHash are for an operation that mints a secret: SecretHash
	// is its SHA-256, and the output has the nonce, in hex, in the secret's
	// place. A repeat under the same key gives the first nonce.
	Nonce      [16]byte `json:"n"`
	SecretHash [32]byte `json:"h"`
	// Trace is the span of the call, if it has one.
	Trace contracts.TraceParent `json:"r"`
	// Verdict is the leader's answer to the command's Question, if it has one.
	Verdict Verdict `json:"v"`
	// Helps marks a read that a node makes to serve a call which has passed the
	// token's narrowing. No door can set it.
	Helps bool `json:"e"`

	// Input points at the operation's checked input.
	Input contracts.Input
}

// Encode returns the command as two msgpack maps: itself, and then its input
// under the JSON names of its fields.
func (c Command) Encode() ([]byte, error) {
	want, err := c.inputType()
	if err != nil {
		return nil, err
	}
	if got := reflect.TypeOf(c.Input); got != reflect.PointerTo(want) {
		return nil, fmt.Errorf("encode %s: its input is %v, not *%v", c.Op, got, want)
	}
	return wire.Encode(&c, c.Input)
}

// EncodeWithFingerprint is Encode for a call that its caller may repeat. The
// fingerprint covers the input and the fence.
func (c Command) EncodeWithFingerprint() ([]byte, error) {
	repeatable := contracts.Repeatable(c.Input)
	input, err := wire.Encode(repeatable)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(input)
	copy(c.Fingerprint[:], sum[:])
	binary.BigEndian.PutUint64(c.Fingerprint[:], binary.BigEndian.Uint64(sum[:])^c.Fence)
	if repeatable != c.Input {
		return wire.Encode(&c, c.Input)
	}
	header, err := wire.Encode(&c)
	return append(header, input...), err
}

// DecodeCommand reads what Encode wrote. It is safe on any bytes, but does not
// check the input again. The command shares no memory with data.
func DecodeCommand(data []byte) (Command, error) {
	var c Command
	err := c.decode(data)
	return c, err
}

func (c *Command) decode(data []byte) error {
	rest, err := wire.Decode(data, c)
	if err == nil {
		var t reflect.Type
		if t, err = c.inputType(); err != nil {
			return err
		}
		c.Input = reflect.New(t).Interface().(contracts.Input)
		rest, err = wire.Decode(rest, c.Input)
	}
	switch {
	case errors.Is(err, wire.ErrUnknownField):
		return fmt.Errorf("%w: %.64q has the %w", ErrUnknownCommand, c.Op, err)
	case err != nil:
		return fmt.Errorf("decode command: %w", err)
	case len(rest) > 0:
		return fmt.Errorf("decode command: %d bytes too many", len(rest))
	}
	return nil
}

func (c *Command) inputType() (reflect.Type, error) {
	if c.System {
		if t, ok := systemInputs[c.Op]; ok {
			return t, nil
		}
	} else if op, err := contracts.Lookup(c.Op); err == nil {
		return op.InputType(), nil
	}
	return nil, fmt.Errorf("%w: there is no operation %.64q", ErrUnknownCommand, c.Op)
}
