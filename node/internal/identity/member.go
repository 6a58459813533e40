package identity

import (
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net/url"
	"strings"
)

// A member's certificate names it as moot://ID/INCARNATION.
const memberScheme = "moot"

// Why Verify refuses a chain.
var (
	ErrOtherSwarm = errors.New("the certificate is from another swarm")
	ErrNotMember  = errors.New("the certificate is not that of a member")
)

// Member is what a cluster certificate proves.
type Member struct {
	ID          string
	Incarnation string // empty while it is founding
}

// Credentials are what a member shows on the cluster port, and checks others by.
type Credentials struct {
	Member
	Pin         Pin
	Certificate tls.Certificate
}

// Credentials issues the cluster certificate of the node with this key.
func (a *Authority) Credentials(key *Key, incarnation string) (*Credentials, error) {
	certificate, err := a.issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: "moot member " + key.id},
		NotBefore:   validFrom,
		NotAfter:    validUntil,
		URIs:        []*url.URL{{Scheme: memberScheme, Host: key.id, Path: "/" + incarnation}},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}, key.private)
	if err != nil {
		return nil, err
	}
	return &Credentials{Member: Member{ID: key.id, Incarnation: incarnation}, Pin: a.Pin(), Certificate: certificate}, nil
}

// Verify says which member of the pinned swarm a TLS peer's chain belongs to.
func (p Pin) Verify(chain []*x509.Certificate) (Member, error) {
	if len(chain) != 2 {
		return Member{}, ErrNotMember
	}
	leaf, ca := chain[0], chain[1]
	public, ok := leaf.PublicKey.(ed25519.PublicKey)
	if !ok || len(leaf.URIs) != 1 {
		return Member{}, ErrNotMember
	}
	name := leaf.URIs[0]
	if name.Scheme != memberScheme || name.Host != idOf(public) {
		return Member{}, ErrNotMember
	}
	if pinOf(ca) != p || leaf.CheckSignatureFrom(ca) != nil {
		return Member{}, ErrOtherSwarm
	}
	return Member{ID: name.Host, Incarnation: strings.TrimPrefix(name.Path, "/")}, nil
}
