package wire

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// ErrUnknownField means that the bytes were written by a release whose struct
// has more fields.
var ErrUnknownField = errors.New("unknown field")

var (
	errLength = errors.New("a length does not fit")
	readers   = sync.Pool{New: func() any {
		r := new(reader)
		r.dec = msgpack.NewDecoder(&r.src)
		return r
	}}
)

// reader leaves only numbers and headers to the library, which would trust the
// lengths in them.
type reader struct {
	data []byte
	src  bytes.Reader
	dec  *msgpack.Decoder
}

// Decode fills in the zero struct that into points at, and returns the bytes
// that follow it. The struct shares no memory with data.
func Decode(data []byte, into any) (rest []byte, err error) {
	r := readers.Get().(*reader)
	r.data = data
	r.src.Reset(data)
	err = r.value(reflect.ValueOf(into).Elem())
	rest = data[len(data)-r.src.Len():]
	r.data = nil
	r.src.Reset(nil)
	readers.Put(r)
	return rest, err
}

// length checks a header's count: each item takes at least one byte.
func (r *reader) length(n int, err error) (int, error) {
	if err == nil && (n < 0 || n > r.src.Len()) {
		return 0, errLength
	}
	return n, err
}

func (r *reader) bytes() ([]byte, error) {
	// Every field's name is a short string, and the library is slow on those.
	if rest := r.data[len(r.data)-r.src.Len():]; len(rest) > 0 && msgpcode.IsFixedString(rest[0]) {
		if end := 1 + int(rest[0]&msgpcode.FixedStrMask); end <= len(rest) {
			r.src.Reset(rest[end:])
			return rest[1:end], nil
		}
	}
	n, err := r.length(r.dec.DecodeBytesLen())
	if err != nil {
		return nil, err
	}
	rest := r.data[len(r.data)-r.src.Len():]
	r.src.Reset(rest[n:])
	return rest[:n], nil
}

func (r *reader) value(v reflect.Value) error {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		b, err := r.bytes()
		v.SetString(string(b))
		return err
	case kind == reflect.Bool:
		b, err := r.dec.DecodeBool()
		v.SetBool(b)
		return err
	case v.CanInt():
		n, err := r.dec.DecodeInt64()
		v.SetInt(n)
		return err
	case v.CanUint():
		n, err := r.dec.DecodeUint64()
		v.SetUint(n)
		return err
	case v.CanFloat():
		f, err := r.dec.DecodeFloat64()
		v.SetFloat(f)
		return err
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return r.value(v.Elem())
	case isBytes(v):
		b, err := r.bytes()
		if kind == reflect.Slice {
			v.SetBytes(bytes.Clone(b))
		} else if copy(v.Bytes(), b); err == nil && len(b) != v.Len() {
			return errLength
		}
		return err
	case kind == reflect.Slice:
		return r.list(v)
	case kind == reflect.Map:
		return r.dictionary(v)
	case v.Type() == timeType:
		micros, err := r.dec.DecodeInt64()
		v.Set(reflect.ValueOf(time.UnixMicro(micros).UTC()))
		return err
	default:
		return r.object(v)
	}
}

func (r *reader) list(v reflect.Value) error {
	n, err := r.length(r.dec.DecodeArrayLen())
	for i := 0; i < n && err == nil; i++ {
		v.Grow(1)
		v.SetLen(i + 1)
		err = r.value(v.Index(i))
	}
	return err
}

func (r *reader) dictionary(v reflect.Value) error {
	n, err := r.length(r.dec.DecodeMapLen())
	v.Set(reflect.MakeMap(v.Type()))
	for ; n > 0 && err == nil; n-- {
		key, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err = r.value(key); err == nil {
			err = r.value(item)
		}
		v.SetMapIndex(key, item)
	}
	return err
}

func (r *reader) object(v reflect.Value) error {
	n, err := r.length(r.dec.DecodeMapLen())
	if err != nil {
		return err
	}
	fields, i := fieldsOf(v.Type()), 0
	for range n {
		name, err := r.bytes()
		if err != nil {
			return err
		}
		// Fields come in their order, so the search goes on from the last.
		for tried := 0; tried == len(fields) || fields[i].name != string(name); tried++ {
			if tried == len(fields) {
				return fmt.Errorf("%w %.64q", ErrUnknownField, name)
			}
			if i++; i == len(fields) {
				i = 0
			}
		}
		if err := r.value(v.Field(fields[i].index)); err != nil {
			return err
		}
	}
	return nil
}
