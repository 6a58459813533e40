package listener

import (
	"crypto/tls"
	"fmt"
	"net"
	"sync"
	"time"
)

// reloadEvery is how soon a renewed certificate is used.
const reloadEvery = 10 * time.Second

// Files is a certificate that the user keeps in files, and may renew there.
type Files struct {
	certFile, keyFile string

	mu      sync.Mutex
	current *tls.Certificate
	loaded  time.Time
}

// LoadFiles reads a certificate and its key.
func LoadFiles(certFile, keyFile string) (*Files, error) {
	cert, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key must both name PEM files that belong together: %w", err)
	}
	return &Files{certFile: certFile, keyFile: keyFile, current: &cert, loaded: time.Now()}, nil
}

func (f *Files) certificate() *tls.Certificate {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.loaded) > reloadEvery {
		// Half-way through a renewal the two files do not match: the old pair stays.
		if cert, err := tls.LoadX509KeyPair(f.certFile, f.keyFile); err == nil {
			f.current = &cert
		}
		f.loaded = time.Now()
	}
	return f.current
}

// Names reports whether there is such a certificate, and it is valid for host.
func (f *Files) Names(host string) bool {
	return f != nil && f.certificate().Leaf.VerifyHostname(host) == nil
}

// TLSConfig serves the user's certificate if there is one, and else the
// swarm's. Commands on the node's own machine, which call it by an IP address
// that the user's certificate may lack, get the swarm's.
func TLSConfig(swarm func() *tls.Certificate, users *Files) *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		NextProtos: []string{"http/1.1"},
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			if users == nil {
				return swarm(), nil
			}
			cert := users.certificate()
			local, _, _ := net.SplitHostPort(hello.Conn.LocalAddr().String())
			remote, _, _ := net.SplitHostPort(hello.Conn.RemoteAddr().String())
			named := hello.ServerName != "" || cert.Leaf.VerifyHostname(local) == nil
			if !named && local == remote {
				return swarm(), nil
			}
			return cert, nil
		},
	}
}
