package mcp

import (
	"bytes"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/moot/moot/contracts"
)

// MaxMessageBytes has room for the largest input, and the protocol around it.
const MaxMessageBytes = contracts.MaxInputBytes + 64<<10

// maxBatch bounds what one request can set off, since a batch's calls run at once.
const maxBatch = 16

// Handler serves Streamable HTTP. It keeps no session, so any node takes any request.
type Handler struct{ streamable http.Handler }

// NewHandler builds the tools' schemas, so it is for when the first client has come.
func NewHandler(version string, logger *slog.Logger) *Handler {
	server := newServer(version, logger, false)
	return &Handler{sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true,
		// That guard also refuses whatever comes through a proxy on this host. CheckOrigin stands in for it.
		DisableLocalhostProtection: true,
	})}
}

// Serve answers a POST that has passed [CheckOrigin] and [CheckBatch].
func (h *Handler) Serve(w http.ResponseWriter, r *http.Request, user User) {
	s := &session{User: user, life: r.Context()}
	h.streamable.ServeHTTP(w, r.WithContext(s.with()))
}

// CheckOrigin refuses what a browser sends for another site's page. A page whose
// own name was made to point at loopback looks as if it were of the same origin,
// and is told by that name. Clients that are no browser send no Origin.
func CheckOrigin(r *http.Request) error {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	rebound := r.Header.Get("Origin") != "" && local != nil && local.IP.IsLoopback() && !namesLoopback(r.Host)
	if rebound || http.NewCrossOriginProtection().Check(r) != nil {
		return contracts.ErrDenied.Errorf("MCP takes no request from another site's page: use a client that runs outside the browser, and sends no Origin")
	}
	return nil
}

func namesLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	ip, _ := netip.ParseAddr(host) // a name is no loopback address
	return strings.EqualFold(host, "localhost") || ip.Unmap().IsLoopback()
}

// CheckBatch refuses too long a batch of messages, as older revisions have them.
func CheckBatch(message []byte) error {
	dec := jsontext.NewDecoder(bytes.NewBuffer(message), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	first, _ := dec.ReadToken() // what is no JSON is the SDK's to refuse
	for n := 1; first.Kind() == '[' && dec.SkipValue() == nil; n++ {
		if n > maxBatch {
			return contracts.ErrTooLarge.Errorf("the batch has more than %d messages: split it", maxBatch)
		}
	}
	return nil
}
