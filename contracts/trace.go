package contracts

import "strings"

// TraceParent is W3C's traceparent in version 00: a trace, a span in it, and
// whether it is sampled. The empty one stands for none.
type TraceParent string

const traceParentBytes = len("00-") + 32 + len("-") + 16 + len("-00")

// ParseTraceParent reads a header's value. It gives none for one that is not
// valid, and of a later version the part that version 00 has.
func ParseTraceParent(text string) TraceParent {
	if text = strings.Trim(text, " \t"); len(text) < traceParentBytes {
		return ""
	}
	known, rest := TraceParent(text[:traceParentBytes]), text[traceParentBytes:]
	for i, c := range []byte(known) {
		if dash := i == 2 || i == 35 || i == 52; dash != (c == '-') || !dash && (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			return ""
		}
	}
	switch version := known[:2]; {
	case version == "ff", strings.Trim(known.TraceID(), "0") == "", strings.Trim(known.SpanID(), "0") == "":
		return ""
	case rest != "" && (version == "00" || rest[0] != '-'):
		return ""
	case version != "00":
		return "00" + known[2:]
	}
	return known
}

// TraceID gives the trace's 32 hex digits, or "" for none.
func (t TraceParent) TraceID() string { return t.part(3, 35) }

// SpanID gives the span's 16 hex digits, or "" for none.
func (t TraceParent) SpanID() string { return t.part(36, 52) }

// Sampled reports that whoever made the span may have recorded it.
func (t TraceParent) Sampled() bool { return strings.ContainsAny(t.part(54, 55), "13579bdf") }

func (t TraceParent) part(from, to int) string {
	if len(t) != traceParentBytes {
		return ""
	}
	return string(t[from:to])
}
