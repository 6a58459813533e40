// Package contracts declares what crosses a boundary in moot: each operation
// with its input and output, the envelopes, errors and limits, the permission
// matrix, and [Caller].
//
// An operation is declared here once. Its route, OpenAPI entry, permission
// check and metrics label all come from that declaration. The help tag of a
// field is its documentation everywhere, and an input field is required unless
// its JSON tag says omitzero. A zero then stands for the default, unless a
// nonzero tag says what to give instead.
//
// The package stays compatible, except where a comment says that a name promises
// nothing, and except for the operations that only built-in agents may call,
// with their inputs and outputs. docs/compatibility.md has the whole promise.
package contracts

import (
	"maps"
	"reflect"
	"slices"
	"time"
)

// Input is a pointer to an operation's input struct.
type Input interface {
	// prepare checks what can be checked without state, and fills in defaults.
	prepare() error
}

// Output is a pointer to an operation's output struct.
type Output any

// Op is an operation together with its Go types.
type Op[In, Out any] struct{ *Operation }

// Operation describes one thing that a caller can ask of a swarm.
type Operation struct {
	name, help    string
	streamType    string
	requestType   string
	permission    Permission
	traits        trait
	input, output reflect.Type
	newInput      func() Input
	staleField    []int
	nonzero       []reflect.StructField
	granted       bool
	grantees      []BuiltinAgent
}

type trait uint16

const (
	read  trait = 0
	write trait = 1 << iota
	swarmWide
	byNode
	shrinks
	waits
	onLedger
	signed
	recorded
	lingers
)

// waiter is an input with a wait. The pointer is nil if this value has none.
type waiter interface{ waitField() *Duration }

// minter is an output that hands over a new secret.
type minter interface{ secretField() *string }

// operations is complete once the package is initialized, and never changes.
var operations = map[string]*Operation{}

func declare[In, Out any, P interface {
	*In
	Input
}](name string, traits trait, permission Permission, help string) Op[In, Out] {
	op := &Operation{
		name: name, help: help, permission: permission, traits: traits,
		input: reflect.TypeFor[In](), output: reflect.TypeFor[Out](),
		newInput: func() Input { return P(new(In)) },
	}
	if field, ok := op.input.FieldByName("Stale"); ok {
		op.staleField = field.Index
	}
	for field := range op.input.Fields() {
		if field.Tag.Get("nonzero") != "" {
			op.nonzero = append(op.nonzero, field)
		}
	}
	if _, ok := op.newInput().(waiter); ok {
		op.traits |= waits
	}
	operations[name] = op
	return Op[In, Out]{op}
}

// Operations lists every operation that an account can call, by name.
func Operations() []*Operation {
	return operationsThat(func(op *Operation) bool { return op.permission != MayBeBuiltin })
}

func operationsThat(fit func(*Operation) bool) (all []*Operation) {
	for _, name := range slices.Sorted(maps.Keys(operations)) {
		if fit(operations[name]) {
			all = append(all, operations[name])
		}
	}
	return all
}

func nearestOperation(name string) string {
	var names []string
	for _, op := range Operations() {
		names = append(names, op.name)
	}
	return Nearest(name, names)
}

// Lookup finds an operation. Its error is [ErrNotFound], with the nearest name.
func Lookup(name string) (*Operation, error) {
	if op, ok := operations[name]; ok {
		return op, nil
	}
	return nil, ErrNotFound.Errorf("there is no operation %s: the nearest is %q, and /openapi.json lists them all",
		quote(name), nearestOperation(name))
}

// Name is the operation's name in every door, such as "task.claim".
func (o *Operation) Name() string { return o.name }

// Help says in one sentence what the operation does.
func (o *Operation) Help() string { return o.help }

// Permission is the row of the matrix that a caller needs.
func (o *Operation) Permission() Permission { return o.permission }

// Writes tells a write from a read.
func (o *Operation) Writes() bool { return o.traits&write != 0 }

// Recorded reports a write that is a read to its caller: all that it writes is
// the record of itself. It takes GET too, and a repeat is another read.
func (o *Operation) Recorded() bool { return o.traits&recorded != 0 }

// SwarmWide reports that the operation has no domain.
func (o *Operation) SwarmWide() bool { return o.traits&swarmWide != 0 }

// ServedByNode reports that the operation needs the outside world, and so has
// its handler in the node and not in the state machine.
// It is for moot's own packages, and promises nothing.
func (o *Operation) ServedByNode() bool { return o.traits&byNode != 0 }

// Shrinks reports that a write ends or deletes things, or is another way to
// get room, and so is still accepted when the disk runs low.
// It is for moot's own packages, and promises nothing.
func (o *Operation) Shrinks() bool { return o.traits&shrinks != 0 }

// Waits reports that the input can ask to wait.
func (o *Operation) Waits() bool { return o.traits&waits != 0 }

// Lingers reports a write that is done at once, and then waits for what it has
// begun. A repeat under the same key waits too, and shows how that stands now.
// It is for moot's own packages, and promises nothing.
func (o *Operation) Lingers() bool { return o.traits&lingers != 0 }

// OnLedger reports that the operation also takes [SwarmLedger] as its domain.
// It is for moot's own packages, and promises nothing.
func (o *Operation) OnLedger() bool { return o.traits&onLedger != 0 }

// Signed reports that the node that took the call completes the output with the
// swarm's keys: it signs it, or makes its ping URLs.
// It is for moot's own packages, and promises nothing.
func (o *Operation) Signed() bool { return o.traits&signed != 0 }

// InputType is the struct type of the input.
func (o *Operation) InputType() reflect.Type { return o.input }

// OutputType is the struct type of the output.
func (o *Operation) OutputType() reflect.Type { return o.output }

// NewInput gives an empty input.
func (o *Operation) NewInput() Input { return o.newInput() }

// NewOutput gives an empty output.
func (o *Operation) NewOutput() Output { return reflect.New(o.output).Interface() }

// Stale reports whether in asks for a stale read.
// It is for moot's own packages, and promises nothing.
func (o *Operation) Stale(in Input) bool {
	return o.staleField != nil && reflect.ValueOf(in).Elem().FieldByIndex(o.staleField).Bool()
}

// TakeWait returns how long in asks to wait, and clears that field: waiting is
// the node's work, and no part of what a call does or of its identity.
// It is for moot's own packages, and promises nothing.
func (o *Operation) TakeWait(in Input) time.Duration {
	w, ok := in.(waiter)
	if !ok || w.waitField() == nil {
		return 0
	}
	wait := *w.waitField()
	*w.waitField() = 0
	return time.Duration(wait)
}

// Secret points at the field of out that hands over a new secret, or is nil.
//
// Secrets never enter the log. The command carries a nonce and the secret's
// hash. The state machine stores the hash and answers with the nonce, in hex,
// in this field. The node that took the call replaces it by the secret, which
// it derives from the nonce and the caller's token.
// It is for moot's own packages, and promises nothing.
func (o *Operation) Secret(out Output) *string {
	if m, ok := out.(minter); ok {
		return m.secretField()
	}
	return nil
}

// MintsSecret reports that the output has a [Operation.Secret].
// It is for moot's own packages, and promises nothing.
func (o *Operation) MintsSecret() bool {
	return reflect.PointerTo(o.output).Implements(reflect.TypeFor[minter]())
}
