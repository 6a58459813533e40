package subscriptions

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

type subscription struct {
	name, id, owner string
	eventTypes      []string
	requestType     string
	url, secretID   string
	format          contracts.WebhookFormat
	updatedAt       int64

	skipped    int64
	skipSeq    uint64
	skipAt     int64
	skipCode   contracts.Code
	skipReason string
}

func (s *subscription) Fields(c *store.Codec) {
	store.String(c, 1, &s.name)
	store.String(c, 2, &s.id)
	store.String(c, 3, &s.owner)
	store.Strings(c, 4, &s.eventTypes)
	store.String(c, 5, &s.requestType)
	store.String(c, 6, &s.url)
	store.String(c, 7, &s.secretID)
	store.String(c, 8, &s.format)
	store.Int(c, 9, &s.updatedAt)
	store.Int(c, 10, &s.skipped)
	store.Uint(c, 11, &s.skipSeq)
	store.Int(c, 12, &s.skipAt)
	store.String(c, 13, &s.skipCode)
	store.Remark(c, 60, &s.skipReason)
}

func (s *subscription) save(tx *store.Tx) { subscriptions.Put(tx, store.K().Tail(s.name), s) }

func (s *subscription) show() contracts.Subscription {
	out := contracts.Subscription{
		Name: s.name, ID: s.id, EventTypes: s.eventTypes, RequestType: s.requestType, SecretID: s.secretID,
		Owner: s.owner, UpdatedAt: ops.Time(s.updatedAt), Skipped: s.skipped,
	}
	if s.url != "" {
		out.Webhook = &contracts.Webhook{URL: s.url, Format: s.format}
	}
	if s.skipped > 0 {
		out.LastSkip = &contracts.Skip{Seq: s.skipSeq, Time: ops.Time(s.skipAt), Code: s.skipCode, Reason: s.skipReason}
	}
	return out
}

// detail is for the ledger, which every role reads.
func (s *subscription) detail() ops.Object {
	return ops.Object{}.Text("id", s.id).Texts("event_types", s.eventTypes).TextIfAny("request_type", s.requestType).
		TextIfAny("webhook_host", ops.HostOf(s.url)).TextIfAny("format", string(s.format))
}
