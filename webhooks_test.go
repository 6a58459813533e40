package moot_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/moot/moot"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestAWebhookThatTheGuardHeldBackIsSentAfterARestoreUnderItsSecret(t *testing.T) {
	var (
		verifier       atomic.Pointer[standardwebhooks.Webhook]
		posts, trusted atomic.Int32
	)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		posts.Add(1)
		if body, err := io.ReadAll(r.Body); err == nil && verifier.Load().Verify(body, r.Header) == nil {
			trusted.Add(1)
		}
	}))
	defer receiver.Close()

	c := owner(t, start(t, local(t)))
	saved := must(c.SubscriptionPut(t.Context(), contracts.PutSubscription{
		Name: "s", EventTypes: []string{"bell"}, Webhook: &contracts.Webhook{URL: receiver.URL},
	}))(t)
	verifier.Store(must(standardwebhooks.NewWebhook(saved.Secret))(t))
	must(c.EventPublish(t.Context(), contracts.PublishEvent{EventType: "bell"}))(t)
	harness.Eventually(t, "a refusal", func() error {
		d := must(c.SubscriptionDeliveries(t.Context(), contracts.ListDeliveries{Name: "s"}))(t).Items[0]
		if !strings.Contains(d.LastError, "--allow-private-targets") {
			return fmt.Errorf("the delivery is %+v", d)
		}
		return nil
	})
	if posts.Load() != 0 {
		t.Fatal("a node without the setting posted to loopback")
	}

	backup := must(c.SwarmBackup(t.Context(), contracts.Empty{}))(t)
	defer backup.Close()
	cfg := local(t)
	cfg.AllowPrivateTargets = true
	must(moot.Restore(t.Context(), backup, cfg.DataDir))(t)
	start(t, cfg)
	harness.Eventually(t, "a signed post", func() error {
		if trusted.Load() == 0 {
			return errors.New("there is none")
		}
		return nil
	})
}
