package calls

import (
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/tracing"
)

// prepared is a call that is fit to be proposed.
type prepared struct {
	op      *contracts.Operation
	command fsm.Command
	encoded []byte
	wait    time.Duration
	noWait  bool
	reply   *contracts.Reply
	span    tracing.Span
}

func (c *Caller) prepare(call contracts.Call) (prepared, error) {
	op, err := contracts.Lookup(call.Op)
	if err != nil {
		return prepared{}, err
	}
	p := prepared{op: op, noWait: call.NoWait, command: fsm.Command{Op: op.Name(), Token: c.hash, Helps: c.helps}}
	p.span = c.door.Tracer.Begin(op, call.Domain, call.TraceParent)
	if !op.SwarmWide() {
		if p.command.Domain = call.Domain; contracts.CheckName("domain", call.Domain) != nil {
			return p, contracts.ErrInvalid.Errorf("%s needs the name of a domain, such as %q", op.Name(), contracts.DefaultDomain)
		}
	}
	if p.command.Input, err = op.Decode(call.Input); err != nil {
		return p, err
	}
	if c.builtin {
		p.command.Fence = call.Fence // it authorizes their reads too
	}
	if in, ok := p.command.Input.(*contracts.SetLLMPolicy); ok && in.APIKey != "" {
		in.APIKey = c.door.SealAPIKey(call.Domain, in.URL, in.APIKey)
	}
	p.wait = op.TakeWait(p.command.Input)
	if op.Recorded() {
		call.Key = "" // a repeat would be answered from the state as it is then, off the record
	}
	if op.Writes() {
		if err := c.identify(&p, call); err != nil {
			return p, err
		}
	}
	if op.Writes() && call.Key != "" {
		p.encoded, err = p.command.EncodeWithFingerprint()
	} else {
		p.encoded, err = p.command.Encode()
	}
	return p, err
}

// identify gives a write what makes it safe to send twice.
func (c *Caller) identify(p *prepared, call contracts.Call) error {
	command := &p.command
	if call.Fence > contracts.MaxFence || call.Fence != 0 && p.op.SwarmWide() {
		return contracts.ErrInvalid.Errorf("the call's fence cannot be checked: give a lease's fence, on an operation of its domain")
	}
	command.Fence, command.Seed, command.Key, command.Trace = call.Fence, newSeed(), call.Key, p.span.ID
	if command.Key == "" {
		command.Key = c.door.keys.Next()
	} else if err := contracts.CheckName("the idempotency key", command.Key); err != nil {
		return err
	}
	command.KeyMadeUp = strings.HasPrefix(command.Key, contracts.MadeUpKeyPrefix)
	if p.op.MintsSecret() {
		c.mint(command)
	}
	return nil
}

// newSeed is for ids, which must not repeat and need not be secret.
func newSeed() (seed [16]byte) {
	binary.LittleEndian.PutUint64(seed[:], rand.Uint64())
	binary.LittleEndian.PutUint64(seed[8:], rand.Uint64())
	return seed
}
