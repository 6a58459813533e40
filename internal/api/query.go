package api

import (
	"encoding/json"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/api/internal/schema"
)

// queryInput turns the query of a GET into the JSON that a POST would carry.
// What does not fit, such as an unknown name or a word for a number, goes along
// as a string, and so is refused in the same words as in a POST.
func queryInput(op *contracts.Operation, query string) ([]byte, error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return nil, contracts.ErrInvalid.Errorf("the query cannot be read (%v): write name=value&name=value, percent-encoded", err)
	}
	types := map[string]reflect.Type{}
	for _, f := range schema.FieldsOf(op.InputType()) {
		types[f.Name] = f.Type
	}
	input := []byte{'{'}
	for i, name := range slices.Sorted(maps.Keys(values)) {
		if i > 0 {
			input = append(input, ',')
		}
		if input, err = jsontext.AppendQuote(input, name); err == nil {
			input, err = appendParameter(append(input, ':'), name, types[name], values[name])
		}
		if problem := contracts.AsError(err); problem != nil {
			if problem.Code == contracts.ErrInternal {
				problem = contracts.ErrInvalid.Errorf("the parameter %.200q is not UTF-8: percent-encode its UTF-8 bytes", name)
			}
			return nil, problem
		}
	}
	return append(input, '}'), nil
}

func appendParameter(b []byte, name string, t reflect.Type, texts []string) (_ []byte, err error) {
	if t == nil {
		return append(b, `""`...), nil
	}
	if t.Kind() != reflect.Slice || t == reflect.TypeFor[json.RawMessage]() {
		if len(texts) > 1 {
			return nil, contracts.ErrInvalid.Errorf("%q is given twice: keep one", name)
		}
		return appendValue(b, t, texts[0])
	}
	b = append(b, '[')
	for i, text := range texts {
		if i > 0 {
			b = append(b, ',')
		}
		if b, err = appendValue(b, t.Elem(), text); err != nil {
			return nil, err
		}
	}
	return append(b, ']'), nil
}

func appendValue(b []byte, t reflect.Type, text string) ([]byte, error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch t.Kind() {
	case reflect.String:
	case reflect.Bool:
		// A bare ?stale is true.
		if on, err := strconv.ParseBool(text); err == nil || text == "" {
			return strconv.AppendBool(b, on || text == ""), nil
		}
	default:
		if jsontext.Value(text).IsValid() {
			return append(b, text...), nil
		}
	}
	return jsontext.AppendQuote(b, text)
}
