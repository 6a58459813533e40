package quick

import (
	"bytes"
	"reflect"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Read fills in the zero value v from the start of data, and gives what follows.
// If it gives up, v is left half filled. v shares no memory with data.
func (p *Plan) Read(data []byte, v reflect.Value) (rest []byte, ok bool) {
	switch p.shape {
	case pointer:
		if rest, null := skip(data, "null"); null {
			return rest, true
		}
		v.Set(reflect.New(v.Type().Elem()))
		return p.elem.Read(data, v.Elem())
	case list:
		return p.readList(data, v)
	case object:
		return p.readObject(data, v)
	}
	size := ValueSize(data)
	return data[size:], size > 0 && p.readPlain(data[:size], v)
}

func (p *Plan) readPlain(value []byte, v reflect.Value) bool {
	switch p.shape {
	case text:
		if value[0] == '"' && bytes.IndexByte(value, '\\') < 0 {
			v.SetString(string(value[1 : len(value)-1]))
			return true
		}
		unquoted, err := jsontext.AppendUnquote(nil, value)
		v.SetString(string(unquoted))
		return err == nil
	case flag:
		v.SetBool(string(value) == "true")
		return v.Bool() || string(value) == "false"
	case signed:
		n, err := strconv.ParseInt(string(value), 10, v.Type().Bits())
		v.SetInt(n)
		return err == nil
	case unsigned:
		n, err := strconv.ParseUint(string(value), 10, 64)
		v.SetUint(n)
		return err == nil
	case rare:
		return json.Unmarshal(value, v.Addr().Interface()) == nil
	case moment:
		return timeOf(v).UnmarshalJSON(value) == nil
	default:
		v.SetBytes(bytes.Clone(value))
		return true
	}
}

func (p *Plan) readList(data []byte, v reflect.Value) (rest []byte, ok bool) {
	if rest, empty := skip(data, "[]"); empty {
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		return rest, true
	}
	for rest, ok = skip(data, "["); ok; rest, ok = skip(rest, ",") {
		v.Grow(1)
		v.SetLen(v.Len() + 1)
		if rest, ok = p.elem.Read(rest, v.Index(v.Len()-1)); !ok {
			break
		}
		if after, closed := skip(rest, "]"); closed {
			return after, true
		}
	}
	return nil, false
}

func (p *Plan) readObject(data []byte, v reflect.Value) (rest []byte, ok bool) {
	rest, ok = skip(data, "{")
	for i, comma := 0, 1; ok && i < len(p.fields); i++ {
		f := &p.fields[i]
		if value, present := skip(rest, f.label[comma:]); present {
			rest, ok = f.Read(value, v.Field(f.index))
			comma = 0
		}
	}
	if !ok {
		return nil, false
	}
	return skip(rest, "}")
}

func skip(data []byte, prefix string) (rest []byte, ok bool) {
	if len(data) < len(prefix) || string(data[:len(prefix)]) != prefix {
		return data, false
	}
	return data[len(prefix):], true
}

// ValueSize gives the size of the JSON value that data starts with, or 0 if it
// finds no end, or space outside a string. It checks nothing else.
func ValueSize(data []byte) int {
	for depth, i := 0, 0; i < len(data); i++ {
		switch data[i] {
		case ' ', '\t', '\r', '\n':
			return 0
		case '{', '[':
			depth++
		case ',':
			if depth == 0 {
				return i
			}
		case '}', ']':
			if depth--; depth <= 0 {
				return i + 1 + depth
			}
		case '"':
			for escaped := true; escaped; {
				length := bytes.IndexByte(data[i+1:], '"')
				if length < 0 {
					return 0
				}
				i += 1 + length
				escaped = false
				for back := i - 1; data[back] == '\\'; back-- {
					escaped = !escaped
				}
			}
			if depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}
