package identity

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"time"
)

// The CA's and the members' certificates are valid for all time, because a machine
// whose clock is years off must still reach its swarm. The end is RFC 5280's date
// for "never".
var (
	validFrom  = time.Date(1970, 1, 1, 0, 0, 0, 0, time.UTC)
	validUntil = time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)
)

// Pin identifies a swarm's CA: the SHA-256 of its public key.
type Pin [sha256.Size]byte

// Authority is a swarm's CA. Every member derives the same one from the secret.
type Authority struct {
	key         *ecdsa.PrivateKey
	certificate *x509.Certificate
}

// NewAuthority derives the CA of the swarm with this secret.
func NewAuthority(secret Secret) (*Authority, error) {
	key, err := deriveAuthorityKey(secret)
	if err != nil {
		return nil, fmt.Errorf("derive CA key: %w", err)
	}
	// Serial and key id are given, as crypto/x509's own choices vary by Go release.
	template := &x509.Certificate{
		SerialNumber:          new(big.Int).SetBytes(secret.derive("CA serial")[:16]),
		SubjectKeyId:          secret.derive("CA key id")[:20],
		Subject:               pkix.Name{CommonName: "moot swarm " + secret.SwarmID()},
		NotBefore:             validFrom,
		NotAfter:              validUntil,
		KeyUsage:              x509.KeyUsageCertSign,
		BasicConstraintsValid: true,
		IsCA:                  true,
		MaxPathLenZero:        true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), repeatableSigner{key})
	if err != nil {
		return nil, fmt.Errorf("make CA certificate: %w", err)
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, fmt.Errorf("read CA certificate: %w", err)
	}
	return &Authority{key: key, certificate: certificate}, nil
}

// deriveAuthorityKey tries again for the one value in 2^32 that is no P-256 key.
func deriveAuthorityKey(secret Secret) (key *ecdsa.PrivateKey, err error) {
	for attempt := range 8 {
		key, err = ecdsa.ParseRawPrivateKey(elliptic.P256(), secret.derive(fmt.Sprintf("CA key %d", attempt)))
		if err == nil {
			break
		}
	}
	return key, err
}

// repeatableSigner signs as in RFC 6979, so that the CA's certificate has the
// same bytes on every node.
type repeatableSigner struct{ *ecdsa.PrivateKey }

func (s repeatableSigner) Sign(_ io.Reader, digest []byte, opts crypto.SignerOpts) ([]byte, error) {
	return s.PrivateKey.Sign(nil, digest, opts)
}

// PEM is the CA's certificate, as "moot ca" prints it.
func (a *Authority) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate.Raw})
}

// Pin is what an invite says about the CA.
func (a *Authority) Pin() Pin { return pinOf(a.certificate) }

func pinOf(ca *x509.Certificate) Pin { return sha256.Sum256(ca.RawSubjectPublicKeyInfo) }

// issue returns a chain that ends with the CA, which is how an invite's holder
// gets the key behind its pin.
func (a *Authority) issue(template *x509.Certificate, key crypto.Signer) (tls.Certificate, error) {
	template.KeyUsage = x509.KeyUsageDigitalSignature
	template.BasicConstraintsValid = true
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, key.Public(), a.key)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("issue certificate: %w", err)
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("read issued certificate: %w", err)
	}
	return tls.Certificate{Certificate: [][]byte{der, a.certificate.Raw}, PrivateKey: key, Leaf: leaf}, nil
}
