package identity

import (
	"crypto/x509"
	"log/slog"
	"testing"
	"time"
)

func TestTheAPIsCertificateFollowsTheClockAndTheAddresses(t *testing.T) {
	ca, now, names := authority(t, NewSecret()), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), []string{"10.0.0.1"}
	roots := x509.NewCertPool()
	roots.AddCert(ca.certificate)
	renewer, err := NewRenewer(ca, func() []string { return names }, func() time.Time { return now }, slog.New(slog.DiscardHandler))
	must(t, err)
	for _, c := range []struct {
		what    string
		passes  time.Duration
		name    string
		renewed bool
	}{
		{"29 days", 29 * day, "10.0.0.1", false},
		{"30 days", day, "10.0.0.1", true},
		{"a new address", lookEvery, "10.0.0.2", true},
		{"a clock that is set back a little", -time.Hour, "10.0.0.2", false},
		{"a clock that is set back by years", -4000 * day, "10.0.0.2", true},
		{"a long sleep", 5000 * day, "10.0.0.2", true},
	} {
		before := renewer.Certificate()
		now, names = now.Add(c.passes), []string{c.name}
		after := renewer.Certificate()
		if _, err := after.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: c.name, CurrentTime: now}); err != nil || (after != before) != c.renewed {
			t.Errorf("after %s: renewed %t, %v", c.what, after != before, err)
		}
		if life := after.Leaf.NotAfter.Sub(after.Leaf.NotBefore); life > 398*day {
			t.Errorf("browsers refuse a certificate that lasts %v", life)
		}
	}
}
