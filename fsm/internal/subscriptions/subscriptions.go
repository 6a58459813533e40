// Package subscriptions turns events into tasks, in the transaction that records
// them. A webhook's deliveries are tasks too, which a built-in agent does.
//
// A task that cannot be made is counted on its subscription, and never undoes
// the event. Of a webhook's secret the state has only the id.
//
// The package makes no compatibility promise.
package subscriptions

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
	"github.com/moot/moot/fsm/internal/terms"
)

var subscriptions = store.DomainTable[subscription](store.Subscriptions) // by name

// Changed is the type of the event that a subscription was put or deleted. It is
// for other areas, not for listeners.
const Changed = "subscription.changed"

// Register adds the area's operations.
func Register(r *ops.Registry) {
	ops.Write(r, contracts.SubscriptionPut, put, showSaved[contracts.PutSubscription])
	ops.Write(r, contracts.SubscriptionRotate, rotate, showSaved[contracts.NameSubscription])
	ops.Write(r, contracts.SubscriptionDelete, remove, ops.NoAnswer)
	ops.Read(r, contracts.SubscriptionGet, get)
	ops.Read(r, contracts.SubscriptionList, list)
	ops.Read(r, contracts.SubscriptionDeliveries, deliveries)
}

// saved is the receipt of a change. It has a secretID only if that is new.
type saved struct{ name, id, secretID string }

func (s *saved) Fields(c *store.Codec) {
	store.String(c, 1, &s.name)
	store.String(c, 2, &s.id)
	store.String(c, 3, &s.secretID)
}

func find(tx *store.Tx, name string) (*subscription, error) {
	if s := subscriptions.Get(tx, store.K().Tail(name)); s != nil {
		return s, nil
	}
	return nil, contracts.ErrNotFound.Errorf("there is no subscription %q in this domain: subscription.list gives the names", name)
}

func put(tx *store.Tx, c *ops.Call, in *contracts.PutSubscription) (*saved, error) {
	if err := tasks.MaySubmit(&c.Caller, in.RequestType); err != nil {
		return nil, err
	}
	if in.RequestType != "" {
		if err := terms.Request(in.RequestType).SendUnchecked(tx, c, 1); err != nil {
			return nil, err
		}
	}
	s := subscriptions.Get(tx, store.K().Tail(in.Name))
	if s == nil {
		if subscriptions.Len(tx) >= contracts.MaxSubscriptions {
			return nil, contracts.ErrConflict.Errorf(
				"the domain has the %d subscriptions that it may have: delete one, or list more event_types in one", contracts.MaxSubscriptions)
		}
		s = &subscription{name: in.Name, id: hex.EncodeToString(c.Seed[:8])}
	}
	receipt, before := &saved{name: s.name, id: s.id}, *s
	s.owner, s.eventTypes, s.requestType = c.Caller.Account, in.EventTypes, in.RequestType
	if in.Webhook == nil {
		s.url, s.format, s.secretID = "", "", ""
	} else if s.url, s.format = in.Webhook.URL, in.Webhook.Format; s.secretID == "" {
		s.secretID = hex.EncodeToString(c.Nonce[:])
		receipt.secretID = s.secretID
	}
	if tx.Encode(s) == tx.Encode(&before) {
		return receipt, nil
	}
	before.unindex(tx)
	s.index(tx)
	s.updatedAt = tx.Now
	s.save(tx)
	tx.Emit(store.Event{Type: Changed, Subject: s.name})
	ledger.Append(tx, contracts.LedgerSubscriptionPut, c.Caller.Account, s.name, s.detail())
	return receipt, nil
}

func rotate(tx *store.Tx, c *ops.Call, in *contracts.NameSubscription) (*saved, error) {
	s, err := find(tx, in.Name)
	if err != nil {
		return nil, err
	}
	if s.url == "" {
		return nil, contracts.ErrConflict.Errorf("subscription %q makes tasks, and so has no secret: name one with a webhook", s.name)
	}
	s.secretID, s.updatedAt = hex.EncodeToString(c.Nonce[:]), tx.Now
	s.save(tx)
	ledger.Append(tx, contracts.LedgerSubscriptionRotated, c.Caller.Account, s.name, s.detail())
	return &saved{s.name, s.id, s.secretID}, nil
}

func remove(tx *store.Tx, c *ops.Call, in *contracts.NameSubscription) (*store.Empty, error) {
	s, err := find(tx, in.Name)
	if err != nil {
		return nil, err
	}
	s.unindex(tx)
	subscriptions.Delete(tx, store.K().Tail(s.name))
	tx.Emit(store.Event{Type: Changed, Subject: s.name})
	ledger.Append(tx, contracts.LedgerSubscriptionDeleted, c.Caller.Account, s.name, s.detail())
	return &store.Empty{}, nil
}

func showSaved[In any](tx *store.Tx, _ *ops.Call, _ *In, receipt *saved) (*contracts.SavedSubscription, error) {
	s := subscriptions.Get(tx, store.K().Tail(receipt.name))
	if s == nil || s.id != receipt.id {
		return nil, contracts.ErrNotFound.Errorf("this call was done before, and its subscription has since been deleted: use a new idempotency key to do it again")
	}
	return &contracts.SavedSubscription{Subscription: s.show(), Secret: receipt.secretID, Warnings: warnings(s.eventTypes)}, nil
}

// warnings names the patterns that only moot's own events could match, and that none does.
func warnings(patterns []string) []string {
	var own []string
	for _, t := range contracts.EventTypes() {
		own = append(own, t.Name())
	}
	all := []string{}
	for _, pattern := range patterns {
		matches := func(name string) bool { return contracts.MatchEventType([]string{pattern}, name) }
		if contracts.ReservedEventType(pattern) && !slices.ContainsFunc(own, matches) {
			all = append(all, fmt.Sprintf("%q matches no event that this release publishes: check the name (the nearest known is %q)",
				pattern, contracts.Nearest(strings.TrimSuffix(pattern, "*"), own)))
		}
	}
	return all
}

func get(tx *store.Tx, _ *ops.Call, in *contracts.GetSubscription) (*contracts.OneSubscription, error) {
	s, err := find(tx, in.Name)
	if err != nil {
		return nil, err
	}
	return &contracts.OneSubscription{Subscription: s.show()}, nil
}

func list(tx *store.Tx, _ *ops.Call, in *contracts.ListSubscriptions) (*contracts.Page[contracts.Subscription], error) {
	pager := ops.NewPager[contracts.Subscription](in.Limit)
	for _, s := range subscriptions.After(tx, nil, store.Parts(in.After)) {
		if !pager.Add(s.show(), s.name, ops.TextSize(s.eventTypes...)+ops.TextSize(s.name, s.owner, s.requestType, s.url, s.skipReason)+512) {
			break
		}
	}
	return pager.Page(), nil
}

func deliveries(tx *store.Tx, _ *ops.Call, in *contracts.ListDeliveries) (*contracts.Page[contracts.Delivery], error) {
	s, err := find(tx, in.Name)
	if err != nil {
		return nil, err
	}
	return tasks.Deliveries(tx, s.id, in)
}
