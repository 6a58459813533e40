// Package webhooks is the built-in agent that posts a subscription's events,
// signed as Standard Webhooks. A delivery is a task, so the swarm keeps it
// through retries and the death of a sender. Neither the URL's path nor the
// receiver's words reach a task or a log.
//
// The package makes no compatibility promise.
package webhooks

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/agents/internal/outbound"
	"github.com/moot/moot/contracts"
)

// Slots is how many deliveries a node has under way at most. It is more than all
// the subscriptions of one domain can hold.
const Slots = 512

const (
	timeLimit        = 15 * time.Second
	maxResponseBytes = 64 << 10
	maxBackOff       = time.Hour
)

// Sender does deliveries.
type Sender struct {
	HTTP                 *http.Client
	Secret               func(id string) string
	PublicURL, UserAgent string
}

// Deliver is the handler of [contracts.RequestDeliverWebhook]. It reads the
// subscription for each attempt, so that a mended URL or a new secret applies.
func (s *Sender) Deliver(ctx context.Context, job *agents.Job) (agents.Result, error) {
	found, err := job.Client().SubscriptionGet(ctx, contracts.GetSubscription{Name: job.Subscription})
	to := found.Subscription
	switch {
	case err != nil && !errors.Is(err, contracts.ErrNotFound):
		return agents.Result{}, agents.RetryAfter(fmt.Errorf("read the subscription: %w", err), backOff(job.Attempt))
	case to.ID != job.Request.Requester.SessionID || to.Webhook == nil:
		return agents.Result{}, agents.Permanent(errors.New("its subscription was deleted, or has no webhook any more"))
	}
	body, err := render(to, job.Request.RequestPayload, s.PublicURL)
	if err != nil {
		return agents.Result{}, agents.Permanent(err)
	}
	asked, err := s.post(ctx, to, job.Request.RequestID, body)
	return agents.Result{}, agents.RetryAfter(err, max(backOff(job.Attempt), asked))
}

// post makes one attempt. With an error it gives the pause that the receiver asked for.
func (s *Sender) post(ctx context.Context, to contracts.Subscription, id string, body []byte) (time.Duration, error) {
	ctx, stop := context.WithTimeout(ctx, timeLimit)
	defer stop()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, to.Webhook.URL, bytes.NewReader(body))
	if err != nil {
		return 0, errors.New("the webhook's URL cannot be used: put the subscription again with another")
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", s.UserAgent)
	if err := sign(req.Header, s.Secret(to.SecretID), id, body); err != nil {
		return 0, fmt.Errorf("sign the webhook: %w", err)
	}
	resp, err := s.HTTP.Do(req)
	if err != nil {
		return 0, fmt.Errorf("%s: %s", req.URL.Host, explain(err))
	}
	defer resp.Body.Close()
	// The status decides. The body is read only so that the connection can be used again.
	defer time.AfterFunc(time.Second, stop).Stop()
	_, _ = io.CopyN(io.Discard, resp.Body, maxResponseBytes)

	answer := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", req.URL.Host, resp.StatusCode, http.StatusText(resp.StatusCode)))
	switch resp.StatusCode / 100 {
	case 2:
		return 0, nil
	case 3:
		answer += ", and no redirect is followed: put the subscription again with the final URL"
	}
	return outbound.RetryAfter(resp.Header.Get("Retry-After"), time.Now()), errors.New(answer)
}

func sign(header http.Header, secret, id string, body []byte) error {
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return err
	}
	now := time.Now()
	signature, err := signer.Sign(id, now, body)
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return err
}

// explain repeats only errors that cannot quote the URL or the receiver's answer.
func explain(err error) string {
	if errors.Is(err, outbound.ErrPrivate) {
		return outbound.ErrPrivate.Error()
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return "its name cannot be resolved: " + lookup.Err
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Err.Error()
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return certificate.Error()
	}
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		return fmt.Sprintf("no answer in time; the limit is %v", timeLimit)
	}
	return "it closed the connection, or its answer was not valid: check the URL's scheme and port"
}

// backOff doubles from a second, with up to a tenth more so that retries spread out.
func backOff(attempt int) time.Duration {
	pause := min(time.Second<<min(attempt-1, 20), maxBackOff)
	return pause + rand.N(pause/10)
}
