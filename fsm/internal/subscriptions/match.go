package subscriptions

import (
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/events"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

// deliveryAttempts last more than a day at the sender's back-off.
const deliveryAttempts = 40

// patterns has each subscription's event types, by shelf, pattern and name. A
// whole type has a shelf to itself, and wildcards share one by their first byte.
var patterns = store.DomainTable[store.Empty](store.SubscribedTypes)

func shelfOf(pattern string) string {
	if strings.HasSuffix(pattern, "*") {
		return pattern[:1] + "*"
	}
	return pattern
}

func (s *subscription) patternKey(pattern string) store.Key {
	return store.K().Str(shelfOf(pattern)).Str(pattern).Tail(s.name)
}

func (s *subscription) index(tx *store.Tx) {
	for _, pattern := range s.eventTypes {
		patterns.Put(tx, s.patternKey(pattern), &store.Empty{})
	}
}

func (s *subscription) unindex(tx *store.Tx) {
	for _, pattern := range s.eventTypes {
		patterns.Delete(tx, s.patternKey(pattern))
	}
}

// matching gives the names of the subscriptions to a type, in order.
func matching(tx *store.Tx, eventType string) (names []string) {
	if _, some := patterns.First(tx, nil); some == nil {
		return nil
	}
	for _, shelf := range [...]string{eventType, shelfOf(eventType + "*"), shelfOf("*")} {
		for key := range patterns.Scan(tx, store.K().Str(shelf)) {
			if contracts.MatchEventType([]string{key.Str()}, eventType) {
				names = append(names, key.Tail())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Wanted reports whether the transaction's domain subscribes to a type of event.
func Wanted(tx *store.Tx, eventType string) bool { return len(matching(tx, eventType)) > 0 }

// Follower makes a task of an event for each subscription that it matches.
func Follower(r *ops.Registry, submitter tasks.Submitter) events.Follower {
	return func(tx *store.Tx, e events.Recorded) error {
		names := matching(tx, e.Type)
		if len(names) == 0 {
			return nil
		}
		event := e.Envelope(tx)
		// moot's own events are small, so only a publisher can meet this.
		if len(event.Payload)*len(names) > contracts.MaxBatchBytes {
			return contracts.ErrTooLarge.Errorf("%d subscriptions would each copy the payload of %d bytes, and together they may have %d: pass a reference",
				len(names), len(event.Payload), contracts.MaxBatchBytes)
		}
		task := contracts.SubmitTask{RequestPayload: ops.JSON(events.Spell(event)), TraceID: event.TraceID}
		for _, name := range names {
			s := subscriptions.Get(tx, store.K().Tail(name))
			// It is not counted as skipped, which would tell of it.
			if len(e.DataTypes()) > 0 && s.excludes(tx, e) {
				continue
			}
			refused := contracts.AsError(r.Explain(tx.Try(func() error {
				_, err := submitter.Submit(tx, s.order(task, e))
				return err
			})))
			if refused != nil {
				s.skipped, s.skipSeq, s.skipAt, s.skipCode, s.skipReason = s.skipped+1, e.Seq, tx.Now, refused.Code, refused.Detail
				s.save(tx)
			}
		}
		return nil
	}
}

// excludes reports an event whose label hides it from the subscription's owner.
func (s *subscription) excludes(tx *store.Tx, e events.Recorded) bool {
	owner, err := access.ActAs(tx, s.owner)
	return err == nil && !owner.Sees(e.DataTypes())
}

func (s *subscription) order(task contracts.SubmitTask, e events.Recorded) tasks.Order {
	if task.RequestType = s.requestType; s.url != "" {
		task.RequestType, task.MaxAttempts = contracts.RequestDeliverWebhook, deliveryAttempts
	}
	return tasks.Order{
		Account: s.owner, Needs: contracts.SubscriptionPut.Permission(), Task: task, BySwarm: s.url != "",
		Trigger: &tasks.Trigger{Subscription: s.name, SubscriptionID: s.id, Seq: e.Seq, EventType: e.Type, Cause: e.Task, DataTypes: e.DataTypes()},
	}
}
