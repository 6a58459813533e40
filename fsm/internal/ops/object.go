package ops

import (
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Object builds a small JSON object, for an event's payload or a ledger entry's
// detail. What it writes is stored and hashed, so it has one spelling: RFC 8785's
// for strings. The zero value is empty. As with append, an object that has been
// extended once must not be extended again.
type Object []byte

func (o Object) field(name string) Object {
	opening := byte(',')
	if len(o) == 0 {
		o, opening = make(Object, 0, 160), '{'
	}
	return append(o.quote(opening, name), ':')
}

func (o Object) quote(before byte, text string) Object {
	o, _ = jsontext.AppendQuote(append(o, before), text) // what is not UTF-8 becomes U+FFFD
	return o
}

// Text adds a string.
func (o Object) Text(name, text string) Object {
	o = o.field(name)
	return o[:len(o)-1].quote(':', text)
}

// TextIfAny adds a string, unless it is empty.
func (o Object) TextIfAny(name, text string) Object {
	if text == "" {
		return o
	}
	return o.Text(name, text)
}

// Texts adds a list of strings.
func (o Object) Texts(name string, texts []string) Object {
	if o = o.field(name); len(texts) == 0 {
		return append(o, "[]"...)
	}
	o = o.quote('[', texts[0])
	for _, text := range texts[1:] {
		o = o.quote(',', text)
	}
	return append(o, ']')
}

// Number adds a whole number.
func (o Object) Number(name string, n int64) Object { return strconv.AppendInt(o.field(name), n, 10) }

// Bool adds a flag.
func (o Object) Bool(name string, on bool) Object { return strconv.AppendBool(o.field(name), on) }

// Time adds a stored time, unless it is zero.
func (o Object) Time(name string, micros int64) Object {
	if micros == 0 {
		return o
	}
	return o.Text(name, Time(micros).Format(time.RFC3339Nano))
}

// JSON adds a value that is valid JSON already, unless it is empty.
func (o Object) JSON(name, value string) Object {
	if value == "" {
		return o
	}
	return append(o.field(name), value...)
}

// String gives the object as JSON.
func (o Object) String() string {
	if len(o) == 0 {
		return "{}"
	}
	return string(o) + "}"
}

// HostOf gives the part of a URL that is no secret. It is stored, and so must
// not depend on how a release of Go parses URLs.
func HostOf(url string) string {
	_, host, _ := strings.Cut(url, "://")
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		host = host[:end]
	}
	return host[strings.LastIndexByte(host, '@')+1:]
}
