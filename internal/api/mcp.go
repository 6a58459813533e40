package api

import (
	"bytes"
	"io"
	"net/http"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/api/mcp"
)

const mcpPath = "/mcp"

// serveMCP keeps MCP within the door's bounds on bodies and answers. No answer
// is a stream, so each can be gathered and sent as any other.
func (d *door) serveMCP(w http.ResponseWriter, r *http.Request, domain string) error {
	if err := mcp.CheckOrigin(r); err != nil {
		return err
	}
	token, err := bearer(r)
	if err != nil {
		return err
	}
	if err := contracts.CheckName("the domain", domain); err != nil {
		return err
	}
	user, err := mcp.Identify(r.Context(), client.New(d.As(token), domain))
	if err != nil {
		return interrupted(err, false)
	}
	if r.Method != http.MethodPost {
		return wrongMethod(w, "POST", "MCP here has no session and no stream: use POST, with a client set to Streamable HTTP")
	}
	body, err := d.readBody(w, r, mcp.MaxMessageBytes, "a payload may have 1 MiB: store large data elsewhere and pass a reference")
	if err != nil {
		return err
	}
	defer d.free(body)
	if err := mcp.CheckBatch(body); err != nil {
		return err
	}
	r = r.WithContext(client.WithTraceParent(r.Context(), traceParent(r.Header)))
	r.Body = io.NopCloser(bytes.NewReader(body))
	answer := &gathered{header: http.Header{}, status: http.StatusOK}
	d.mcp().Serve(answer, r, user)
	switch contentType := answer.header.Get("Content-Type"); {
	case answer.Len() == 0:
		w.WriteHeader(answer.status)
	case answer.status == http.StatusOK && contentType == jsonType:
		return d.deliver(w, func() bool { return true }, answer.Bytes())
	default:
		d.send(w, answer.status, contentType, answer.Bytes())
	}
	return nil
}

// gathered is a response in memory.
type gathered struct {
	bytes.Buffer
	header http.Header
	status int
}

func (g *gathered) Header() http.Header    { return g.header }
func (g *gathered) WriteHeader(status int) { g.status = status }
