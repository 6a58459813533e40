package identity

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func authority(t *testing.T, secret Secret) *Authority {
	t.Helper()
	ca, err := NewAuthority(secret)
	must(t, err)
	return ca
}

func credentials(t *testing.T, ca *Authority, key *Key, incarnation string) *Credentials {
	t.Helper()
	issued, err := ca.Credentials(key, incarnation)
	must(t, err)
	return issued
}

func TestMembersRecogniseEachOther(t *testing.T) {
	secret, key := NewSecret(), NewKey()
	ours, theirs := authority(t, secret), authority(t, secret)
	for _, incarnation := range []string{"", NewIncarnation(), "odd/one ?#%"} {
		leaf := credentials(t, theirs, key, incarnation).Certificate.Leaf
		got, err := ours.Pin().Verify([]*x509.Certificate{leaf, theirs.certificate})
		if want := (Member{ID: key.ID(), Incarnation: incarnation}); err != nil || got != want {
			t.Errorf("Verify() = %v, %v, want %v", got, err, want)
		}
	}
}

func TestVerifyRefuses(t *testing.T) {
	ours, other := authority(t, NewSecret()), authority(t, NewSecret())
	member := credentials(t, ours, NewKey(), "one").Certificate.Leaf
	stranger := credentials(t, other, NewKey(), "one").Certificate.Leaf
	misnamed := credentials(t, ours, &Key{private: NewKey().private, id: NewKey().ID()}, "one").Certificate.Leaf
	api, err := ours.ServerCertificate([]string{"localhost"}, time.Now())
	must(t, err)
	for name, c := range map[string]struct {
		chain []*x509.Certificate
		want  error
	}{
		"no chain":              {nil, ErrNotMember},
		"no CA":                 {[]*x509.Certificate{member}, ErrNotMember},
		"another swarm":         {[]*x509.Certificate{stranger, other.certificate}, ErrOtherSwarm},
		"not signed by its CA":  {[]*x509.Certificate{stranger, ours.certificate}, ErrOtherSwarm},
		"another key's id":      {[]*x509.Certificate{misnamed, ours.certificate}, ErrNotMember},
		"the API's certificate": {[]*x509.Certificate{api.Leaf, ours.certificate}, ErrNotMember},
		"the CA itself":         {[]*x509.Certificate{ours.certificate, ours.certificate}, ErrNotMember},
	} {
		if _, err := ours.Pin().Verify(c.chain); !errors.Is(err, c.want) {
			t.Errorf("%s: %v, want %v", name, err, c.want)
		}
	}
}

func TestClientTrustsTheAPIThoughItsClockIsMonthsOff(t *testing.T) {
	secret, now := NewSecret(), time.Now()
	certificate, err := authority(t, secret).ServerCertificate([]string{"127.0.0.1", "[::1]", "Swarm.Example.", "*.nodes.example"}, now)
	must(t, err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.StartTLS()
	defer server.Close()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority(t, secret).PEM())

	for name, days := range map[string]int{"": 0, "::1": -89, "swarm.example": 299, "a.nodes.example": 1} {
		clock := func() time.Time { return now.AddDate(0, 0, days) }
		conn, err := tls.DialWithDialer(new(net.Dialer), "tcp", server.Listener.Addr().String(),
			&tls.Config{RootCAs: roots, ServerName: name, Time: clock})
		if err != nil {
			t.Fatalf("as %q after %d days: %v", name, days, err)
		}
		must(t, conn.Close())
	}
	if certificate.Leaf.VerifyHostname("other.example") == nil {
		t.Error("the certificate covers a name that it was not given")
	}
}

func TestBadServerNameNamesTheFlag(t *testing.T) {
	ca := authority(t, NewSecret())
	for _, names := range [][]string{nil, {""}, {"https://host"}, {"host:7400"}, {"a b"}, {"bücher.example"}, {"a..b"}} {
		if _, err := ca.ServerCertificate(names, time.Now()); err == nil || !strings.Contains(err.Error(), "--tls-name") {
			t.Errorf("%q: %v", names, err)
		}
	}
}
