// Package wrap makes any program an agent: it runs the program for a task or
// under a lock, and ends it when the lease ends; or runs it once it is approved.
//
// The program gets an agent's token, and never a person's.
//
// The package makes no compatibility promise.
package wrap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/settings"
	"github.com/moot/moot/cmd/moot/internal/target"
	"github.com/moot/moot/contracts"
)

// Variables that a wrapper sets and the command line reads.
const (
	AgentVariable   = "MOOT_AGENT"
	FenceVariable   = "MOOT_FENCE"
	RequestVariable = "MOOT_REQUEST_ID"
)

// How long a wrapper that is ending tries to hand back a lease or a token.
const partingLimit = 3 * time.Second

// Agent is the account that a wrapper acts as.
type Agent struct {
	Name   string
	Client *client.Client

	config  client.Config
	hidden  []string // variables that the program does not get
	person  *client.Client
	secret  string // the person's token
	tokenID string // of the token that was made for this run
}

// Become acts as cfg's account if that is an agent. For a person it makes a
// token of the agent called name, and that agent if there is none. The
// variables of the settings called hidden are kept from the programs.
func Become(ctx context.Context, cfg client.Config, name string, hidden []string) (_ *Agent, err error) {
	a := &Agent{config: cfg}
	for _, setting := range hidden {
		a.hidden = append(a.hidden, settings.Variable(setting))
	}
	if a.Client, err = client.Dial(cfg); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = a.Close() // the first error says more
		}
	}()
	self, err := a.Client.AccountWhoami(ctx, contracts.Whoami{})
	if err != nil {
		return nil, err
	}
	if a.Name = self.Account.Name; self.Account.Kind == contracts.KindAgent {
		if name != "" && name != a.Name {
			return nil, contracts.ErrInvalid.Errorf("the token is that of the agent %q, which cannot act as %q: leave out --as", a.Name, name)
		}
		return a, nil
	}
	a.person, a.secret = a.Client, strings.TrimSpace(cfg.Token)
	a.Name = cmp.Or(name, defaultName(self.Account.Name, a.person.Domain()))
	return a, a.enlist(ctx)
}

// defaultName is the same on every run, so the agent finds its private state again.
func defaultName(person, domain string) string {
	if domain == contracts.DefaultDomain && !strings.Contains(person, "@") {
		return person + "-agent"
	}
	return person + "-agent@" + domain
}

func (a *Agent) enlist(ctx context.Context) error {
	created, refusal := a.person.AgentCreate(ctx, contracts.CreateAgent{Name: a.Name})
	if refusal == nil {
		return a.use(created.Token, created.TokenID)
	}
	if !errors.Is(refusal, contracts.ErrConflict) && !errors.Is(refusal, contracts.ErrDenied) {
		return refusal
	}
	token, err := a.person.TokenCreate(ctx, contracts.CreateToken{Account: a.Name})
	switch {
	case !errors.Is(err, contracts.ErrDenied) && !errors.Is(err, contracts.ErrNotFound):
	case errors.Is(refusal, contracts.ErrDenied):
		return contracts.ErrDenied.Errorf(`a wrapper acts as an agent, and only an admin of the domain can make one: ask for a token from "moot agent create"`)
	default:
		return contracts.ErrDenied.Errorf("the account %q is not an agent of yours: pick another name with --as", a.Name)
	}
	if err != nil {
		return err
	}
	if err := a.use(token.Token, token.ID); err != nil {
		return err
	}
	self, err := a.Client.AccountWhoami(ctx, contracts.Whoami{})
	switch {
	case err != nil:
	case self.Account.Kind != contracts.KindAgent:
		err = contracts.ErrInvalid.Errorf("%q is a person, and a wrapper acts only as an agent: pick another name with --as", a.Name)
	case !slices.ContainsFunc(self.Roles, func(role contracts.Assignment) bool { return role.Domain == a.person.Domain() }):
		_, err = a.person.RoleAssign(ctx, contracts.AssignRole{Account: a.Name, Role: contracts.RoleAgent})
	}
	return err
}

func (a *Agent) use(token, id string) error {
	a.config.Token, a.tokenID = token, id
	own, err := client.Dial(a.config)
	if err == nil {
		a.Client = own
	}
	return err
}

// Close revokes the token that was made for this run.
func (a *Agent) Close() error {
	if a.person == nil {
		return a.Client.Close()
	}
	defer a.person.Close()
	if a.Client != a.person {
		a.Client.Close()
	}
	if a.tokenID == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), partingLimit)
	defer cancel()
	_, err := a.person.TokenRevoke(ctx, contracts.RevokeToken{ID: a.tokenID})
	if err != nil && !errors.Is(err, contracts.ErrNotFound) {
		return fmt.Errorf(`the agent's token is still valid (%w): end it with "moot token revoke %s"`, err, a.tokenID)
	}
	return nil
}

// environment is ours without the settings and the person's token, and with
// the agent's own. Of a name that is there twice, os/exec takes the last.
func (a *Agent) environment(fence uint64, more ...string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return slices.Contains(a.hidden, name) || a.secret != "" && strings.Contains(value, a.secret)
	})
	env = append(env,
		"MOOT_ADDR="+strings.Join(target.URLs(a.config.Addrs), ","),
		"MOOT_TOKEN="+a.config.Token,
		"MOOT_DOMAIN="+a.Client.Domain(),
		AgentVariable+"="+a.Name,
		FenceVariable+"="+strconv.FormatUint(fence, 10),
	)
	if len(a.config.CA) > 0 {
		env = append(env, "MOOT_CA="+string(a.config.CA))
	}
	if a.config.AllowPlainHTTP {
		env = append(env, "MOOT_ALLOW_PLAIN=true")
	}
	return append(env, more...)
}

// killGrace is how long a program has between SIGTERM and SIGKILL once its
// lease is lost. A hold gives up a tenth of a term before the swarm does.
func killGrace(lease time.Duration) time.Duration {
	return min(cmp.Or(lease, contracts.DefaultLease)/20, stopGrace)
}

// stopGrace is that time when the wrapper is told to stop.
const stopGrace = 5 * time.Second
