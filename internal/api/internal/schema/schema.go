// Package schema derives JSON Schemas from the Go types of operations, for the
// OpenAPI document and for MCP tools. It makes no compatibility promise.
package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
)

// Schema is the part of JSON Schema 2020-12 that the operations need. The zero
// value admits any JSON.
type Schema struct {
	Ref         string             `json:"$ref,omitzero"`
	Type        string             `json:"type,omitzero"`
	Format      string             `json:"format,omitzero"`
	Description string             `json:"description,omitzero"`
	Minimum     *int               `json:"minimum,omitzero"`
	AnyOf       []*Schema          `json:"anyOf,omitzero"`
	Items       *Schema            `json:"items,omitzero"`
	Properties  map[string]*Schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitzero"`
	Additional  any                `json:"additionalProperties,omitzero"` // a *Schema, or false
}

// Field is a field of a struct as JSON has it.
type Field struct {
	Name, Help string
	Type       reflect.Type
	Optional   bool
}

// FieldsOf lists a struct's fields, with those of the structs that it embeds.
func FieldsOf(t reflect.Type) (fields []Field) {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "":
			fields = append(fields, FieldsOf(f.Type)...)
		case f.IsExported() && name != "-":
			fields = append(fields, Field{name, f.Tag.Get("help"), f.Type, strings.Contains(options, "omitzero")})
		}
	}
	return fields
}

// Catalog collects the named schemas. Inputs are closed, since an unknown field
// is refused. Outputs are open, since a later release may add to them; so all
// outputs must be described before the first input.
type Catalog struct {
	Named   map[string]*Schema
	outputs map[reflect.Type]bool
}

// NewCatalog gives an empty catalog.
func NewCatalog() *Catalog {
	return &Catalog{Named: map[string]*Schema{}, outputs: map[reflect.Type]bool{}}
}

// Direction tells an input from an output.
type Direction bool

// The Directions.
const (
	AsInput  Direction = true
	AsOutput Direction = false
)

// Describe gives the schema of a type, which refers to those in Named.
func (c *Catalog) Describe(t reflect.Type, way Direction) *Schema {
	switch t {
	case reflect.TypeFor[json.RawMessage](), reflect.TypeFor[contracts.Pieces]():
		return &Schema{}
	case reflect.TypeFor[[]byte]():
		return &Schema{Type: "string", Format: "byte"}
	case reflect.TypeFor[time.Time]():
		return &Schema{Type: "string", Format: "date-time"}
	case reflect.TypeFor[contracts.Duration]():
		return c.span("Duration", `A length of time: "500ms", "5m", "2d", or a number of seconds.`)
	case reflect.TypeFor[contracts.EventCursor]():
		return c.span("EventCursor", `An event's seq, as a number or a string, or "now".`)
	case reflect.TypeFor[contracts.Cost]():
		c.Named["Cost"] = &Schema{Description: "A decimal number, which is compared exactly.", AnyOf: []*Schema{{Type: "number"}, {Type: "string"}}}
		return refTo("Cost")
	case reflect.TypeFor[contracts.LedgerCursor]():
		return c.span("LedgerCursor", `An entry's seq, as a number or a string.`)
	case reflect.TypeFor[contracts.When]():
		return c.span("When", `An RFC 3339 time, or a duration from now: "5m", "2d", or a number of seconds.`)
	}
	switch t.Kind() {
	case reflect.Pointer:
		return c.Describe(t.Elem(), way)
	case reflect.String:
		return &Schema{Type: "string"}
	case reflect.Bool:
		return &Schema{Type: "boolean"}
	case reflect.Int, reflect.Int32, reflect.Int64:
		return &Schema{Type: "integer", Format: "int64"}
	case reflect.Uint, reflect.Uint32, reflect.Uint64:
		return &Schema{Type: "integer", Format: "int64", Minimum: new(0)}
	case reflect.Float64:
		return &Schema{Type: "number"}
	case reflect.Slice:
		return &Schema{Type: "array", Items: c.Describe(t.Elem(), way)}
	case reflect.Map:
		return &Schema{Type: "object", Additional: c.Describe(t.Elem(), way)}
	case reflect.Struct:
		return c.object(t, way)
	default:
		panic(fmt.Sprintf("no schema is known for %v", t))
	}
}

func (c *Catalog) span(name, help string) *Schema {
	c.Named[name] = &Schema{Description: help, AnyOf: []*Schema{{Type: "string"}, {Type: "number", Minimum: new(0)}}}
	return refTo(name)
}

func (c *Catalog) object(t reflect.Type, way Direction) *Schema {
	name := nameOf(t)
	// The tags of a type that goes both ways say what an output always has.
	shared := way == AsInput && c.outputs[t]
	if shared {
		name += "Input"
	}
	if c.Named[name] != nil {
		return refTo(name)
	}
	object := &Schema{Type: "object", Properties: map[string]*Schema{}}
	c.Named[name] = object
	if way == AsInput {
		object.Additional = false
	} else {
		c.outputs[t] = true
	}
	for _, f := range FieldsOf(t) {
		property := c.Describe(f.Type, way)
		if f.Type.Kind() == reflect.Pointer && !f.Optional {
			property = &Schema{AnyOf: []*Schema{property, {Type: "null"}}}
		}
		property.Description = f.Help
		object.Properties[f.Name] = property
		if !f.Optional && !shared {
			object.Required = append(object.Required, f.Name)
		}
	}
	return refTo(name)
}

// nameOf gives TaskPage for Page[contracts.Task], and EvaluationRunPage for a page of such runs.
func nameOf(t reflect.Type) (name string) {
	for part := range strings.SplitSeq(strings.TrimRight(t.Name(), "]"), "[") {
		name = part[strings.LastIndex(part, ".")+1:] + name
	}
	return name
}

const refPrefix = "#/components/schemas/"

func refTo(name string) *Schema { return &Schema{Ref: refPrefix + name} }

// Whole gives a schema without references, for a type that does not contain
// itself. No part of it is shared, so the caller may change it.
func Whole(t reflect.Type, way Direction) *Schema {
	c := NewCatalog()
	return c.inline(c.Describe(t, way))
}

func (c *Catalog) inline(s *Schema) *Schema {
	if s == nil {
		return nil
	}
	whole := *s
	if name, ok := strings.CutPrefix(s.Ref, refPrefix); ok {
		whole = *c.Named[name]
		whole.Description = cmp.Or(s.Description, whole.Description)
	}
	whole.Items, whole.Required = c.inline(whole.Items), slices.Clone(whole.Required)
	whole.AnyOf, whole.Properties = slices.Clone(whole.AnyOf), maps.Clone(whole.Properties)
	for i, choice := range whole.AnyOf {
		whole.AnyOf[i] = c.inline(choice)
	}
	for name, property := range whole.Properties {
		whole.Properties[name] = c.inline(property)
	}
	if values, ok := whole.Additional.(*Schema); ok {
		whole.Additional = c.inline(values)
	}
	return &whole
}
