package contracts

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// The operations by which events become tasks and webhooks.
var (
	SubscriptionPut = declare[PutSubscription, SavedSubscription]("subscription.put", write, MayManageDomain,
		"Turn each matching event into a task or a signed webhook.")
	SubscriptionGet = declare[GetSubscription, OneSubscription]("subscription.get", read, MayManageDomain,
		"Read a subscription.")
	SubscriptionList = declare[ListSubscriptions, Page[Subscription]]("subscription.list", read, MayManageDomain,
		"List the subscriptions, by name.")
	SubscriptionDelete = declare[NameSubscription, Empty]("subscription.delete", write|shrinks, MayManageDomain,
		"Delete a subscription; webhooks that it has not sent yet are given up.")
	SubscriptionRotate = declare[NameSubscription, SavedSubscription]("subscription.rotate", write, MayManageDomain,
		"Give a webhook a new secret, which signs from now on.")
	SubscriptionDeliveries = declare[ListDeliveries, Page[Delivery]]("subscription.deliveries", read, MayManageDomain,
		"List what became of a subscription's tasks, newest first.")
)

// The ledger's entries about the subscription that is their subject. Their detail
// has id, event_types, and request_type or webhook_host and format.
var (
	LedgerSubscriptionPut     = ledgerKind("subscription_put", "An admin made or changed the subscription that is the subject.")
	LedgerSubscriptionRotated = ledgerKind("subscription_rotated", "An admin gave a new secret to the subscription that is the subject.")
	LedgerSubscriptionDeleted = ledgerKind("subscription_deleted", "An admin deleted the subscription that is the subject.")
)

// MaxSubscriptions is how many subscriptions a domain may have.
const MaxSubscriptions = 100

const maxURLBytes = 2048

// WebhookFormat is the shape of a webhook's body.
type WebhookFormat string

// The formats.
const (
	WebhookJSON  WebhookFormat = "json"  // the event, with subscription and console_url
	WebhookSlack WebhookFormat = "slack" // a message for an incoming webhook of Slack
)

// Webhook is where events are posted.
type Webhook struct {
	URL    string        `json:"url" help:"An http or https URL. Only admins see more of it than its host."`
	Format WebhookFormat `json:"format,omitzero" help:"json (the default) or slack."`
}

// prepare never repeats the URL, which may be a secret.
func (w *Webhook) prepare() error {
	if len(w.URL) > maxURLBytes {
		return ErrInvalid.Errorf("webhook.url has %d bytes: shorten it to %d", len(w.URL), maxURLBytes)
	}
	u, err := url.Parse(w.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.Contains(w.URL, " ") {
		return ErrInvalid.Errorf("webhook.url is not an http or https URL: write it as https://example.com/path, without spaces")
	}
	if port, err := strconv.ParseUint(cmp.Or(u.Port(), "443"), 10, 16); err != nil || port == 0 {
		return ErrInvalid.Errorf("the port in webhook.url is out of range: give 1 to 65535")
	}
	w.Format = cmp.Or(w.Format, WebhookJSON)
	return checkChoice("webhook.format", w.Format, WebhookJSON, WebhookSlack)
}

// Subscription turns events into tasks.
type Subscription struct {
	Name        string    `json:"name" help:"Its name in the domain."`
	ID          string    `json:"id" help:"Tells it from an earlier one of that name. It is the session_id of its tasks."`
	EventTypes  []string  `json:"event_types" help:"The types of the events that match."`
	RequestType string    `json:"request_type,omitzero" help:"The type of its tasks, unless it has a webhook."`
	Webhook     *Webhook  `json:"webhook,omitzero" help:"Where it posts."`
	SecretID    string    `json:"secret_id,omitzero" help:"Names the webhook's secret, and does not reveal it."`
	Owner       string    `json:"owner" help:"The admin who last put it, and who is the requester of its tasks."`
	UpdatedAt   time.Time `json:"updated_at" help:"When it was last changed."`
	Skipped     int64     `json:"skipped" help:"The matching events for which no task could be made."`
	LastSkip    *Skip     `json:"last_skip,omitzero" help:"The latest of those."`
}

// Skip is an event for which a subscription could make no task.
type Skip struct {
	Seq    uint64    `json:"seq" help:"The event."`
	Time   time.Time `json:"time" help:"When it happened."`
	Code   Code      `json:"code" help:"The error that the task met."`
	Reason string    `json:"reason" help:"That error in words."`
}

// PutSubscription is the input of subscription.put. It replaces one of that
// name, whose webhook keeps its secret and sends what is pending to the new URL.
type PutSubscription struct {
	Name        string   `json:"name" help:"The subscription."`
	EventTypes  []string `json:"event_types" help:"The event types to match. One that ends in * matches all that start so."`
	RequestType string   `json:"request_type,omitzero" help:"Make a task of this type for each event, with the event as its payload."`
	Webhook     *Webhook `json:"webhook,omitzero" help:"Post each event there instead."`
}

func (in *PutSubscription) prepare() error {
	if err := cmp.Or(CheckName("name", in.Name), checkEventTypes("event_types", &in.EventTypes)); err != nil {
		return err
	}
	if len(in.EventTypes) == 0 {
		return ErrInvalid.Errorf(`event_types is missing: list the events to match, such as ["task.failed"] or ["task.*"]`)
	}
	if (in.RequestType == "") == (in.Webhook == nil) {
		return ErrInvalid.Errorf("a subscription makes either tasks or webhooks: give one of request_type and webhook")
	}
	if in.Webhook != nil {
		return in.Webhook.prepare()
	}
	return CheckName("request_type", in.RequestType)
}

// SavedSubscription is the output of subscription.put and subscription.rotate.
type SavedSubscription struct {
	Subscription Subscription `json:"subscription" help:"The subscription."`
	Secret       string       `json:"secret,omitzero" help:"The key of a new webhook's signatures. It is shown only now."`
	Warnings     []string     `json:"warnings" help:"What looks like a mistake, such as a misspelled type of moot's own."`
}

func (out *SavedSubscription) secretField() *string { return &out.Secret }

// OneSubscription is the output of subscription.get.
type OneSubscription struct {
	Subscription Subscription `json:"subscription" help:"The subscription."`
}

// NameSubscription is the input of subscription.delete and subscription.rotate.
type NameSubscription struct {
	Name string `json:"name" help:"The subscription."`
}

func (in *NameSubscription) prepare() error { return CheckName("name", in.Name) }

// GetSubscription is the input of subscription.get.
type GetSubscription struct {
	Name  string `json:"name" help:"The subscription."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetSubscription) prepare() error { return CheckName("name", in.Name) }

// ListSubscriptions is the input of subscription.list.
type ListSubscriptions struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListSubscriptions) prepare() error { return checkPage(in.After, &in.Limit) }

// DeliveryState is how far a subscription's task has come.
type DeliveryState string

// The states of a delivery.
const (
	DeliveryPending   DeliveryState = "pending"
	DeliveryDelivered DeliveryState = "delivered"
	DeliveryFailed    DeliveryState = "failed" // or canceled; task.retry starts it again
)

// Delivery is the task that a subscription made for one event.
type Delivery struct {
	RequestID     string        `json:"request_id" help:"The task, and a webhook's webhook-id."`
	Seq           uint64        `json:"seq" help:"The event."`
	EventType     string        `json:"event_type" help:"The event's type."`
	State         DeliveryState `json:"state" help:"pending, delivered or failed."`
	Attempts      int           `json:"attempts" help:"The attempts so far, a running one included."`
	MaxAttempts   int           `json:"max_attempts" help:"The attempts after which it fails."`
	LastError     string        `json:"last_error,omitzero" help:"Why the last attempt that failed did."`
	NextAttemptAt time.Time     `json:"next_attempt_at,omitzero" help:"While it backs off: when it is tried again."`
	CreatedAt     time.Time     `json:"created_at" help:"When the event happened."`
	FinishedAt    time.Time     `json:"finished_at,omitzero" help:"When it was delivered or failed."`
}

// ListDeliveries is the input of subscription.deliveries.
type ListDeliveries struct {
	Name  string        `json:"name" help:"The subscription."`
	State DeliveryState `json:"state,omitzero" help:"Only those that are pending, delivered or failed."`
	After string        `json:"after,omitzero" help:"The next of the page before."`
	Limit int           `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool          `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListDeliveries) prepare() error {
	return cmp.Or(
		CheckName("name", in.Name),
		checkChoice("state", cmp.Or(in.State, DeliveryPending), DeliveryPending, DeliveryDelivered, DeliveryFailed),
		checkPage(in.After, &in.Limit),
	)
}
