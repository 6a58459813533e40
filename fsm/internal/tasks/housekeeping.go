package tasks

import (
	"cmp"
	"errors"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/events"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Router makes a task of an event for each built-in agent among its receivers.
// The task has the event's type, and its envelope as the payload. An agent whom
// the event does not concern gets none.
func (s Submitter) Router(concerns func(*store.Tx, contracts.BuiltinAgent, events.Recorded) bool) events.Follower {
	pairs := map[string]contracts.BuiltinEvent{}
	for _, pair := range contracts.RoutedEvents() {
		pairs[pair.Type] = pair
	}
	return func(tx *store.Tx, e events.Recorded) error {
		pair, listed := pairs[e.Type]
		if !listed {
			return nil
		}
		for _, agent := range pair.Takers(e.Payload()) {
			if !concerns(tx, agent, e) {
				continue
			}
			err := tx.Try(func() error { return s.route(tx, e, agent, pair.Awaited) })
			// A limit is where a chain of events comes to rest.
			if _, refused := errors.AsType[*contracts.Error](err); err != nil && (pair.Awaited || !refused) {
				return err
			}
		}
		return nil
	}
}

func (s Submitter) route(tx *store.Tx, e events.Recorded, to contracts.BuiltinAgent, awaited bool) error {
	event := e.Envelope(tx)
	requester, r, err := behind(tx, event.Principal, lookUp(tx, e.Task))
	if err != nil {
		return err
	}
	call := &ops.Call{Seed: orderSeed(tx), NoTerms: true, OnBehalf: true, Caller: ops.Principal{
		Account: requester, Builtin: true, Domain: event.DomainID, Role: r.role, AllowedTypes: r.allowedTypes, Under: &ops.Mandate{Learn: r.learn},
	}}
	_, err = capacity(s).add(tx, call, &contracts.SubmitTask{
		RequestType: e.Type, RequestPayload: ops.JSON(events.Spell(event)), TraceID: event.TraceID,
		FormatVersion: 1, MaxAttempts: contracts.DefaultMaxAttempts, DedupKey: changeKey(tx, e, to, r),
	}, &Trigger{Seq: e.Seq, EventType: e.Type, DataTypes: e.DataTypes(), Cause: e.Task, receiver: to, payload: e.Payload(), awaited: awaited})
	return err
}

// behind gives the requester and the authorization of what caused an event. What
// the swarm does by itself learns nothing.
func behind(tx *store.Tx, principal string, cause *task) (requester string, r *request, err error) {
	if cause != nil && cause.builtin {
		return cause.requester, requests.Get(tx, keyOf(cause.seq)), nil
	}
	r = &request{role: contracts.RoleAgent}
	if account, err := access.ActAs(tx, principal); err == nil {
		r = &request{role: account.Role, learn: account.Learns(), allowedTypes: account.AllowedTypes}
	}
	if cause != nil {
		first := requests.Get(tx, keyOf(cause.seq))
		r.lower(first.role, first.learn)
		err = r.confine(first.allowedTypes, principal, cause.id)
	}
	return cmp.Or(principal, contracts.SystemAccount), r, err
}
