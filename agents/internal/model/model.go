// Package model asks a domain's language model, if it has one, for a plan or a
// sentence. The model computes nothing: its plan is checked against the tables
// and the question, and its sentence is for the caller to guard.
//
// No byte leaves that the policy's egress does not allow, and no call is made
// before the swarm has counted its worst case as spent.
//
// The package makes no compatibility promise.
package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// The errors of Draft and Word wrap one of these. After any of them the built-in
// way answers. Their texts are fit for whoever asked: they name no server, no cell
// and none of the model's words.
var (
	// ErrNone is no fault, and needs no note: the domain has no model, or its
	// policy does not let the model do this.
	ErrNone = errors.New("no language model is used")
	// ErrUnavailable is for a model that is down, slow or over the cap.
	ErrUnavailable = errors.New("the language model is not available")
	// ErrUnusable is for a model that declined, or whose answer failed a check.
	ErrUnusable = errors.New("the language model's answer was not used")
)

// Unseal gives the API key of a domain's policy.
type Unseal func(domain, url, sealed string) (string, error)

// Model reaches the models of all domains. It holds no state, and may be shared.
type Model struct {
	web    *http.Client
	unseal Unseal
}

// New takes the client of package outbound.
func New(web *http.Client, unseal Unseal) *Model { return &Model{web, unseal} }

// line is the way to one domain's model, under one revision of its policy.
type line struct {
	*Model
	swarm      *client.Client
	policy     *contracts.LLMPolicy
	sealedKey  string
	slowerThan time.Duration
	prompts    []contracts.Asset
}

// instructions adds the prompts that the swarm has adopted to moot's own. Whatever
// they say, an answer gets the same checks.
func (l *line) instructions(own string, use contracts.PromptUse) string {
	for _, prompt := range l.prompts {
		if prompt.For == use {
			own += "\n\n" + prompt.Text
		}
	}
	return own
}

// open needs a job's client. It writes nothing to the log.
func (m *Model) open(ctx context.Context, c *client.Client, needs contracts.Egress) (*line, error) {
	access, err := client.Do(ctx, c, contracts.LLMOpen, contracts.Empty{})
	switch p := access.Policy; {
	case err != nil:
		return nil, fmt.Errorf("%w: its policy could not be read", ErrUnavailable)
	case p == nil || p.Egress != needs && p.Egress != contracts.EgressValues:
		return nil, ErrNone
	case access.Unavailable != "":
		return nil, fmt.Errorf("%w: %s", ErrUnavailable, access.Unavailable)
	}
	return &line{m, c, access.Policy, access.SealedKey, time.Duration(access.SlowerThan), access.Prompts}, nil
}
