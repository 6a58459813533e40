// Package quick writes and reads outputs as JSON, several times faster than the
// library, which stays the judge of what is right. It can because it trusts
// payloads, which were checked on their way in, and reads only the layout that
// it writes: on anything else it gives up, and the caller asks the library.
//
// The package makes no compatibility promise.
package quick

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Plan is how the values of one type are written.
type Plan struct {
	shape  shape
	elem   *Plan
	fields []field
}

type shape uint8

const (
	unknown shape = iota
	text
	flag
	signed
	unsigned
	payload
	moment
	pointer
	list
	object
	rare // a map that is mostly left out, and otherwise left to the library
)

type field struct {
	*Plan
	index    int
	label    string // ,"name":
	omitZero bool
}

// For gives the plan of a type, or nil if the type contains itself or has a part
// that only the library knows.
func For(t reflect.Type) *Plan { return within(nil, t) }

func within(outer []reflect.Type, t reflect.Type) *Plan {
	if slices.Contains(outer, t) {
		return nil
	}
	outer = append(outer, t)
	p := &Plan{shape: shapeOf(t)}
	switch p.shape {
	case unknown:
		return nil
	case pointer, list:
		if p.elem = within(outer, t.Elem()); p.elem == nil {
			return nil
		}
	case object:
		for f := range t.Fields() {
			name, option, _ := strings.Cut(f.Tag.Get("json"), ",")
			plan := within(outer, f.Type)
			if f.Type.Kind() == reflect.Map && option == "omitzero" {
				plan = &Plan{shape: rare}
			}
			if plan == nil || name == "" || name == "-" || option != "" && option != "omitzero" {
				return nil
			}
			p.fields = append(p.fields, field{plan, f.Index[0], `,"` + name + `":`, option != ""})
		}
	}
	return p
}

func shapeOf(t reflect.Type) shape {
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		return payload
	case t == reflect.TypeFor[time.Time]():
		return moment
	case t.Kind() == reflect.Pointer:
		return pointer
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()):
		return unknown
	}
	return map[reflect.Kind]shape{
		reflect.String: text, reflect.Bool: flag, reflect.Int: signed, reflect.Int64: signed,
		reflect.Uint64: unsigned, reflect.Slice: list, reflect.Struct: object,
	}[t.Kind()]
}

func timeOf(v reflect.Value) *time.Time {
	t, _ := reflect.TypeAssert[*time.Time](v.Addr())
	return t
}
