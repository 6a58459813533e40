package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
)

const (
	defaultPatience = 10 * time.Second
	// With the longest wait, a call must end before its made-up key does.
	maxPatience = 3 * time.Minute
)

// Config says how to reach a swarm.
type Config struct {
	// Addrs are the URLs of nodes. The client uses the first until it fails,
	// then the next. A bare host:port is HTTP on loopback, and HTTPS elsewhere.
	Addrs []string
	// Token is the account's bearer token.
	Token string
	// Domain is "default" if empty.
	Domain string
	// CA holds, as PEM, the authorities to trust in place of the system's.
	// "moot ca" prints the swarm's own.
	CA []byte
	// AllowPlainHTTP lets the token go unencrypted to other machines.
	AllowPlainHTTP bool
	// Patience is how long a call is tried again after it began to fail (10s,
	// at most 3m). However short it is, a call gets a try for each address.
	Patience time.Duration
}

// Dial gives a client that speaks HTTP. It checks cfg, and connects only when
// it is called. Close it when done.
//
// Calls ride out elections and the loss of nodes. One that hangs costs about a
// second. Until some node has answered, though, a call fails as soon as every
// address has refused it, since the addresses are then most likely wrong.
//
// When a call is cancelled, the client releases any task or lock that is
// granted to it all the same. A call [WithKey] keeps its grant, for the repeat
// to collect.
func Dial(cfg Config) (*Client, error) {
	token := strings.TrimSpace(cfg.Token)
	switch {
	case len(cfg.Addrs) == 0:
		return nil, contracts.ErrInvalid.Errorf("no address is given: give the URL of a node, such as http://127.0.0.1:7400")
	case token == "":
		return nil, contracts.ErrUnauthenticated.Errorf("no token is given: the first one is in owner.token, in the data folder of the first node")
	case strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r == 0x7f }):
		return nil, contracts.ErrInvalid.Errorf("the token has a line break or another control character: give the token alone")
	case cfg.Patience < 0 || cfg.Patience > maxPatience:
		return nil, contracts.ErrInvalid.Errorf("patience is %v: give at most 3m, and repeat the call under a key of your own to try for longer", cfg.Patience)
	}
	transport, err := newTransport(cfg.CA)
	if err != nil {
		return nil, err
	}
	r := &remote{
		transport: transport,
		header: http.Header{
			"Authorization": {"Bearer " + token},
			"Content-Type":  {"application/json"},
			"User-Agent":    {"moot-go"},
		},
		patience:  cmp.Or(cfg.Patience, defaultPatience),
		recalling: make(chan struct{}, 32),
	}
	for _, addr := range cfg.Addrs {
		base, err := parseAddr(addr, cfg.AllowPlainHTTP)
		if err != nil {
			return nil, err
		}
		r.nodes = append(r.nodes, newNode(base, len(cfg.Addrs) == 1))
	}
	r.open, r.beginClose = context.WithCancelCause(context.Background())
	r.life, r.endLife = context.WithCancel(context.Background())
	c := New(r, cfg.Domain)
	c.dialed = r
	return c, nil
}

// newTransport speaks HTTP/1.1 only, where each request has a connection to
// itself: a probe is not stuck behind the request that it asks about.
func newTransport(ca []byte) (*http.Transport, error) {
	secure := &tls.Config{MinVersion: tls.VersionTLS12, ClientSessionCache: tls.NewLRUClientSessionCache(0)}
	if len(ca) > 0 {
		secure.RootCAs = x509.NewCertPool()
		if !secure.RootCAs.AppendCertsFromPEM(ca) {
			return nil, contracts.ErrInvalid.Errorf(`the CA holds no certificate in PEM form: use what "moot ca" prints`)
		}
	}
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSClientConfig:     secure,
		TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: 1024,
		IdleConnTimeout:     30 * time.Second,
		DisableCompression:  true,
		WriteBufferSize:     16 << 10,
	}, nil
}

func parseAddr(addr string, allowPlain bool) (string, error) {
	addr = strings.TrimSpace(addr)
	if strings.ContainsAny(addr, "@?#") {
		// Not shown, since that part may be a secret.
		return "", contracts.ErrInvalid.Errorf("an address has a user, a query or a fragment: give only scheme, host and port, and the token by itself")
	}
	full := addr
	if !strings.Contains(addr, "://") {
		full = "//" + addr
	}
	u, err := url.Parse(full)
	if err != nil || u.Hostname() == "" || u.Scheme != "" && u.Scheme != "http" && u.Scheme != "https" {
		return "", contracts.ErrInvalid.Errorf("the address %q is not an HTTP URL: write it like http://127.0.0.1:7400", addr)
	}
	local := isLoopback(u.Hostname())
	switch {
	case u.Scheme == "" && local:
		u.Scheme = "http"
	case u.Scheme == "":
		u.Scheme = "https"
	case u.Scheme == "http" && !local && !allowPlain:
		return "", contracts.ErrInvalid.Errorf("%q would carry the token unencrypted to another machine: use https, or allow plain HTTP if the network is trusted", addr)
	}
	return strings.TrimRight(u.String(), "/"), nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}
