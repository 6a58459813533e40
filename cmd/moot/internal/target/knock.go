package target

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	knockLimit   = 3 * time.Second
	maxKnockText = 4096
)

// Silence is why an address leads to no node that serves, and what to do.
type Silence struct{ Detail, Remedy string }

// Knock asks each address whether it is ready, and explains those that are not.
// It sends no token.
func Knock(ctx context.Context, cfg client.Config) []Silence {
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(cfg.CA) > 0 {
		secure.RootCAs = x509.NewCertPool()
		secure.RootCAs.AppendCertsFromPEM(cfg.CA)
	}
	caller := &http.Client{
		Timeout: knockLimit, Transport: &http.Transport{TLSClientConfig: secure, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	silences := make([]Silence, len(cfg.Addrs))
	var knocking sync.WaitGroup
	for i, addr := range URLs(cfg.Addrs) {
		knocking.Go(func() { silences[i] = knock(ctx, caller, addr) })
	}
	knocking.Wait()
	return slices.DeleteFunc(silences, func(s Silence) bool { return s == Silence{} })
}

func knock(ctx context.Context, caller *http.Client, addr string) Silence {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, addr+"/readyz", nil)
	if err != nil {
		return Silence{err.Error(), "give --addr a URL such as https://ash:7400"}
	}
	response, err := caller.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return Silence{fmt.Sprintf("no node answers at %s: %v", addr, failed.Err), remedyFor(failed)}
	}
	if err != nil {
		return Silence{err.Error(), "check --addr"}
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxKnockText)) // a part will do
	says := strings.Join(strings.Fields(string(body)), " ")
	switch response.StatusCode {
	case http.StatusOK:
		return Silence{}
	case http.StatusServiceUnavailable:
		var problem contracts.Error
		if json.Unmarshal(body, &problem) == nil && problem.Detail != "" {
			says = problem.Detail
		}
		return Silence{fmt.Sprintf("the node at %s is not ready: %s", addr, says),
			"start the other members, and let TCP and UDP through between their cluster ports; then run this again"}
	}
	return Silence{fmt.Sprintf("what answers at %s is no node's API: %s: %.120s", addr, response.Status, says),
		"give --addr a node's --http address, port 7400 by default; behind a proxy, check where that sends the calls"}
}

func remedyFor(err *url.Error) string {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "set the clocks of this machine and of that one right, and the node renews its certificate; if it has --tls-cert, renew that file"
	}
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return "call the node by a name in its certificate, or start it with --tls-name for this one"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return `give --ca a file with what "moot ca" prints on a member, and check that the port is the API's, 7400 by default`
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "correct the host name in --addr, or give an IP address"
	}
	if err.Timeout() {
		return "see that the machine is up and its node is not paused, and let TCP through to that port in every firewall on the way"
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return "start the node there; if it runs, give it --http 0.0.0.0:7400, since it listens on loopback until told otherwise"
	}
	return "check the scheme and the port in --addr: a node's API is https:// from other machines, on port 7400 by default"
}
