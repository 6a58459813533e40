package identity

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The API's certificate stays under the 398 days that the strictest browsers take.
// It starts in the past for the sake of callers whose clocks differ from the node's.
const (
	day               = 24 * time.Hour
	serverValidBefore = 90 * day
	serverValidAfter  = 300 * day
)

var hostName = regexp.MustCompile(`^(\*\.)?[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$`)

// ServerCertificate issues the certificate of the HTTP API, for the given host
// names and IP addresses. It has a key of its own and names no member, so the
// cluster port never admits it.
func (a *Authority) ServerCertificate(names []string, now time.Time) (tls.Certificate, error) {
	if len(names) == 0 {
		return tls.Certificate{}, errors.New("the API's certificate needs a name: give one with --tls-name")
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "moot API"},
		NotBefore:   now.Add(-serverValidBefore),
		NotAfter:    now.Add(serverValidAfter),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if err := addServerName(template, name); err != nil {
			return tls.Certificate{}, err
		}
	}
	// P-256, because browsers do not accept Ed25519.
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("make the API's key: %w", err)
	}
	return a.issue(template, key)
}

// CheckServerName reports whether ServerCertificate would take name.
func CheckServerName(name string) error { return addServerName(&x509.Certificate{}, name) }

func addServerName(template *x509.Certificate, name string) error {
	if ip, err := netip.ParseAddr(strings.Trim(name, "[]")); err == nil {
		template.IPAddresses = append(template.IPAddresses, ip.Unmap().AsSlice())
		return nil
	}
	host := strings.ToLower(strings.TrimSuffix(name, "."))
	if len(host) > 253 || !hostName.MatchString(host) {
		return fmt.Errorf("%q cannot be in a certificate: --tls-name takes an IP address or an ASCII host name, with no scheme or port", name)
	}
	template.DNSNames = append(template.DNSNames, host)
	return nil
}
