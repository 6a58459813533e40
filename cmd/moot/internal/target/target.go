// Package target decides which swarm a client command calls, and as whom.
//
// A token that the user did not name goes only where it belongs: a saved
// login's to that login's addresses, and the local owner's to the local node.
//
// The package makes no compatibility promise.
package target

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/settings"
	"github.com/moot/moot/contracts"
)

// Given is what the user said, by flag, environment or file.
type Given struct {
	Addrs            []string
	Token, TokenFile string
	Domain           string
	CA               string // a file's path, or PEM itself
	DataDir          string
	AllowPlain       bool
	// Wrapped is true under a wrapper, where nothing may fall back to a person's token.
	Wrapped bool
}

// Resolve fills in what was not given: from the saved login, unless a data
// folder was named, and else from the local node.
func Resolve(ctx context.Context, given Given) (client.Config, error) {
	cfg, err := given.config()
	if err != nil {
		return cfg, err
	}
	if given.Wrapped {
		if cfg.Token == "" || len(cfg.Addrs) == 0 {
			return cfg, contracts.ErrUnauthenticated.Errorf("a wrapped command acts as its agent only: keep MOOT_ADDR and MOOT_TOKEN in its environment")
		}
		return cfg, nil
	}
	if given.DataDir == "" {
		login, err := loadLogin()
		if err != nil && (cfg.Token == "" || len(cfg.Addrs) == 0) {
			return cfg, err
		}
		if login.covers(cfg.Addrs) {
			return login.fill(cfg), nil
		}
	}
	return withLocal(ctx, cfg, given.DataDir)
}

func (given Given) config() (cfg client.Config, err error) {
	cfg = client.Config{Addrs: given.Addrs, Token: given.Token, Domain: given.Domain, AllowPlainHTTP: given.AllowPlain}
	if given.TokenFile != "" {
		if cfg.Token, err = settings.ReadSecret(given.TokenFile); err != nil {
			return cfg, contracts.ErrInvalid.Errorf("--token-file: %v", err)
		}
	}
	if strings.HasPrefix(given.CA, "-----BEGIN") {
		cfg.CA = []byte(given.CA)
	} else if given.CA != "" {
		if cfg.CA, err = os.ReadFile(given.CA); err != nil {
			return cfg, contracts.ErrInvalid.Errorf(`--ca: %v: name a file with what "moot ca" prints`, err)
		}
	}
	return cfg, nil
}

func withLocal(ctx context.Context, cfg client.Config, dataDir string) (client.Config, error) {
	local, err := findLocal(dataDir)
	switch {
	case len(cfg.Addrs) == 0 && errors.Is(err, fs.ErrNotExist):
		return cfg, notUp{contracts.ErrNoQuorum.Errorf(`no node has run in %s: start one with "moot node", or name one with --addr or "moot login"`, local.dir)}
	case len(cfg.Addrs) == 0 && err != nil:
		return cfg, err
	case err == nil && local.isAll(cfg.Addrs):
	case cfg.Token != "":
		return cfg, nil
	default:
		return cfg, contracts.ErrUnauthenticated.Errorf(`there is no token for %s: give --token or --token-file, or run "moot login"; the first token is in owner.token, in the first node's data folder`,
			strings.Join(cfg.Addrs, ", "))
	}
	cfg.Addrs = []string{local.URL}
	usersCertificate, err := local.prove(ctx)
	if err != nil {
		return cfg, err
	}
	if len(cfg.CA) == 0 && !usersCertificate && strings.HasPrefix(local.URL, "https:") {
		cfg.CA = local.CA
	}
	if cfg.Token = cmp.Or(cfg.Token, local.OwnerToken); cfg.Token == "" {
		return cfg, notUp{contracts.ErrUnauthenticated.Errorf(`there is no %s, as only a swarm's founders have it: give --token or --token-file, or run "moot login"`,
			filepath.Join(local.dir, "owner.token"))}
	}
	return cfg, nil
}

// notUp is a problem that a local node which is still starting would give too.
type notUp struct{ problem *contracts.Error }

func (e notUp) Error() string { return e.problem.Detail }
func (e notUp) Unwrap() error { return e.problem }

// MayBeStarting reports whether a moment's patience could mend an error of [Resolve].
func MayBeStarting(err error) bool {
	_, ok := errors.AsType[notUp](err)
	return ok
}

// canonical writes an address as the client reads it.
func canonical(addr string) string {
	addr = strings.TrimRight(strings.TrimSpace(addr), "/")
	if strings.Contains(addr, "://") {
		return addr
	}
	if onLoopback(addr) {
		return "http://" + addr
	}
	return "https://" + addr
}

// URLs gives addresses in full, for programs that know less than the client.
func URLs(addrs []string) []string {
	urls := make([]string, len(addrs))
	for i, addr := range addrs {
		urls[i] = canonical(addr)
	}
	return urls
}
