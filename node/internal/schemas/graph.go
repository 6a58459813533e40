package schemas

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Limits on the subschemas that apply to one and the same value.
const (
	maxFanOut = 10_000
	maxChain  = 32
)

// reach is how many subschemas one brings to bear on its own value, and through
// how long a chain. The zero value marks one whose walk is under way.
type reach struct{ fanOut, chain int }

// measure gives every subschema that can be reached, or why the whole is refused.
func measure(roots []*jsonschema.Schema, o *outline) (nodes []*jsonschema.Schema, err error) {
	seen := map[*jsonschema.Schema]bool{nil: true}
	add := func(s *jsonschema.Schema) *jsonschema.Schema {
		if !seen[s] {
			seen[s], nodes = true, append(nodes, s)
		}
		return s
	}
	for _, root := range roots {
		add(root)
	}
	for i := 0; i != len(nodes); i++ {
		s := nodes[i]
		if err := settleReferences(s, o); err != nil {
			return nil, err
		}
		for _, other := range append(alongside(s), s.PropertyNames) {
			add(other)
		}
		replaceBelow(s, add)
	}
	reaches := map[*jsonschema.Schema]reach{}
	for _, s := range nodes {
		if _, err := reachOf(s, reaches); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

// settleReferences leaves no reference whose target depends on the payload.
func settleReferences(s *jsonschema.Schema, o *outline) error {
	switch {
	case !strings.HasPrefix(s.Location, base+"#"):
		// The library has the metaschemas built in, and asks no loader for them.
		return refersOutside(s.Location)
	case s.DraftVersion != 2020 || s.Format != nil:
		return fmt.Errorf("has another dialect than 2020-12 %s: leave $schema out", placeOf(s))
	case s.DynamicRef == nil:
	case o.dynamicAnchors[s.DynamicRef.Anchor] > 1:
		return fmt.Errorf("is too costly: the $dynamicRef %s has several anchors to choose from; use $ref", placeOf(s))
	default:
		s.DynamicRef.Anchor = ""
	}
	s.RecursiveAnchor = false
	return nil
}

func reachOf(s *jsonschema.Schema, known map[*jsonschema.Schema]reach) (reach, error) {
	total, seen := known[s]
	if seen && total == (reach{}) {
		return total, fmt.Errorf("has a cycle of references %s that never moves into the value: refer back only from within properties or items", placeOf(s))
	} else if seen {
		return total, nil
	}
	known[s], total = reach{}, reach{fanOut: 1, chain: 1}
	for _, other := range alongside(s) {
		part, err := reachOf(other, known)
		if err != nil {
			return total, err
		}
		total = reach{total.fanOut + part.fanOut, max(total.chain, part.chain+1)}
	}
	switch {
	case total.fanOut > maxFanOut:
		return total, fmt.Errorf("is too costly: %s it applies more than %d subschemas to one value; use fewer of $ref, allOf, anyOf and oneOf", placeOf(s), maxFanOut)
	case total.chain > maxChain:
		return total, fmt.Errorf("is too costly: %s it leads through more than %d subschemas for one value; flatten $ref, allOf and if", placeOf(s), maxChain)
	}
	known[s] = total
	return total, nil
}

// alongside gives the subschemas that apply to the same value as s.
func alongside(s *jsonschema.Schema) []*jsonschema.Schema {
	all := slices.Concat([]*jsonschema.Schema{s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf)
	if s.DynamicRef != nil {
		all = append(all, s.DynamicRef.Ref)
	}
	for _, dependency := range s.Dependencies {
		other, _ := dependency.(*jsonschema.Schema)
		all = append(all, other)
	}
	all = slices.AppendSeq(all, maps.Values(s.DependentSchemas))
	return slices.DeleteFunc(all, func(other *jsonschema.Schema) bool { return other == nil })
}

// replaceBelow passes on each subschema that applies to an item or a member of
// the value, and puts what it gets in its place.
func replaceBelow(s *jsonschema.Schema, replace func(*jsonschema.Schema) *jsonschema.Schema) {
	for _, below := range []**jsonschema.Schema{&s.Items2020, &s.Contains, &s.UnevaluatedItems, &s.UnevaluatedProperties} {
		if *below != nil {
			*below = replace(*below)
		}
	}
	for i, below := range s.PrefixItems {
		s.PrefixItems[i] = replace(below)
	}
	for name, below := range s.Properties {
		s.Properties[name] = replace(below)
	}
	for pattern, below := range s.PatternProperties {
		s.PatternProperties[pattern] = replace(below)
	}
	if below, ok := s.AdditionalProperties.(*jsonschema.Schema); ok {
		s.AdditionalProperties = replace(below)
	}
}

func placeOf(s *jsonschema.Schema) string { return place(strings.TrimPrefix(s.Location, base+"#")) }
