package api

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/api/internal/otlp"
	"github.com/moot/moot/internal/api/internal/schema"
)

const (
	// tracesPath follows /v1/DOMAIN. An exporter adds the last two steps by itself.
	tracesPath = "/otlp/v1/traces"

	// maxExportBytes holds before and after unpacking. Spans may carry whole prompts.
	maxExportBytes = 32 << 20
	exportAdvice   = "an export may have 32 MiB: lower the exporter's batch size, or leave prompts out of spans"
)

// serveTraces answers in OTLP's own terms, also when it refuses.
func (d *door) serveTraces(w http.ResponseWriter, r *http.Request, domain string) {
	encoding, _ := otlp.EncodingOf(r.Header.Get("Content-Type"))
	status := http.StatusOK
	answer, err := d.takeTraces(w, r, domain)
	if err != nil {
		problem := prepareRefusal(w, r, err)
		d.noteFault(problem)
		status, answer = problem.Status, encoding.Failure(problem)
	}
	describeAnswer(w.Header(), encoding.MediaType(), len(answer))
	w.WriteHeader(status)
	_, _ = d.paced(w).Write(answer) // nobody is left to tell
}

func (d *door) takeTraces(w http.ResponseWriter, r *http.Request, domain string) ([]byte, error) {
	if r.Method != http.MethodPost {
		return nil, wrongMethod(w, "POST", "use POST /v1/{domain}"+tracesPath)
	}
	token, err := bearer(r)
	if err != nil {
		return nil, err
	}
	encoding, known := otlp.EncodingOf(r.Header.Get("Content-Type"))
	if !known {
		return nil, unsupported("Content-Type", r, "application/x-protobuf or application/json")
	}
	// No call at all checks the token, so that a stranger costs no unpacking.
	caller := d.As(token)
	if _, err := caller.CallAll(r.Context(), nil); err != nil {
		return nil, interrupted(err, false)
	}
	export, err := d.readExport(w, r, encoding)
	if err != nil {
		return nil, err
	}
	// If a later call fails, the exporter sends all again, and nothing counts twice.
	var all contracts.SpansObserved
	for _, in := range export.Inputs() {
		out, err := observe(r.Context(), caller, domain, &in)
		if err != nil {
			return nil, interrupted(err, true)
		}
		all.Rejected, all.Warnings = all.Rejected+out.Rejected, append(all.Warnings, out.Warnings...)
	}
	return encoding.Success(all.Rejected+export.Rejected, export.Summary(all.Warnings)), nil
}

func observe(ctx context.Context, caller contracts.Caller, domain string, in *contracts.ObserveSpans) (out contracts.SpansObserved, err error) {
	call := contracts.Call{Domain: domain, Op: contracts.GraphObserve.Name()}
	if call.Input, err = json.Marshal(in); err != nil {
		return out, err
	}
	output, err := caller.Call(ctx, call)
	if err == nil {
		err = json.Unmarshal(output, &out)
	}
	return out, err
}

func unsupported(header string, r *http.Request, known string) error {
	return withStatus(http.StatusUnsupportedMediaType, contracts.ErrInvalid.Errorf("%s is %.60q: use %s", header, r.Header.Get(header), known))
}

func (d *door) readExport(w http.ResponseWriter, r *http.Request, encoding otlp.Encoding) (*otlp.Export, error) {
	packing := strings.ToLower(r.Header.Get("Content-Encoding"))
	if packing != "" && packing != "identity" && packing != "gzip" {
		return nil, unsupported("Content-Encoding", r, "gzip, or none")
	}
	body, err := d.readBody(w, r, maxExportBytes, exportAdvice)
	if err != nil {
		return nil, err
	}
	defer d.free(body)
	if packing != "gzip" {
		return encoding.Read(body)
	}
	plain, err := d.unpack(body)
	defer d.free(plain)
	if err != nil {
		return nil, err
	}
	return encoding.Read(plain)
}

// unpack takes its memory as readBody does. The caller must free what it gets, also after an error.
func (d *door) unpack(packed []byte) ([]byte, error) {
	plain := make([]byte, 0, freeBytes)
	from, err := gzip.NewReader(bytes.NewReader(packed))
	for err == nil {
		var n int
		n, err = from.Read(plain[len(plain):cap(plain)])
		switch plain = plain[:len(plain)+n]; {
		case len(plain) > maxExportBytes:
			return plain, contracts.ErrTooLarge.Errorf("the body unpacks to more than %d bytes, and %s", maxExportBytes, exportAdvice)
		case errors.Is(err, io.EOF):
			return plain, nil
		case err == nil && len(plain) == cap(plain):
			if plain, err = d.grow(plain, min(4*cap(plain), maxExportBytes+1)); err != nil {
				return plain, err
			}
		}
	}
	return plain, contracts.ErrInvalid.Errorf("the body cannot be unpacked (%v): send whole gzip, or leave Content-Encoding out", err)
}

func tracesEndpoint() *endpoint {
	either := func(description string) content {
		return content{Description: description, Content: map[string]map[string]*schema.Schema{
			otlp.Protobuf{}.MediaType(): {"schema": {Type: "string", Format: "binary"}},
			otlp.JSON{}.MediaType():     {"schema": {Type: "object"}},
		}}
	}
	return &endpoint{
		ID: "otlp_traces", Summary: "Take traces by OTLP over HTTP, and derive the graph's edges from them.", Tags: []string{"graph"},
		Description: "It calls graph.observe.", Parameters: []parameter{{Ref: "#/components/parameters/domain"}},
		RequestBody: new(either("An ExportTraceServiceRequest, which may be packed with gzip.")),
		Responses:   map[string]content{"200": either("An ExportTraceServiceResponse."), "default": either("A google.rpc.Status.")},
	}
}
