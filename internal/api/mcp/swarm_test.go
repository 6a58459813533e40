package mcp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.uber.org/goleak"

	"github.com/moot/moot"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/api/mcp"
	"github.com/moot/moot/test/harness"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// domain is one test's own part of a node.
type domain struct {
	*testing.T
	node       *moot.Node
	ownerToken string
	owner      *client.Client
}

// inDomains runs tests at once, each in a domain of its own on one node.
func inDomains(t *testing.T, tests map[string]func(domain)) {
	t.Parallel()
	node := harness.Must(moot.Start(t.Context(), moot.Config{DataDir: filepath.Join(t.TempDir(), "data"), HTTPAddr: "127.0.0.1:0", ClusterAddr: "127.0.0.1:0"}))(t)
	defer node.Close()
	if err := node.Ready(t.Context()); err != nil {
		t.Fatal(err)
	}
	token := harness.Must(node.OwnerToken())(t)
	var running sync.WaitGroup
	for name, test := range tests {
		owner := client.New(node.As(token), strings.ReplaceAll(strings.ToLower(name), " ", "-"))
		harness.Must(owner.DomainCreate(t.Context(), contracts.CreateDomain{Name: owner.Domain(), Admin: "owner"}))(t)
		running.Go(func() { t.Run(name, func(t *testing.T) { test(domain{t, node, token, owner}) }) })
	}
	running.Wait()
}

// admin calls an operation as the domain's admin.
func (d domain) admin(op, input string, args ...any) result {
	d.Helper()
	return result{d.T, string(harness.Must(d.owner.Call(d.Context(), op, fmt.Appendf(nil, input, args...)))(d))}
}

func (d domain) account(name string) string { return name + "@" + d.owner.Domain() }

func (d domain) agent(name string) (token string) {
	return d.admin("agent.create", `{"name":%q}`, d.account(name)).text("token")
}

func (d domain) url() string { return d.node.URL() + "/v1/" + d.owner.Domain() + "/mcp" }

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	r.Close = true
	return http.DefaultTransport.RoundTrip(r)
}

func (d domain) overHTTP(token string) *model {
	return d.connect(&sdk.StreamableClientTransport{Endpoint: d.url(), HTTPClient: &http.Client{Transport: bearer(token)}})
}

// serve runs a server on pipes. The function waits for its end.
func (d domain) serve(ctx context.Context, caller contracts.Caller, lease time.Duration) (io.ReadCloser, io.WriteCloser, func() error) {
	user := harness.Must(mcp.Identify(ctx, client.New(caller, d.owner.Domain())))(d)
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	done := make(chan error, 1)
	go func() {
		defer out.Close()
		defer in.Close()
		done <- mcp.Stdio{User: user, Lease: lease, Worker: "here", Logger: slog.New(slog.DiscardHandler)}.Serve(ctx, in, out)
	}()
	wait := sync.OnceValue(func() error { return <-done })
	d.Cleanup(func() {
		toServer.Close()
		fromServer.Close()
		if err := wait(); err != nil {
			d.Error(err)
		}
	})
	return fromServer, toServer, wait
}

func (d domain) overStdio(token string) *model {
	r, w, _ := d.serve(d.Context(), d.node.As(token), time.Minute)
	return d.connect(&sdk.IOTransport{Reader: r, Writer: w})
}

// model calls tools, and checks each result against the tool's schema.
type model struct {
	*testing.T
	session *sdk.ClientSession
	tools   map[string]*sdk.Tool
}

func (d domain) connect(transport sdk.Transport) *model {
	m := &model{T: d.T, tools: map[string]*sdk.Tool{}}
	m.session = harness.Must(sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(d.Context(), transport, nil))(d)
	d.Cleanup(func() { _ = m.session.Close() })
	for _, tool := range harness.Must(m.session.ListTools(d.Context(), nil))(d).Tools {
		m.tools[tool.Name] = tool
	}
	return m
}

var commandLine = regexp.MustCompile(`"moot |[Ii]dempotency`)

// checkWording fails if a text sends a model to what it cannot call.
func checkWording(t *testing.T, text string) {
	t.Helper()
	for _, op := range contracts.Operations() {
		if regexp.MustCompile(`\b` + regexp.QuoteMeta(op.Name()) + `\b`).MatchString(text) {
			t.Errorf("%s is named in: %s", op.Name(), text)
		}
	}
	if commandLine.MatchString(text) {
		t.Errorf("a command or a header is named in: %s", text)
	}
}

func (m *model) validate(schema any, data string) error {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("schema.json", schema); err != nil {
		return err
	}
	return harness.Must(compiler.Compile("schema.json"))(m).Validate(harness.Must(jsonschema.UnmarshalJSON(strings.NewReader(data)))(m))
}

func (m *model) try(tool, input string) (_ result, code string) {
	m.Helper()
	got := harness.Must(m.session.CallTool(m.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(input)}))(m)
	r := result{m.T, got.Content[0].(*sdk.TextContent).Text}
	for _, form := range []string{r.json, string(harness.Must(json.Marshal(got.StructuredContent))(m))} {
		if err := m.validate(m.tools[tool].OutputSchema, form); err != nil {
			m.Errorf("%s gave %s: %v", tool, form, err)
		}
	}
	if code = r.text("error.code"); got.IsError != (code != "") {
		m.Errorf("isError is %v for %s", got.IsError, r.json)
	}
	if code != "" {
		checkWording(m.T, r.text("error.detail")+" "+r.text("next_step"))
	}
	return r, code
}

func (m *model) call(tool, input string, args ...any) result {
	m.Helper()
	r, code := m.try(tool, fmt.Sprintf(input, args...))
	if code != "" {
		m.Fatalf("%s gave %s", tool, r.json)
	}
	return r
}

func (m *model) refused(want contracts.Code, tool, input string, args ...any) result {
	m.Helper()
	r, code := m.try(tool, fmt.Sprintf(input, args...))
	if code != string(want) {
		m.Fatalf("%s gave %s, want %s", tool, r.json, want)
	}
	return r
}

type result struct {
	t    *testing.T
	json string
}

// raw gives the JSON at a path such as tasks.0.fence, as it was written, or "".
func (r result) raw(path string) string {
	value := json.RawMessage(r.json)
	for step := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if i, err := strconv.Atoi(step); err == nil && json.Unmarshal(value, &list) == nil && i < len(list) {
			value = list[i]
		} else if json.Unmarshal(value, &object) == nil {
			value = object[step]
		} else {
			return ""
		}
	}
	return string(bytes.TrimSpace(value))
}

func (r result) text(path string) string {
	text := r.raw(path)
	_ = json.Unmarshal([]byte(text), &text)
	return text
}

// is takes pairs of a path and its text.
func (r result) is(pairs ...string) result {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := r.text(pairs[i]); got != pairs[i+1] {
			r.t.Errorf("%s is %q, want %q, in %s", pairs[i], got, pairs[i+1], r.json)
		}
	}
	return r
}

func (r result) says(path, part string) result {
	r.t.Helper()
	if !strings.Contains(r.text(path), part) {
		r.t.Errorf("%s lacks %q, in %s", path, part, r.json)
	}
	return r
}

// spy sees each call first, and may refuse it.
type spy struct {
	contracts.Caller
	see func(contracts.Call) error
}

func (s spy) Call(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
	if err := s.see(call); err != nil {
		return nil, err
	}
	return s.Caller.Call(ctx, call)
}

func (s spy) CallAll(ctx context.Context, calls []contracts.Call) ([]contracts.Reply, error) {
	for _, call := range calls {
		if err := s.see(call); err != nil {
			return nil, err
		}
	}
	return s.Caller.CallAll(ctx, calls)
}

func (d domain) spiedOn(lease time.Duration, see func(contracts.Call) error) *model {
	r, w, _ := d.serve(d.Context(), spy{d.node.As(d.agent("ann")), see}, lease)
	return d.connect(&sdk.IOTransport{Reader: r, Writer: w})
}
