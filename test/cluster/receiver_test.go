package cluster

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// hookPath stands for the part of a webhook's URL that is a secret.
const hookPath = "/services/T0/not-for-logs"

// receiver is a subscription to the events of its own name, and its server.
type receiver struct {
	t                  *testing.T
	client             *client.Client
	name, addr, secret string

	mu   sync.Mutex
	seen []post
}

type post struct {
	path   string
	header http.Header
	body   []byte
}

func (p post) id() string { return p.header.Get("webhook-id") }

func subscribe(t *testing.T, c *client.Client, name string, format contracts.WebhookFormat) *receiver {
	r := &receiver{t: t, client: c, name: name, addr: harness.FreeAddr()}
	r.secret = must(c.SubscriptionPut(t.Context(), contracts.PutSubscription{
		Name: name, EventTypes: []string{name + "*"}, Webhook: &contracts.Webhook{URL: "http://" + r.addr + hookPath, Format: format},
	}))(t).Secret
	return r
}

// listen starts the server. answer is told how many posts came before.
func (r *receiver) listen(answer func(w http.ResponseWriter, req *http.Request, before int)) *receiver {
	server := &httptest.Server{Listener: must(net.Listen("tcp", r.addr))(r.t), Config: &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			body, err := io.ReadAll(req.Body)
			if err != nil {
				return
			}
			r.mu.Lock()
			before := len(r.seen)
			r.seen = append(r.seen, post{req.URL.Path, req.Header, body})
			r.mu.Unlock()
			answer(w, req, before)
		}),
	}}
	server.Start()
	r.t.Cleanup(func() {
		_ = server.Config.Close() // it ends the answers that hang
		server.Close()
	})
	return r
}

func accept(http.ResponseWriter, *http.Request, int) {}

func (r *receiver) publish(payload string) contracts.Event {
	return must(r.client.EventPublish(r.t.Context(), contracts.PublishEvent{EventType: r.name, Payload: json.RawMessage(payload)}))(r.t).Event
}

// posts waits for at least n, and gives all so far.
func (r *receiver) posts(n int) (seen []post) {
	r.t.Helper()
	harness.Eventually(r.t, "posts to "+r.name, func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		if seen = slices.Clone(r.seen); len(seen) < n {
			return fmt.Errorf("there are %d of %d", len(seen), n)
		}
		return nil
	})
	return seen
}

func (r *receiver) verify(p post) error {
	return must(standardwebhooks.NewWebhook(r.secret))(r.t).Verify(p.body, p.header)
}

// await waits until the subscription has n deliveries, and ok accepts each.
func (r *receiver) await(n int, ok func(contracts.Delivery) bool) (all []contracts.Delivery) {
	r.t.Helper()
	harness.Eventually(r.t, "the deliveries of "+r.name, func() error {
		page, err := r.client.SubscriptionDeliveries(r.t.Context(), contracts.ListDeliveries{Name: r.name, Limit: 1000})
		if all = page.Items; err == nil && (len(all) != n || slices.ContainsFunc(all, func(d contracts.Delivery) bool { return !ok(d) })) {
			err = fmt.Errorf("they are %+v", all)
		}
		return err
	})
	return all
}

// awaitDelivered also checks that each of n deliveries came, signed, and nothing else.
func (r *receiver) awaitDelivered(n int) []post {
	r.t.Helper()
	all := r.await(n, func(d contracts.Delivery) bool { return d.State == contracts.DeliveryDelivered })
	seen, ids := r.posts(n), map[string]bool{}
	for _, p := range seen {
		known := slices.ContainsFunc(all, func(d contracts.Delivery) bool { return d.RequestID == p.id() })
		if err := r.verify(p); err != nil || !known || p.path != hookPath {
			r.t.Errorf("a post to %s has the id %q: %v", p.path, p.id(), err)
		}
		ids[p.id()] = true
	}
	if len(ids) != n {
		r.t.Errorf("%d of %d deliveries came", len(ids), n)
	}
	return seen
}
