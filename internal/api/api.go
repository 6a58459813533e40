// Package api is the HTTP door of a node. It turns requests into calls of a
// [contracts.Caller] and their outcomes into responses, and holds no rule of
// its own. Routes and the OpenAPI document come from the table of operations.
//
// It bounds the memory and the time that a caller can take up with a request's
// bytes, and never the time that a call waits. So the server around it must set
// no ReadTimeout or WriteTimeout.
//
// The package makes no compatibility promise.
package api

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/api/mcp"
)

// Config is what the door opens onto.
type Config struct {
	// As gives the Caller of a bearer token, which may be unknown.
	As func(token string) contracts.Caller
	// Ready gives nil if the node can serve a write.
	Ready func(ctx context.Context) error
	// Ping takes a call of a ping URL.
	Ping func(context.Context, contracts.Ping) error
	// Metrics gives what serves /metrics to a token, which is empty if none came.
	Metrics func(ctx context.Context, token string) (http.Handler, error)
	// Discovery gives the JSON of /discovery.
	Discovery func(ctx context.Context, token string) ([]byte, error)
	// Version is the release, for the OpenAPI document.
	Version string
	// Pprof serves profiles under /debug/pprof/.
	Pprof bool
	// Logger hears of faults in moot itself.
	Logger *slog.Logger
}

const readyLimit = 3 * time.Second

type door struct {
	Config
	openAPI func() ([]byte, error)
	mcp     func() *mcp.Handler

	// A body or an answer may take stall, and beyond that must move at minRate.
	stall  time.Duration
	budget int64
	held   atomic.Int64 // bytes of request bodies, counted against budget
	unread atomic.Int64 // bytes of answers on their way, counted against twice that

	uploads atomic.Int64
	chunks  chan struct{} // a place for each that is on its way
}

// New gives the handler of the API's port.
func New(cfg Config) http.Handler {
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	return &door{
		Config:  cfg,
		openAPI: sync.OnceValues(func() ([]byte, error) { return OpenAPI(cfg.Version) }),
		mcp:     sync.OnceValue(func() *mcp.Handler { return mcp.NewHandler(cfg.Version, cfg.Logger) }),
		stall:   15 * time.Second,
		budget:  128 << 20,
		chunks:  make(chan struct{}, maxChunks),
	}
}

func (d *door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 {
		// Also where no route reads the body: net/http then does, to discard it.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(d.stall))
	}
	if parent := traceParent(r.Header); parent != "" {
		w.Header()[traceHeader] = []string{parent} // unless the call gets a span of its own
	}
	if err := d.route(w, r); err != nil {
		d.refuse(w, r, err)
	}
}

func (d *door) route(w http.ResponseWriter, r *http.Request) error {
	path := r.URL.Path
	if path == "/v1/batch" {
		return d.serveBatch(w, r)
	}
	if rest, ok := strings.CutPrefix(path, "/v1/"); ok {
		if domain, ok := strings.CutSuffix(rest, tracesPath); ok {
			d.serveTraces(w, r, domain)
			return nil
		}
		if domain, ok := strings.CutSuffix(rest, mcpPath); ok {
			return d.serveMCP(w, r, domain)
		}
		return d.serveCall(w, r, rest)
	}
	if rest, ok := strings.CutPrefix(path, contracts.PingPath); ok {
		return d.servePing(w, r, rest)
	}
	if name, ok := strings.CutPrefix(path+"/", "/debug/pprof/"); ok {
		return d.serveProfile(w, r, strings.Trim(name, "/"))
	}
	serve := plainRoutes[path]
	if serve == nil {
		return noRoute(path)
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return wrongMethod(w, "GET, HEAD", "use GET "+path)
	}
	return serve(d, w, r)
}

// plainRoutes are no operations. Only /discovery needs a token.
var plainRoutes = map[string]func(*door, http.ResponseWriter, *http.Request) error{
	"/healthz":      (*door).serveHealth,
	"/readyz":       (*door).serveReady,
	"/metrics":      (*door).serveMetrics,
	"/discovery":    (*door).serveDiscovery,
	"/openapi.json": (*door).serveOpenAPI,

	contracts.SignInPath: (*door).serveSignIn,
}

// serveHealth asks nothing of the node: clients use it to tell a process that
// hangs from one that waits.
func (d *door) serveHealth(w http.ResponseWriter, _ *http.Request) error {
	d.send(w, http.StatusOK, textType, []byte("ok"))
	return nil
}

func (d *door) serveReady(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := context.WithTimeout(r.Context(), readyLimit)
	defer cancel()
	if err := d.Ready(ctx); err != nil {
		if problem := contracts.AsError(err); problem.Code != contracts.ErrInternal {
			return contracts.ErrNoQuorum.Errorf("%s", problem.Detail)
		}
		return contracts.ErrNoQuorum.Errorf(`this node cannot serve a write now (%v): "moot status" says what is wrong`, err)
	}
	return d.serveHealth(w, r)
}

func (d *door) serveOpenAPI(w http.ResponseWriter, _ *http.Request) error {
	document, err := d.openAPI()
	if err == nil {
		d.send(w, http.StatusOK, jsonType, document)
	}
	return err
}
