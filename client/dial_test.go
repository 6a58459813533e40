package client_test

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Dial connects to nothing, so these addresses are only parsed.
func TestDialChecksItsConfig(t *testing.T) {
	for _, tc := range []struct {
		cfg  client.Config
		want string
	}{
		{client.Config{Token: "t"}, "no address"},
		{client.Config{Addrs: []string{"localhost:1"}}, "no token"},
		{client.Config{Addrs: []string{"localhost:1"}, Token: "a\nb"}, "line break"},
		{client.Config{Addrs: []string{"localhost:1"}, Token: "t", CA: []byte("x")}, "PEM"},
		{client.Config{Addrs: []string{"localhost:1"}, Token: "t", Patience: time.Hour}, "patience"},
		{client.Config{Addrs: []string{"ftp://localhost"}, Token: "t"}, "not an HTTP URL"},
		{client.Config{Addrs: []string{""}, Token: "t"}, "not an HTTP URL"},
		{client.Config{Addrs: []string{"http://me:hunter2@localhost"}, Token: "t"}, "has a user"},
		{client.Config{Addrs: []string{"localhost:1", "http://node.invalid"}, Token: "t"}, "unencrypted"},
		{client.Config{Addrs: []string{"http://localhost.invalid"}, Token: "t"}, "unencrypted"},
		{client.Config{Addrs: []string{"http://node.invalid"}, Token: "t", AllowPlainHTTP: true}, ""},
		{client.Config{Addrs: []string{"node.invalid:7400", " http://[::1]:1/ "}, Token: "t\n"}, ""},
	} {
		c, err := client.Dial(tc.cfg)
		if err == nil {
			must(t, c.Close())
		}
		if (err == nil) != (tc.want == "") || err != nil && (!strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%q: got %v, want %q", tc.cfg.Addrs, err, tc.want)
		}
	}
}

func TestTLSTrustsOnlyTheGivenCA(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer t" {
			_, _ = io.WriteString(w, `{"results":[{"output":{}}]}`)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	try := func(addr string, ca []byte) error {
		c, err := client.Dial(client.Config{Addrs: []string{addr}, Token: "t", CA: ca})
		must(t, err)
		defer c.Close()
		return put(t.Context(), c, "k")
	}
	must(t, try(server.URL, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	for addr, advice := range map[string]string{
		server.URL:                      "moot ca",
		server.Listener.Addr().String(): "scheme",
		strings.Replace(newFake(t, echo).URL, "http", "https", 1): "does not speak TLS",
	} {
		err := try(addr, nil)
		wantError(t, err, contracts.ErrInvalid)
		if !strings.Contains(err.Error(), advice) {
			t.Errorf("%s: %v does not mention %q", addr, err, advice)
		}
	}
}

func TestNoRedirectIsFollowed(t *testing.T) {
	elsewhere := newFake(t, echo)
	n := newFake(t, func(w http.ResponseWriter, r *http.Request, _ []contracts.Call) {
		http.Redirect(w, r, elsewhere.URL+"/v1/batch", http.StatusTemporaryRedirect)
	})
	wantError(t, put(t.Context(), dial(t, 0, n), "k"), contracts.ErrInvalid)
	if len(elsewhere.calls()) != 0 || len(n.calls()) != 1 {
		t.Errorf("the node got %d calls, and the redirect's target %d", len(n.calls()), len(elsewhere.calls()))
	}
}

func TestCloseEndsAndRefusesCalls(t *testing.T) {
	n := newFake(t, hanging)
	c := dial(t, 0, n)
	done := start(func() error { return put(t.Context(), c, "k") })
	until(t, "the call has arrived", func() bool { return len(n.calls()) == 1 })
	must(t, c.In("other").Close())
	wantError(t, <-done, client.ErrClosed, contracts.ErrOutcomeUnknown)
	wantError(t, put(t.Context(), c, "k"), client.ErrClosed)
}
