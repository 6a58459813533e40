package api

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
)

// schema is the part of JSON Schema 2020-12 that the operations need. The zero
// value admits any JSON.
type schema struct {
	Ref         string             `json:"$ref,omitzero"`
	Type        string             `json:"type,omitzero"`
	Format      string             `json:"format,omitzero"`
	Description string             `json:"description,omitzero"`
	Minimum     *int               `json:"minimum,omitzero"`
	AnyOf       []*schema          `json:"anyOf,omitzero"`
	Items       *schema            `json:"items,omitzero"`
	Properties  map[string]*schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitzero"`
	Additional  any                `json:"additionalProperties,omitzero"` // a *schema, or false
}

// field is a field of a struct as JSON has it.
type field struct {
	name, help string
	typ        reflect.Type
	optional   bool
}

func fieldsOf(t reflect.Type) (fields []field) {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "":
			fields = append(fields, fieldsOf(f.Type)...)
		case f.IsExported() && name != "-":
			fields = append(fields, field{name, f.Tag.Get("help"), f.Type, strings.Contains(options, "omitzero")})
		}
	}
	return fields
}

var rawType = reflect.TypeFor[json.RawMessage]()

// catalog collects the named schemas. Inputs are closed, since an unknown field
// is refused. Outputs are open, since a later release may add to them; so all
// outputs must be described before the first input.
type catalog struct {
	named   map[string]*schema
	outputs map[reflect.Type]bool
}

type direction bool

const (
	asInput  direction = true
	asOutput direction = false
)

func (c *catalog) describe(t reflect.Type, way direction) *schema {
	switch t {
	case rawType, reflect.TypeFor[contracts.Pieces]():
		return &schema{}
	case reflect.TypeFor[[]byte]():
		return &schema{Type: "string", Format: "byte"}
	case reflect.TypeFor[time.Time]():
		return &schema{Type: "string", Format: "date-time"}
	case reflect.TypeFor[contracts.Duration]():
		return c.span("Duration", `A length of time: "500ms", "5m", "2d", or a number of seconds.`)
	case reflect.TypeFor[contracts.EventCursor]():
		return c.span("EventCursor", `An event's seq, as a number or a string, or "now".`)
	case reflect.TypeFor[contracts.Cost]():
		c.named["Cost"] = &schema{Description: "A decimal number, which is compared exactly.", AnyOf: []*schema{{Type: "number"}, {Type: "string"}}}
		return refTo("Cost")
	case reflect.TypeFor[contracts.LedgerCursor]():
		return c.span("LedgerCursor", `An entry's seq, as a number or a string.`)
	case reflect.TypeFor[contracts.When]():
		return c.span("When", `An RFC 3339 time, or a duration from now: "5m", "2d", or a number of seconds.`)
	}
	switch t.Kind() {
	case reflect.Pointer:
		return c.describe(t.Elem(), way)
	case reflect.String:
		return &schema{Type: "string"}
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Int, reflect.Int32, reflect.Int64:
		return &schema{Type: "integer", Format: "int64"}
	case reflect.Uint, reflect.Uint32, reflect.Uint64:
		return &schema{Type: "integer", Format: "int64", Minimum: new(0)}
	case reflect.Float64:
		return &schema{Type: "number"}
	case reflect.Slice:
		return &schema{Type: "array", Items: c.describe(t.Elem(), way)}
	case reflect.Map:
		return &schema{Type: "object", Additional: c.describe(t.Elem(), way)}
	case reflect.Struct:
		return c.object(t, way)
	default:
		panic(fmt.Sprintf("no schema is known for %v", t))
	}
}

func (c *catalog) span(name, help string) *schema {
	c.named[name] = &schema{Description: help, AnyOf: []*schema{{Type: "string"}, {Type: "number", Minimum: new(0)}}}
	return refTo(name)
}

func (c *catalog) object(t reflect.Type, way direction) *schema {
	name := nameOf(t)
	// The tags of a type that goes both ways say what an output always has.
	shared := way == asInput && c.outputs[t]
	if shared {
		name += "Input"
	}
	if c.named[name] != nil {
		return refTo(name)
	}
	object := &schema{Type: "object", Properties: map[string]*schema{}}
	c.named[name] = object
	if way == asInput {
		object.Additional = false
	} else {
		c.outputs[t] = true
	}
	for _, f := range fieldsOf(t) {
		property := c.describe(f.typ, way)
		if f.typ.Kind() == reflect.Pointer && !f.optional {
			property = &schema{AnyOf: []*schema{property, {Type: "null"}}}
		}
		property.Description = f.help
		object.Properties[f.name] = property
		if !f.optional && !shared {
			object.Required = append(object.Required, f.name)
		}
	}
	return refTo(name)
}

// nameOf gives TaskPage for Page[contracts.Task].
func nameOf(t reflect.Type) string {
	generic, argument, ok := strings.Cut(strings.TrimSuffix(t.Name(), "]"), "[")
	if !ok {
		return t.Name()
	}
	return argument[strings.LastIndex(argument, ".")+1:] + generic
}

func refTo(name string) *schema { return &schema{Ref: "#/components/schemas/" + name} }
