package target

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node"
)

const proofLimit = 10 * time.Second

type localNode struct {
	moot.Local
	dir string
}

func findLocal(dataDir string) (local localNode, err error) {
	if local.dir = dataDir; dataDir == "" {
		if local.dir, err = moot.DefaultDataDir(); err != nil {
			return local, err
		}
	}
	local.Local, err = moot.FindLocal(local.dir)
	return local, err
}

// isAll reports that every address is this node's.
func (l localNode) isAll(addrs []string) bool {
	return !slices.ContainsFunc(addrs, func(addr string) bool {
		return strings.Replace(canonical(addr), "://localhost:", "://127.0.0.1:", 1) != l.URL
	})
}

// prove checks that what listens at the node's last address is still that
// node: once it has stopped, anybody's program can take the port.
func (l localNode) prove(ctx context.Context) (usersCertificate bool, err error) {
	address, err := url.Parse(l.URL)
	if err != nil {
		return false, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(l.CA)
	limited, cancel := context.WithTimeout(ctx, proofLimit)
	defer cancel()
	dialer := tls.Dialer{Config: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}
	conn, err := dialer.DialContext(limited, "tcp", address.Host)
	if err == nil {
		conn.Close()
		return false, nil
	}
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	// A node with --tls-cert shows that one. Then the folder's lock tells that it runs.
	if _, foreign := errors.AsType[*tls.CertificateVerificationError](err); foreign && node.CheckFree(l.dir) != nil {
		return true, nil
	}
	return false, notUp{contracts.ErrNoQuorum.Errorf(`the node of %s does not answer at %s (%v): start it with "moot node", or name another with --addr`, l.dir, l.URL, err)}
}

func onLoopback(hostPort string) bool {
	address, err := url.Parse("//" + hostPort)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(address.Hostname())
	return err == nil && ip.IsLoopback() || strings.EqualFold(address.Hostname(), "localhost")
}
