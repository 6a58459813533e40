package otlp

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/moot/moot/contracts"
)

// JSON is OTLP's text encoding. It also reads what files of traces have in its
// place: several requests in a row, protobuf's own JSON, and Tempo's older names.
type JSON struct{}

// MediaType implements [Encoding].
func (JSON) MediaType() string { return "application/json" }

// reader takes null for whatever is absent, as protobuf's JSON does.
type reader struct {
	*jsontext.Decoder
	export Export
}

// Read implements [Encoding].
func (JSON) Read(body []byte) (*Export, error) {
	// A prompt that was cut in the middle of a character must not cost the whole request.
	text := transform.NewReader(bytes.NewReader(body), unicode.BOMOverride(transform.Nop))
	r := &reader{Decoder: jsontext.NewDecoder(text, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))}
	if len(body) == 0 {
		r.export.Reason = "the body is empty, and so gave nothing: check the file that was sent"
	}
	var err error
	for err == nil && r.PeekKind() != 0 {
		err = r.request()
	}
	if err == nil {
		if _, err = r.ReadToken(); errors.Is(err, io.EOF) {
			return &r.export, nil
		}
	}
	if _, ours := errors.AsType[*contracts.Error](err); ours {
		return nil, err
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = syntax.Err
	}
	return nil, contracts.ErrInvalid.Errorf(`the body is no OTLP JSON, at byte %d in %.200q (%v): send {"resourceSpans": [...]}, or protobuf as application/x-protobuf`,
		r.InputOffset(), r.StackPointer(), err)
}

func (r *reader) request() error {
	var known, other bool
	err := r.object(func(name string) error {
		if name == "resourceSpans" || name == "resource_spans" || name == "batches" {
			known = true
			return r.list(r.resourceSpans)
		}
		other = true
		return r.SkipValue()
	})
	if other && !known {
		r.export.Reason = "the request has no resourceSpans, and so gave nothing: send traces in OTLP's own form"
	}
	return err
}

func (r *reader) resourceSpans() error {
	var about names
	first := len(r.export.spans)
	err := r.object(func(name string) error {
		switch name {
		case "resource":
			return r.only(func() error { return r.attributes(&about) }, "attributes")
		case "scopeSpans", "scope_spans", "instrumentationLibrarySpans":
			return r.list(func() error { return r.only(func() error { return r.list(r.span) }, "spans") })
		}
		return r.SkipValue()
	})
	r.export.belongTo(first, about)
	return err
}

func (r *reader) span() error {
	var s span
	err := r.object(func(name string) error {
		switch name {
		case "traceId", "trace_id":
			return r.id(&s.trace)
		case "spanId", "span_id":
			return r.id(&s.id)
		case "parentSpanId", "parent_span_id":
			return r.id(&s.parent)
		case "name":
			return r.text(&s.name)
		case "kind":
			kind, err := r.scalar()
			if kind == "SPAN_KIND_SERVER" || kind == strconv.Itoa(kindServer) {
				s.kind = kindServer
			}
			return err
		case "startTimeUnixNano", "start_time_unix_nano":
			return r.nanos(&s.start)
		case "endTimeUnixNano", "end_time_unix_nano":
			return r.nanos(&s.end)
		case "attributes":
			return r.attributes(&s.names)
		}
		return r.SkipValue()
	})
	if err != nil {
		return err
	}
	return r.export.add(s)
}

func (r *reader) attributes(into *names) error {
	return r.list(func() error {
		var key, value string
		err := r.object(func(name string) error {
			switch {
			case name == "key":
				return r.text(&key)
			case name == "value" && (key == "" || into.field(key) != nil):
				return r.only(func() error { return r.text(&value) }, "stringValue", "string_value")
			}
			return r.SkipValue()
		})
		if field := into.field(key); field != nil {
			*field = value
		}
		return err
	})
}

// id leaves what is neither hex nor base64 as it is, for its span to be rejected.
func (r *reader) id(into *string) error {
	err := r.text(into)
	if strings.HasSuffix(*into, "=") {
		if id, err := base64.StdEncoding.DecodeString(*into); err == nil {
			*into = hexOf(id)
		}
	}
	*into = strings.ToLower(*into)
	return err
}

func (r *reader) nanos(into *uint64) error {
	text, err := r.scalar()
	if err != nil || text == "" {
		return err
	}
	if *into, err = strconv.ParseUint(text, 10, 64); err == nil {
		return nil
	}
	// JavaScript and jq turn so large a number into a float.
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= 0 && n < math.MaxUint64 {
		*into = uint64(n)
		return nil
	}
	return fmt.Errorf("%.40q is no time in nanoseconds since 1970", text)
}

// Success implements [Encoding].
func (JSON) Success(rejected int, message string) []byte {
	if message == "" {
		return []byte("{}")
	}
	return fmt.Appendf(nil, `{"partialSuccess":{"rejectedSpans":"%d","errorMessage":%s}}`, rejected, quoted(message))
}

// Failure implements [Encoding].
func (JSON) Failure(problem *contracts.Error) []byte {
	return fmt.Appendf(nil, `{"code":%d,"message":%s}`, rpcCode(problem.Status), quoted(problem.Error()))
}

func quoted(text string) []byte {
	b, _ := jsontext.AppendQuote(nil, validText(text)) // which is all that it checks
	return b
}
