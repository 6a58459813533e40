package quick

import (
	"reflect"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Append writes v, which must be addressable.
func (p *Plan) Append(out []byte, v reflect.Value) []byte {
	switch p.shape {
	case text:
		out, _ = jsontext.AppendQuote(out, v.String()) // broken UTF-8 is replaced
		return out
	case flag:
		return strconv.AppendBool(out, v.Bool())
	case signed:
		return strconv.AppendInt(out, v.Int(), 10)
	case unsigned:
		return strconv.AppendUint(out, v.Uint(), 10)
	case moment:
		return append(timeOf(v).AppendFormat(append(out, '"'), time.RFC3339Nano), '"')
	case payload:
		if v.Len() > 0 {
			return append(out, v.Bytes()...)
		}
	case rare:
		if data, err := json.Marshal(v.Interface(), json.Deterministic(true), jsontext.AllowInvalidUTF8(true)); err == nil {
			return append(out, data...)
		}
	case pointer:
		if !v.IsNil() {
			return p.elem.Append(out, v.Elem())
		}
	case list:
		out = append(out, '[')
		for i := range v.Len() {
			if i > 0 {
				out = append(out, ',')
			}
			out = p.elem.Append(out, v.Index(i))
		}
		return append(out, ']')
	case object:
		out = append(out, '{')
		comma := 1 // none before the first
		for i := range p.fields {
			f := &p.fields[i]
			if value := v.Field(f.index); !f.omitZero || !f.isZero(value) {
				out, comma = f.Append(append(out, f.label[comma:]...), value), 0
			}
		}
		return append(out, '}')
	}
	return append(out, "null"...)
}

func (p *Plan) isZero(v reflect.Value) bool {
	if p.shape == moment {
		return timeOf(v).IsZero()
	}
	return v.IsZero()
}
