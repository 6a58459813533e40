package schemas

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	dialect = "json-schema.org/draft/2020-12/schema"
	// The library's compiler takes time by the square of these.
	maxParts        = 4000
	maxPointerBytes = 1000
	// The library reads a count into an int without a look at its size.
	maxCount = 1<<53 - 1
)

// The keywords whose values are a schema, a list of them or an object of them,
// and those that hold a count.
var (
	holdOne = []string{
		"additionalProperties", "contains", "contentSchema", "else", "if", "items", "not", "propertyNames", "then",
		"unevaluatedItems", "unevaluatedProperties",
	}
	holdList   = []string{"allOf", "anyOf", "oneOf", "prefixItems"}
	holdObject = []string{"$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties", "properties"}
	holdCount  = []string{"maxContains", "maxItems", "maxLength", "maxProperties", "minContains", "minItems", "minLength", "minProperties"}
)

// outline is what a schema shows as a document, before it is compiled.
type outline struct {
	parts int
	// references has the pointer of each subschema that refers to another.
	references []string
	// dynamicAnchors counts them by name.
	dynamicAnchors map[string]int
}

func survey(document any) (*outline, error) {
	o := &outline{dynamicAnchors: map[string]int{}}
	if err := o.value(document, ""); err != nil {
		return nil, err
	}
	return o, o.subschema(document, "")
}

// value looks at every value, since a $ref can make a schema of any of them.
func (o *outline) value(v any, at string) error {
	switch v := v.(type) {
	case json.Number:
		if _, ok := readNumber(v); !ok {
			return fmt.Errorf("is too costly: the number %s %s", place(at), numberLimit)
		}
		return nil
	case bool:
		o.parts++
	case map[string]any:
		o.parts++
		if name, ok := v["$dynamicAnchor"].(string); ok {
			o.dynamicAnchors[name]++
		}
	case []any:
	default:
		return nil
	}
	switch {
	case o.parts > maxParts:
		return fmt.Errorf("is too costly: it has more than %d objects and booleans; share what repeats through $defs", maxParts)
	case len(at) > maxPointerBytes:
		return fmt.Errorf("is too costly: the path %s has more than %d bytes; flatten it through $defs", place(at), maxPointerBytes)
	}
	return eachMember(v, at, o.value)
}

func (o *outline) subschema(v any, at string) error {
	object, _ := v.(map[string]any)
	if named, ok := object["$schema"].(string); ok {
		if scheme, rest, _ := strings.Cut(strings.TrimSuffix(named, "#"), "://"); rest != dialect || scheme != "https" && scheme != "http" {
			return fmt.Errorf("names the dialect %q %s, and only 2020-12 is known: leave $schema out, or give https://%s", clip(named, maxText), place(at), dialect)
		}
	}
	if object["$ref"] != nil || object["$dynamicRef"] != nil || object["$recursiveRef"] != nil {
		o.references = append(o.references, at)
	}
	for _, keyword := range slices.Sorted(maps.Keys(object)) {
		var err error
		switch value, at := object[keyword], at+"/"+keyword; {
		case slices.Contains(holdOne, keyword):
			err = o.subschema(value, at)
		case slices.Contains(holdList, keyword), slices.Contains(holdObject, keyword):
			err = eachMember(value, at, o.subschema)
		case slices.Contains(holdCount, keyword):
			text, _ := value.(json.Number)
			if count, _ := text.Float64(); count > maxCount { // what is no count is left to the metaschema
				err = fmt.Errorf("has a count %s that is above %d: lower it, or leave it out", place(at), maxCount)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eachMember visits the items of a list or the members of an object, in order.
func eachMember(v any, at string, visit func(v any, at string) error) (err error) {
	switch v := v.(type) {
	case []any:
		for i := 0; i < len(v) && err == nil; i++ {
			err = visit(v[i], at+"/"+strconv.Itoa(i))
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if err == nil {
				err = visit(v[name], at+pointerTo([]string{name}))
			}
		}
	}
	return err
}
