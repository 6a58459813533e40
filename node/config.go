package node

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/address"
	"github.com/moot/moot/node/internal/identity"
	"github.com/moot/moot/node/policy"
)

const (
	minOwnerToken = 32
	maxNameBytes  = 63
	maxLabels     = 100
)

// Config describes one member. The fields that the root package's Config also
// has are documented there.
type Config struct {
	DataDir, Name              string
	ClusterAddr, AdvertiseAddr string
	Invite                     string
	Peers                      []string
	Secret, OwnerToken         string
	Replica, NoAgents          bool
	Labels                     map[string]string
	Capacity                   map[string]int
	VotePolicy                 string
	TLSNames                   []string
	LibraryMetrics, Tracing    bool
	Tables                     Tables
	DiskReserve                uint64

	// API is where the HTTP API listens, and APIPlain that it needs no TLS.
	API      netip.AddrPort
	APIPlain bool
	// PublicURL starts sign-in links and ping URLs, in place of the node's own.
	PublicURL string

	Release string
	Logger  *slog.Logger
	Clock   func() time.Time
}

// settings is a Config that was checked, before anything is touched.
type settings struct {
	Config
	invite      *identity.Invite
	secret      *identity.Secret
	firstPolicy *policy.Policy
}

func check(cfg Config) (settings, error) {
	s := settings{Config: cfg}
	s.Logger = cmp.Or(s.Logger, slog.New(slog.DiscardHandler))
	if s.Clock == nil {
		s.Clock = time.Now
	}
	var err error
	s.firstPolicy, err = policy.Load(s.VotePolicy)
	return s, cmp.Or(err, s.checkProfile(), s.checkAddresses(), s.checkSecrets())
}

func (s *settings) checkProfile() error {
	if s.Name != "" && (len(s.Name) > maxNameBytes || contracts.CheckName("name", s.Name) != nil) {
		return fmt.Errorf("--name %.80q will not do: use at most %d bytes of printable text", s.Name, maxNameBytes)
	}
	if len(s.Labels) > maxLabels || len(s.Capacity) > maxLabels {
		return fmt.Errorf("too many of --label or --capacity: give at most %d of each", maxLabels)
	}
	for key, value := range s.Labels {
		if err := cmp.Or(contracts.CheckName("the key of --label", key), contracts.CheckName("the value of --label "+key, value)); err != nil {
			return errors.New(contracts.AsError(err).Detail)
		}
	}
	for key, amount := range s.Capacity {
		if contracts.CheckName("key", key) != nil || amount < 0 {
			return fmt.Errorf("--capacity %q=%d will not do: give a name and a whole number from 0, such as gpu=2", key, amount)
		}
	}
	return nil
}

func (s *settings) checkAddresses() (err error) {
	if s.ClusterAddr != "" {
		if strings.HasPrefix(s.ClusterAddr, ":") && !strings.HasPrefix(s.ClusterAddr, "::") {
			s.ClusterAddr = "0.0.0.0" + s.ClusterAddr
		}
		if s.ClusterAddr, err = address.WithPort("--cluster", s.ClusterAddr, address.ClusterPort); err != nil {
			return err
		}
	}
	if s.AdvertiseAddr != "" {
		// Port 0 stands for the one that is bound.
		if s.AdvertiseAddr, err = address.WithPort("--advertise", s.AdvertiseAddr, "0"); err != nil {
			return err
		}
		if addr, err := netip.ParseAddrPort(s.AdvertiseAddr); err == nil && addr.Addr().IsUnspecified() {
			return fmt.Errorf("--advertise %s reaches no machine: give the address at which the others reach this one", addr.Addr())
		}
	}
	s.Peers = slices.Clone(s.Peers)
	for i, peer := range s.Peers {
		if s.Peers[i], err = address.WithPort("--peers", strings.TrimSpace(peer), address.ClusterPort); err != nil {
			return err
		}
	}
	slices.Sort(s.Peers)
	s.Peers = slices.Compact(s.Peers)
	for _, name := range s.TLSNames {
		if err := identity.CheckServerName(name); err != nil {
			return fmt.Errorf("--tls-name: %w", err)
		}
	}
	return nil
}

func (s *settings) checkSecrets() error {
	if s.Invite != "" {
		invite, err := identity.ParseInvite(s.Invite)
		if err != nil {
			return err
		}
		s.invite = &invite
	}
	if s.Secret != "" {
		secret, err := identity.ParseSecret(s.Secret)
		if err != nil {
			return err
		}
		s.secret = &secret
	}
	s.OwnerToken = strings.TrimSpace(strings.TrimPrefix(s.OwnerToken, "\ufeff"))
	odd := func(r rune) bool { return r <= ' ' || r > '~' }
	switch {
	case s.OwnerToken != "" && (len(s.OwnerToken) < minOwnerToken || len(s.OwnerToken) > 512 || strings.ContainsFunc(s.OwnerToken, odd)):
		return fmt.Errorf(`the owner's token must be one word of %d to 512 ASCII characters: "moot keygen" prints one`, minOwnerToken)
	case s.invite != nil && (s.secret != nil || s.OwnerToken != ""):
		return errors.New("an invite joins a swarm that exists: leave out --secret-file and --owner-token-file")
	}
	return nil
}
