package identity

import (
	"crypto/tls"
	"log/slog"
	"slices"
	"sync"
	"time"
)

const (
	renewAfter = 30 * day
	// lookEvery is how soon a new address or a corrected clock is noticed.
	lookEvery = 5 * time.Second
)

// Renewer keeps the API's certificate current. It renews when it is asked for
// the certificate, so it needs no timer, and none can be late after a sleep.
type Renewer struct {
	authority *Authority
	names     func() []string
	clock     func() time.Time
	logger    *slog.Logger

	mu             sync.Mutex
	current        *tls.Certificate
	named          []string
	issued, looked time.Time
}

// NewRenewer issues the first certificate. names gives the machine's, in a fixed order.
func NewRenewer(authority *Authority, names func() []string, clock func() time.Time, logger *slog.Logger) (*Renewer, error) {
	r := &Renewer{authority: authority, names: names, clock: clock, logger: logger}
	r.looked = r.now()
	return r, r.issue(names(), r.looked)
}

// now is the wall clock alone, as certificates are judged by that.
func (r *Renewer) now() time.Time { return r.clock().Round(0) }

// Certificate gives one that is valid now, for the names that the machine has now.
func (r *Renewer) Certificate() *tls.Certificate {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := r.now()
	if now.Sub(r.looked).Abs() < lookEvery {
		return r.current
	}
	r.looked = now
	if names, age := r.names(), now.Sub(r.issued); age >= renewAfter || age < -day || !slices.Equal(names, r.named) {
		if err := r.issue(names, now); err != nil {
			r.logger.Warn("cannot renew the API's certificate, so the old one stays: check this machine's clock", "error", err)
		}
	}
	return r.current
}

func (r *Renewer) issue(names []string, now time.Time) error {
	certificate, err := r.authority.ServerCertificate(names, now)
	if err == nil {
		r.current, r.named, r.issued = &certificate, names, now
	}
	return err
}
