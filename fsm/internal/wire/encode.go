// Package wire writes and reads commands' structs as msgpack maps under their
// json names, leaving out zero fields.
//
// Equal values give equal bytes, and reading allocates no more than a small
// multiple of the bytes that it is given.
//
// The package makes no compatibility promise.
package wire

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vmihailenco/msgpack/v5"
)

type field struct {
	name  string
	index int
}

var (
	timeType = reflect.TypeFor[time.Time]()
	// fieldLists maps a struct type to its []field.
	fieldLists sync.Map
	writers    = sync.Pool{New: func() any {
		w := new(writer)
		w.enc = msgpack.NewEncoder(&w.buf)
		return w
	}}
)

func fieldsOf(t reflect.Type) []field {
	if known, ok := fieldLists.Load(t); ok {
		return known.([]field)
	}
	var fields []field
	for f := range t.Fields() {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			fields = append(fields, field{name, f.Index[0]})
		}
	}
	fieldLists.Store(t, fields)
	return fields
}

// writer writes to memory, so its encoder's errors are all nil.
type writer struct {
	buf bytes.Buffer
	enc *msgpack.Encoder
	err error
}

// Encode returns the structs that its arguments point at, one after another.
func Encode(structs ...any) ([]byte, error) {
	w := writers.Get().(*writer)
	defer writers.Put(w)
	w.buf.Reset()
	w.err = nil
	for _, s := range structs {
		w.value(reflect.ValueOf(s))
	}
	if w.err != nil {
		return nil, w.err
	}
	return bytes.Clone(w.buf.Bytes()), nil
}

func (w *writer) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		_ = w.enc.EncodeString(v.String())
	case kind == reflect.Bool:
		_ = w.enc.EncodeBool(v.Bool())
	case v.CanInt():
		_ = w.enc.EncodeInt(v.Int())
	case v.CanUint():
		_ = w.enc.EncodeUint(v.Uint())
	case v.CanFloat():
		_ = w.enc.EncodeFloat64(v.Float())
	case kind == reflect.Pointer && !v.IsNil():
		w.value(v.Elem())
	case isBytes(v):
		_ = w.enc.EncodeBytesLen(v.Len())
		w.buf.Write(v.Bytes())
	case kind == reflect.Slice:
		_ = w.enc.EncodeArrayLen(v.Len())
		for i := range v.Len() {
			w.value(v.Index(i))
		}
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		_ = w.enc.EncodeMapLen(len(keys))
		for _, key := range keys {
			w.value(key)
			w.value(v.MapIndex(key))
		}
	case kind == reflect.Struct && v.Type() == timeType:
		_ = w.enc.EncodeInt(v.Interface().(time.Time).UnixMicro())
	case kind == reflect.Struct:
		w.object(v)
	default:
		w.err = fmt.Errorf("a command cannot carry a nil or unusual value of kind %s", kind)
	}
}

func (w *writer) object(v reflect.Value) {
	set := make([]field, 0, 24)
	for _, f := range fieldsOf(v.Type()) {
		if !v.Field(f.index).IsZero() {
			set = append(set, f)
		}
	}
	_ = w.enc.EncodeMapLen(len(set))
	for _, f := range set {
		_ = w.enc.EncodeString(f.name)
		w.value(v.Field(f.index))
	}
}

func isBytes(v reflect.Value) bool {
	return (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && v.Type().Elem().Kind() == reflect.Uint8
}
