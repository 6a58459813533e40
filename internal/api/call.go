package api

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/moot/moot/contracts"
)

const (
	keyHeader   = "Idempotency-Key"
	fenceHeader = "Moot-Fence"
	traceHeader = "Traceparent"
)

// serveCall serves /v1/OPERATION and /v1/DOMAIN/OPERATION.
func (d *door) serveCall(w http.ResponseWriter, r *http.Request, path string) error {
	op, domain, err := resolve(path)
	if err != nil {
		return err
	}
	switch {
	case op == contracts.TableUpload.Operation:
		return d.serveUpload(w, r, domain)
	case op == contracts.DomainImport.Operation:
		return d.serveImport(w, r)
	case r.Method == http.MethodPost:
	case op.Writes() && !op.Recorded():
		return wrongMethod(w, "POST", op.Name()+" is a write: use POST "+routeOf(op))
	case r.Method != http.MethodGet:
		return wrongMethod(w, "GET, POST", "use GET or POST "+routeOf(op))
	}
	token, err := bearer(r)
	if err != nil {
		return err
	}
	call := contracts.Call{Domain: domain, Op: op.Name(), TraceParent: traceParent(r.Header)}
	if call.Key, call.Fence, err = conditions(r.Header); err != nil {
		return err
	}
	body, err := d.readBody(w, r, contracts.MaxInputBytes, "a payload may have 1 MiB: store large data elsewhere and pass a reference")
	if err != nil {
		return err
	}
	defer d.free(body)
	if call.Input, err = inputOf(op, r, body); err != nil {
		return err
	}
	if op.Streams() {
		return d.serveStream(w, r, d.As(token), op, call)
	}
	replies, err := d.As(token).CallAll(r.Context(), []contracts.Call{call})
	if err != nil {
		return interrupted(err, op.Writes())
	}
	if span := replies[0].TraceParent; span != "" {
		w.Header()[traceHeader] = []string{string(span)}
	}
	if problem := replies[0].Error; problem != nil {
		return problem
	}
	return d.deliver(w, op.Writes, replies[0].Output)
}

// traceParent gives none for a header that is not valid or comes twice, as W3C says.
func traceParent(header http.Header) string {
	if values := header[traceHeader]; len(values) == 1 {
		return string(contracts.ParseTraceParent(values[0]))
	}
	return ""
}

func resolve(path string) (op *contracts.Operation, domain string, err error) {
	domain, name, hasDomain := strings.Cut(path, "/")
	if !hasDomain {
		domain, name = "", path
	}
	switch {
	case name == "batch":
		return nil, "", contracts.ErrNotFound.Errorf("a batch has no domain in its path: use POST /v1/batch, and give each call its domain")
	case name == "mcp" || strings.HasPrefix(name, "mcp/"):
		return nil, "", contracts.ErrNotFound.Errorf("MCP is at /v1/{domain}%s, such as /v1/%s%[1]s", mcpPath, contracts.DefaultDomain)
	case name == "otlp" || strings.HasPrefix(name, "otlp/"):
		return nil, "", contracts.ErrNotFound.Errorf("of OTLP, moot takes only traces: use POST /v1/{domain}%s, and turn the export of metrics and logs off", tracesPath)
	case name == "" || hasDomain && domain == "" || strings.Contains(name, "/"):
		return nil, "", noRoute("/v1/" + path)
	}
	if op, err = contracts.Lookup(name); err != nil {
		return nil, "", err
	}
	switch {
	case op.SwarmWide() && hasDomain:
		return nil, "", contracts.ErrNotFound.Errorf("%s is about the whole swarm, and has no domain: use %s", name, routeOf(op))
	case !op.SwarmWide() && !hasDomain:
		return nil, "", contracts.ErrNotFound.Errorf("%s needs a domain: use %s, such as /v1/%s/%s", name, routeOf(op), contracts.DefaultDomain, name)
	}
	return op, domain, nil
}

func routeOf(op *contracts.Operation) string {
	if op.SwarmWide() {
		return "/v1/" + op.Name()
	}
	return "/v1/{domain}/" + op.Name()
}

// inputOf refuses input in the wrong place, where it would silently do nothing.
func inputOf(op *contracts.Operation, r *http.Request, body []byte) ([]byte, error) {
	switch {
	case r.Method == http.MethodPost && r.URL.RawQuery != "":
		return nil, errQueryOnPost
	case r.Method == http.MethodPost:
		return body, nil
	case len(bytes.TrimSpace(body)) > 0:
		return nil, contracts.ErrInvalid.Errorf("GET takes its input as query parameters, and no body: use POST to send JSON")
	default:
		return queryInput(op, r.URL.RawQuery)
	}
}

var errQueryOnPost = contracts.ErrInvalid.Errorf("POST takes no query parameters: put the input in the body, as a JSON object")

func bearer(r *http.Request) (string, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if token = strings.TrimSpace(token); token == "" || !strings.EqualFold(scheme, "Bearer") {
		return "", contracts.ErrUnauthenticated.Errorf(`no token is given: send the header "Authorization: Bearer TOKEN"; the first token is in owner.token, in the data folder of the first node`)
	}
	return token, nil
}

// conditions reads the headers that guard a write. One that is there but empty,
// as from an unset variable, must not pass for none.
func conditions(header http.Header) (key string, fence uint64, err error) {
	keys, fences := header[keyHeader], header[fenceHeader]
	if len(keys) > 1 || len(fences) > 1 {
		return "", 0, contracts.ErrInvalid.Errorf("%s or %s is given twice: keep one", keyHeader, fenceHeader)
	}
	if len(keys) == 1 {
		key = keys[0]
		if err := contracts.CheckName(keyHeader, key); err != nil {
			return "", 0, err
		}
	}
	if len(fences) == 1 {
		fence, err = strconv.ParseUint(fences[0], 10, 64)
		if err != nil || fence == 0 || fence > contracts.MaxFence {
			return "", 0, contracts.ErrInvalid.Errorf("%s is %.40q: give the number that came with the task or the lock", fenceHeader, fences[0])
		}
	}
	return key, fence, nil
}

// interrupted keeps a call that ended with its context from passing for a
// fault, or for one that surely was not done.
func interrupted(err error, writes bool) error {
	_, named := errors.AsType[*contracts.Error](err)
	switch {
	case named || !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded):
		return err
	case writes:
		return contracts.ErrOutcomeUnknown.Errorf("the call was interrupted: send it again with the same idempotency key")
	default:
		return contracts.ErrNoQuorum.Errorf("the call was interrupted: send it again")
	}
}
