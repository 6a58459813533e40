package otlp

import (
	"encoding/hex"
	"errors"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/moot/moot/contracts"
)

// Protobuf is OTLP's binary encoding. The numbers of its fields are those in
// opentelemetry/proto/trace/v1/trace.proto, and never change.
type Protobuf struct{}

// MediaType implements [Encoding].
func (Protobuf) MediaType() string { return "application/x-protobuf" }

// field is one field of a message: bytes, or else a number.
type field struct {
	tag    protowire.Number
	bytes  []byte
	number uint64
}

func eachField(message []byte, visit func(field) error) error {
	for len(message) > 0 {
		tag, kind, n := protowire.ConsumeTag(message)
		if n < 0 {
			return protowire.ParseError(n)
		}
		f, rest := field{tag: tag}, message[n:]
		switch kind {
		case protowire.BytesType:
			f.bytes, n = protowire.ConsumeBytes(rest)
		case protowire.VarintType:
			f.number, n = protowire.ConsumeVarint(rest)
		case protowire.Fixed64Type:
			f.number, n = protowire.ConsumeFixed64(rest)
		default:
			n = protowire.ConsumeFieldValue(tag, kind, rest)
		}
		if n < 0 {
			return protowire.ParseError(n)
		}
		if err := visit(f); err != nil {
			return err
		}
		message = rest[n:]
	}
	return nil
}

// each visits the bytes of one field, which may be repeated.
func each(message []byte, tag protowire.Number, visit func([]byte) error) error {
	return eachField(message, func(f field) error {
		if f.tag != tag || f.bytes == nil {
			return nil
		}
		return visit(f.bytes)
	})
}

// Read implements [Encoding].
func (Protobuf) Read(body []byte) (*Export, error) {
	const resourceSpans, resource, attributes, scopeSpans, spans = 1, 1, 1, 2, 2
	e := new(Export)
	err := each(body, resourceSpans, func(group []byte) error {
		var about names
		if err := each(group, resource, func(r []byte) error { return each(r, attributes, about.readProtobuf) }); err != nil {
			return err
		}
		first := len(e.spans)
		err := each(group, scopeSpans, func(scope []byte) error { return each(scope, spans, e.readProtobuf) })
		e.belongTo(first, about)
		return err
	})
	if _, ours := errors.AsType[*contracts.Error](err); err != nil && !ours {
		err = contracts.ErrInvalid.Errorf("the body is no ExportTraceServiceRequest in protobuf (%v): send one whole, or JSON as application/json", err)
	}
	return e, err
}

func (e *Export) readProtobuf(message []byte) error {
	var s span
	err := eachField(message, func(f field) error {
		switch f.tag {
		case 1:
			s.trace = hexOf(f.bytes)
		case 2:
			s.id = hexOf(f.bytes)
		case 4:
			s.parent = hexOf(f.bytes)
		case 5:
			s.name = string(f.bytes)
		case 6:
			s.kind = f.number
		case 7:
			s.start = f.number
		case 8:
			s.end = f.number
		case 9:
			return s.readProtobuf(f.bytes)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return e.add(s)
}

// hexOf keeps enough of an id that is too long to show that it is.
func hexOf(id []byte) string { return hex.EncodeToString(id[:min(len(id), 20)]) }

func (n *names) readProtobuf(attribute []byte) error {
	const key, value, stringValue = 1, 2, 1
	var into *string
	if err := each(attribute, key, func(text []byte) error { into = n.field(string(text)); return nil }); err != nil || into == nil {
		return err
	}
	return each(attribute, value, func(v []byte) error {
		return each(v, stringValue, func(text []byte) error { *into = string(text); return nil })
	})
}

// Both answers have a number in their first field, and a text in their second.
func numberAndText(number int, text string) []byte {
	message := protowire.AppendVarint(protowire.AppendTag(nil, 1, protowire.VarintType), uint64(number))
	return protowire.AppendString(protowire.AppendTag(message, 2, protowire.BytesType), validText(text))
}

// Success implements [Encoding].
func (Protobuf) Success(rejected int, message string) []byte {
	if message == "" {
		return nil
	}
	return protowire.AppendBytes(protowire.AppendTag(nil, 1, protowire.BytesType), numberAndText(rejected, message))
}

// Failure implements [Encoding].
func (Protobuf) Failure(problem *contracts.Error) []byte {
	return numberAndText(rpcCode(problem.Status), problem.Error())
}
