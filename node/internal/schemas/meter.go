package schemas

import (
	"encoding/json"
	"fmt"
	"math/big"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A step is about one subschema on one small value. A payload may take a fixed
// number of them, and more for each of its bytes.
const (
	freeSteps     = 100_000
	stepsPerByte  = 6
	stepsPerFault = 8 // for the memory that it holds
)

// meter counts down the steps of one check.
type meter struct {
	left int
	key  []byte
	// visits numbers each application of a subschema, and never goes back.
	visits int
}

// exhausted is the panic by which the meter leaves the library, which has no
// other way out.
type exhausted struct{}

func (m *meter) spend(steps int) {
	if m.left -= steps; m.left < 0 {
		panic(exhausted{})
	}
}

// weight is what it costs to apply a subschema to a value, but for the values within.
func weight(v any) int {
	switch v := v.(type) {
	case string:
		return 1 + len(v)/512
	case json.Number:
		n, _ := readNumber(v) // hugeNumber has seen it
		return 1 + (len(v)+max(n.exponent, -n.exponent))/16
	case map[string]any:
		return 1 + len(v)/8
	}
	return 1
}

// fit puts the meter on each subschema, and a gate before those that apply to
// items and members. It takes the place of format, which 2020-12 only notes.
func (m *meter) fit(nodes []*jsonschema.Schema) {
	var tracks bool
	for _, s := range nodes {
		tracks = tracks || s.UnevaluatedItems != nil || s.UnevaluatedProperties != nil
	}
	for _, s := range nodes {
		t := &toll{meter: m, fanOut: len(alongside(s)), tracks: tracks, unique: s.UniqueItems, checksNames: s.PropertyNames != nil}
		t.names = len(s.Required) + len(s.DependentRequired) + len(s.Dependencies)
		for _, names := range s.DependentRequired {
			t.names += len(names)
		}
		for _, dependency := range s.Dependencies {
			names, _ := dependency.([]string)
			t.names += len(names)
		}
		for _, limit := range [...]*big.Rat{s.Minimum, s.Maximum, s.ExclusiveMinimum, s.ExclusiveMaximum, s.MultipleOf} {
			if limit != nil {
				t.arithmetic += 2 + (limit.Num().BitLen()+limit.Denom().BitLen())/128
			}
		}
		if s.Const != nil {
			t.choices = append(t.choices, newChoice("const", []any{*s.Const}))
		}
		if s.Enum != nil {
			t.choices = append(t.choices, newChoice("enum", s.Enum.Values))
		}
		s.Const, s.Enum, s.UniqueItems, s.Format = nil, nil, false, &jsonschema.Format{Validate: t.pass}
		replaceBelow(s, func(below *jsonschema.Schema) *jsonschema.Schema {
			return &jsonschema.Schema{DraftVersion: s.DraftVersion, Location: below.Location, Extensions: []jsonschema.SchemaExt{&gate{toll: t, to: below}}}
		})
	}
}

// toll is paid each time that a subschema is applied to a value of its type.
type toll struct {
	*meter
	// fanOut is paid here, since a subschema of another type stops before its toll.
	fanOut int
	names  int // that it may look up in an object
	// arithmetic is what its limits cost for a small number.
	arithmetic int
	// tracks says that the library lists a value's parts for each subschema.
	tracks, checksNames bool
	unique              bool
	choices             []choice
	visit               int // the one under way
}

type choice struct {
	broken
	keys map[string]bool
}

func newChoice(rule string, values []any) choice {
	c := choice{broken{rule, "the value must be " + someOf(values)}, map[string]bool{}}
	for _, v := range values {
		c.keys[string(appendKey(nil, v))] = true
	}
	return c
}

func (t *toll) pass(v any) error {
	t.visits++
	t.visit = t.visits
	cost, parts := weight(v), 0
	items, _ := v.([]any)
	if members, ok := v.(map[string]any); ok {
		parts = len(members)
		if t.spend(t.names / 8); t.checksNames {
			t.spend(parts * stepsPerFault)
		}
	}
	if _, ok := v.(json.Number); ok {
		t.spend(cost * t.arithmetic)
	}
	if t.tracks {
		cost += (parts + len(items)) / 2
	}
	t.spend(cost * (1 + t.fanOut))
	for _, c := range t.choices {
		if !c.keys[string(t.keyOf(v))] {
			return c.broken
		}
	}
	if t.unique && len(items) > 1 {
		return t.distinct(items)
	}
	return nil
}

func (m *meter) keyOf(v any) []byte {
	m.key = appendKey(m.key[:0], v)
	m.spend(1 + len(m.key)/16)
	return m.key
}

func (m *meter) distinct(items []any) error {
	seen := map[string]int{}
	for i, item := range items {
		key := string(m.keyOf(item))
		if first, ok := seen[key]; ok {
			return broken{"uniqueItems", fmt.Sprintf("items %d and %d are equal", first, i)}
		}
		seen[key] = i
	}
	return nil
}

// gate stands before a subschema for items or members. Of all the faults in one
// list or object it lets one through, since the library would keep them all.
type gate struct {
	toll *toll // of the subschema above
	to   *jsonschema.Schema
	// failedIn is the last of that one's visits in which a fault was let through.
	failedIn int
}

func (g *gate) Validate(ctx *jsonschema.ValidatorContext, v any) {
	t, depth := g.toll, len(ctx.ValueLocation())
	t.spend(weight(v) + depth/16)
	visit, failedIn := t.visit, g.failedIn
	err := ctx.Validate(g.to, v, nil)
	// A recursive schema has come this way again in between.
	t.visit, g.failedIn = visit, failedIn
	fault, failed := err.(*jsonschema.ValidationError) //nolint:errorlint // the library wraps nothing, and this is on every value's way
	switch {
	case !failed:
	case failedIn == visit:
		ctx.AddErr(untold)
	default:
		t.spend(stepsPerFault + depth/4)
		g.failedIn = visit
		ctx.AddErr(mostTelling(fault))
	}
}
