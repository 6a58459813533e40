package site

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// ParseForm reads a form that has no file.
func (v *Visit) ParseForm() error {
	// Percent-encoding takes up to three bytes for one.
	v.Request.Body = http.MaxBytesReader(v.w, v.Request.Body, 3*contracts.MaxInputBytes)
	err := v.Request.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return contracts.ErrTooLarge.Errorf("the form is too large: a payload may have 1 MiB")
	}
	if err != nil {
		return contracts.ErrInvalid.Errorf("the form did not arrive whole (%v): send it again", err)
	}
	_ = http.NewResponseController(v.w).SetReadDeadline(time.Time{}) // the call may wait
	return nil
}

// Field gives a field of a parsed form. Browsers end its lines with CRLF, and it with LF.
func (v *Visit) Field(name string) string {
	return strings.ReplaceAll(v.Request.PostForm.Get(name), "\r\n", "\n")
}

// Body gives a request's bytes, of any number, as long as they keep coming.
func (v *Visit) Body() io.Reader { return arriving{v} }

type arriving struct{ v *Visit }

func (a arriving) Read(into []byte) (int, error) {
	control := http.NewResponseController(a.v.w)
	_ = control.SetReadDeadline(time.Now().Add(stall))
	defer func() { _ = control.SetReadDeadline(time.Time{}) }()
	return a.v.Request.Body.Read(into)
}

// Key is the idempotency key under which the browser sends a form again when it
// has heard no outcome. It serves one write.
func (v *Visit) Key() client.Option { return client.WithKey(v.Request.Header.Get("Idempotency-Key")) }

// serveForm runs any write, with the form's fields as its input.
func serveForm(v *Visit) error {
	op, err := contracts.Lookup(v.Request.PathValue("op"))
	if err != nil {
		return err
	}
	if !op.Writes() || op.Streams() {
		return contracts.ErrInvalid.Errorf("%s is not for a form: call it through the API", op.Name())
	}
	return v.Submit(op)
}

// Submit ends a form by running a write with its fields, for a page that has
// looked at them first.
func (v *Visit) Submit(op *contracts.Operation) error {
	if err := v.ParseForm(); err != nil {
		return err
	}
	input, err := inputOf(op.InputType(), v.Request.PostForm)
	if err != nil {
		return err
	}
	output, err := v.Client.Call(v.Context(), op.Name(), input, v.Key())
	if err != nil {
		return err
	}
	if out := op.NewOutput(); op.MintsSecret() && contracts.DecodeOutput(output, out) == nil && *op.Secret(out) != "" {
		return v.Reveal("Copy it now", *op.Secret(out))
	}
	if errand, ok := op.NewOutput().(*contracts.OneResult); ok && contracts.DecodeOutput(output, errand) == nil {
		// A form that says how long to wait expects that the work may go on.
		if err := Carried(*errand, nil); err != nil && (errand.State.Finished() || v.Field("wait") == "") {
			return err
		}
	}
	if then := v.Field("_then"); then != "" {
		return v.Done(within(filled(then, output)))
	}
	return v.Done("")
}

// Carried takes what a built-in agent's operation gives, and returns an error
// unless the agent has carried it out. Its refusal is a result, and no error.
func Carried(out contracts.OneResult, err error) error {
	switch {
	case err != nil:
		return err
	case out.Result.ResultStatus == contracts.ResultFailed:
		return contracts.ErrInvalid.Errorf("%s", out.Result.Reason)
	case !out.State.Finished() && out.State != contracts.TaskWaiting:
		return contracts.ErrOutcomeUnknown.Errorf("no agent has done it yet, and the task %s goes on: look again later", out.Result.RequestID)
	}
	return nil
}

// placeholder is {a.b}, as it stands in the query of a link.
var placeholder = regexp.MustCompile(`%7B[a-z_.]+%7D`)

// filled puts fields of an operation's output in an address.
func filled(address string, output json.RawMessage) string {
	return placeholder.ReplaceAllStringFunc(address, func(found string) string {
		value := output
		for name := range strings.SplitSeq(found[3:len(found)-3], ".") {
			var object map[string]json.RawMessage
			if json.Unmarshal(value, &object) != nil || object[name] == nil {
				return found // it is part of a user's name
			}
			value = object[name]
		}
		text := string(value)
		_ = json.Unmarshal(value, &text) // a number stays as written
		return url.QueryEscape(text)
	})
}

// inputOf gives a form as the JSON of a struct. A field is named as in JSON, and
// a.b is one of the struct a. Empty fields and those that begin with _ are left
// out. A list takes each value as an item, and with [] after its name splits
// them at commas. A payload is JSON, and with :text after its name a string.
// What does not fit goes along as a string, for the operation to refuse.
func inputOf(t reflect.Type, form url.Values) (json.RawMessage, error) {
	object, nested := map[string]jsontext.Value{}, map[string]url.Values{}
	for _, field := range slices.Sorted(maps.Keys(form)) {
		texts := slices.DeleteFunc(slices.Clone(form[field]), func(text string) bool { return strings.TrimSpace(text) == "" })
		if len(texts) == 0 || strings.HasPrefix(field, "_") {
			continue
		}
		if outer, inner, ok := strings.Cut(field, "."); ok {
			if nested[outer] == nil {
				nested[outer] = url.Values{}
			}
			nested[outer][inner] = texts
			continue
		}
		name, asText := strings.CutSuffix(field, ":text")
		name, split := strings.CutSuffix(name, "[]")
		if split {
			texts = strings.FieldsFunc(strings.Join(texts, ","), func(r rune) bool { return r == ',' || r == '\n' })
			for i := range texts {
				texts[i] = strings.TrimSpace(texts[i])
			}
			texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
		}
		kind := typeOfField(t, name)
		if asText {
			kind = stringType
		}
		value, err := valueOf(name, kind, texts)
		if err != nil {
			return nil, err
		}
		object[name] = value
	}
	for name, fields := range nested {
		value, err := inputOf(typeOfField(t, name), fields)
		if err != nil {
			return nil, err
		}
		object[name] = jsontext.Value(value)
	}
	input := []byte{'{'}
	for i, name := range slices.Sorted(maps.Keys(object)) {
		if i > 0 {
			input = append(input, ',')
		}
		input, _ = jsontext.AppendQuote(input, name) // the operation refuses a name that is not UTF-8
		input = append(append(input, ':'), object[name]...)
	}
	return append(input, '}'), nil
}

var (
	stringType  = reflect.TypeFor[string]()
	payloadType = reflect.TypeFor[json.RawMessage]()
)

func typeOfField(t reflect.Type, name string) reflect.Type {
	if t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			if tag, _, _ := strings.Cut(field.Tag.Get("json"), ","); tag == name {
				if field.Type.Kind() == reflect.Pointer {
					return field.Type.Elem()
				}
				return field.Type
			}
		}
	}
	return stringType
}

// valueOf takes the last text for what is no list, so that a ticked box
// overrules the hidden false before it.
func valueOf(name string, t reflect.Type, texts []string) (jsontext.Value, error) {
	if t.Kind() == reflect.Slice && t != payloadType {
		list := []byte{'['}
		for i := range texts {
			item, err := valueOf(name, t.Elem(), texts[i:i+1])
			if err != nil {
				return nil, err
			}
			if i > 0 {
				list = append(list, ',')
			}
			list = append(list, item...)
		}
		return append(list, ']'), nil
	}
	text := ""
	if len(texts) > 0 {
		text = strings.ReplaceAll(texts[len(texts)-1], "\r\n", "\n")
	}
	switch {
	case t.Kind() != reflect.String && jsontext.Value(text).IsValid():
		return jsontext.Value(text), nil
	case t == payloadType:
		return nil, contracts.ErrInvalid.Errorf(`%s is not JSON: write an object such as {"a": 1}, a number, or text in double quotes`, name)
	}
	quoted, err := jsontext.AppendQuote(nil, text)
	if err != nil {
		return nil, contracts.ErrInvalid.Errorf("%s is not UTF-8: type it again", name)
	}
	return quoted, nil
}
