package contracts

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var strict = json.RejectUnknownMembers(true)

// Decode reads and checks an input, and fills in its defaults. No bytes at all
// mean {}. Its error is [ErrInvalid] or [ErrTooLarge], and names the field.
func (o *Operation) Decode(data []byte) (Input, error) {
	if len(data) > MaxInputBytes {
		return nil, ErrTooLarge.Errorf("the input has %d bytes, and a payload may have %d: store large data elsewhere and pass a reference", len(data), MaxPayloadBytes)
	}
	in := o.newInput()
	if err := decodeObject(data, in); err != nil {
		return nil, err
	}
	if err := o.refuseZeros(data, in); err != nil {
		return nil, err
	}
	if err := in.prepare(); err != nil {
		return nil, err
	}
	return in, nil
}

// refuseZeros is for fields whose default would be far from what a zero asks
// for: an interval of 0 would watch nothing, and a validity of 0 last for ever.
func (o *Operation) refuseZeros(data []byte, in Input) error {
	if len(o.nonzero) == 0 {
		return nil
	}
	var given map[string]jsontext.Value
	if err := decodeObject(data, &given); err != nil {
		return err
	}
	for _, field := range o.nonzero {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if text, ok := given[name]; ok && text.Kind() != 'n' && reflect.ValueOf(in).Elem().FieldByIndex(field.Index).IsZero() {
			return ErrInvalid.Errorf("%s is 0: give %s, or leave it out", name, field.Tag.Get("nonzero"))
		}
	}
	return nil
}

// DecodeBatch reads the body of a batch. The inputs are left to
// [Operation.Decode], so that calls fail one by one.
// It is for moot's own packages, and promises nothing.
func DecodeBatch(data []byte) (Batch, error) {
	if len(data) > MaxBatchBytes {
		return Batch{}, ErrTooLarge.Errorf("the batch has more than %d bytes: split it", MaxBatchBytes)
	}
	var batch struct {
		Calls boundedCalls `json:"calls"`
	}
	err := decodeObject(data, &batch, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return Batch{Calls: batch.Calls}, err
}

// boundedCalls stops at the limit: 8 MiB of "{}," would take far more decoded.
type boundedCalls []Call

func (b *boundedCalls) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return json.UnmarshalDecode(dec, (*[]Call)(b))
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for dec.PeekKind() != ']' {
		if len(*b) == MaxBatchCalls {
			return ErrTooLarge.Errorf("the batch has more than %d calls: split it", MaxBatchCalls)
		}
		*b = append(*b, Call{})
		if err := json.UnmarshalDecode(dec, &(*b)[len(*b)-1]); err != nil {
			return err
		}
	}
	_, err := dec.ReadToken()
	return err
}

func decodeObject(data []byte, into any, options ...json.Options) error {
	// Windows tools put a byte order mark before a file that curl then sends.
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")))
	if len(data) == 0 {
		return nil
	}
	if err := json.Unmarshal(data, into, append(options, strict)...); err != nil {
		return explain(err)
	}
	return nil
}

// explain turns the JSON library's error into one for the caller.
func explain(err error) *Error {
	if problem, ok := errors.AsType[*Error](err); ok {
		return problem
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		switch {
		case errors.Is(err, jsontext.ErrDuplicateName):
			return ErrInvalid.Errorf("%s is given twice: keep one", fieldPath(syntax.JSONPointer))
		case errors.Is(err, io.ErrUnexpectedEOF):
			return ErrInvalid.Errorf("the JSON ends too early, at byte %d: close every quote and bracket", syntax.ByteOffset)
		case strings.Count(string(syntax.JSONPointer), "/") > MaxNesting+1:
			return ErrInvalid.Errorf("the input is nested deeper than %d levels: flatten it", MaxNesting)
		}
		return ErrInvalid.Errorf("the input is not valid JSON at byte %d (%v): send a JSON object in UTF-8", syntax.ByteOffset, syntax.Err)
	}
	meaning, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return ErrInvalid.Errorf("the input cannot be read (%v): send a JSON object", err)
	case errors.Is(err, json.ErrUnknownName):
		return unknownField(meaning.JSONPointer, meaning.GoType)
	case meaning.JSONPointer == "":
		return ErrInvalid.Errorf("the input must be a JSON object, such as {}")
	case meaning.GoType == reflect.TypeFor[Duration]() || meaning.GoType == reflect.TypeFor[When]():
		return ErrInvalid.Errorf("%s: %v", fieldPath(meaning.JSONPointer), meaning.Err)
	default:
		return ErrInvalid.Errorf("%s must be %s", fieldPath(meaning.JSONPointer), describe(meaning.GoType))
	}
}

func unknownField(at jsontext.Pointer, parent reflect.Type) *Error {
	var known []string
	for field := range parent.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		known = append(known, name)
	}
	if len(known) == 0 {
		return ErrInvalid.Errorf("unknown field %s: this operation takes none", fieldPath(at))
	}
	return ErrInvalid.Errorf("unknown field %s: the nearest is %q", fieldPath(at), Nearest(at.LastToken(), known))
}

func fieldPath(at jsontext.Pointer) string {
	return quote(strings.ReplaceAll(strings.TrimPrefix(string(at), "/"), "/", "."))
}

func describe(t reflect.Type) string {
	if t == nil {
		return "of another type"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int32, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Uint64:
		return "a whole number that is not negative"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}
