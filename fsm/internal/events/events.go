// Package events keeps each domain's events: those that accounts publish, and
// those that handlers emit under a type which contracts declares.
//
// A domain's events are numbered without a gap, and leave oldest first. Most
// are task.done, so that type has a table of its own and needs no index.
//
// The package makes no compatibility promise.
package events

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/retention"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/terms"
	"github.com/moot/moot/fsm/internal/timers"
)

var (
	tasksDone = store.DomainTable[record](store.EventsOfTasksDone) // by seq, without their type
	others    = store.DomainTable[record](store.Events)            // by seq
	byType    = store.DomainTable[store.Empty](store.EventsByType) // the others, by type and seq
	spans     = store.DomainTable[span](store.EventSpans)          // one row

	taskDone = contracts.EventTaskDone.Name()
)

type record struct {
	time           int64
	kind           string
	version        int // zero for 1
	principal      string
	traceID, cause string
	payload        string
	label          []string
}

func (r *record) Fields(c *store.Codec) {
	store.Int(c, 1, &r.time)
	store.String(c, 2, &r.kind)
	store.Int(c, 3, &r.version)
	store.String(c, 4, &r.principal)
	store.String(c, 5, &r.traceID)
	store.String(c, 6, &r.cause)
	store.String(c, 7, &r.payload)
	store.Strings(c, 8, &r.label)
}

func (r *record) eventType() string { return cmp.Or(r.kind, taskDone) }

func (r *record) show(domain string, seq uint64) contracts.Event {
	return contracts.Event{
		Seq: seq, Time: ops.Time(r.time), EventType: r.eventType(), FormatVersion: max(r.version, 1), DomainID: domain,
		Principal: cmp.Or(r.principal, contracts.SystemAccount), TraceID: r.traceID, CauseRef: r.cause, Payload: ops.JSON(r.payload),
	}
}

// span says which events a domain has: those above gone, up to last.
type span struct {
	gone, last uint64
}

func (s *span) Fields(c *store.Codec) {
	store.Uint(c, 1, &s.gone)
	store.Uint(c, 2, &s.last)
}

func keyOf(seq uint64) store.Key { return store.K().Uint(seq) }

// Recorded is an event that has just been given its place.
type Recorded struct {
	Seq  uint64
	Type string
	// Task is the request_id of the task that caused it, or empty: the task that
	// it is about, or else the one that its cause_ref or its call's fence names.
	Task string
	// Published tells an account's event from one of moot's own.
	Published bool

	record *record
}

// Payload returns the event's payload, or nil.
func (r Recorded) Payload() json.RawMessage { return ops.JSON(r.record.payload) }

// DataTypes returns the event's label.
func (r Recorded) DataTypes() contracts.DataTypes { return r.record.label }

// Envelope returns the event as listeners get it. It costs a read.
func (r Recorded) Envelope(tx *store.Tx) contracts.Event {
	return r.record.show(access.Settings(tx).Name, r.Seq)
}

// Spell writes an event as listeners get it, in a spelling that no release of
// a JSON library changes.
func Spell(e contracts.Event) string {
	payload := "null"
	if e.Payload != nil {
		payload = string(e.Payload)
	}
	return ops.Object{}.Number("seq", int64(e.Seq)).Text("time", e.Time.Format(time.RFC3339Nano)).Text("event_type", e.EventType).
		Number("format_version", int64(e.FormatVersion)).Text("domain_id", e.DomainID).Text("principal", e.Principal).
		Text("trace_id", e.TraceID).Text("cause_ref", e.CauseRef).JSON("payload", payload).String()
}

// Follower is given each event in the transaction that records it, bound to its
// domain. Its error undoes the event and its cause. It is on the way of every
// task, so it has to be cheap when it has nothing to do.
type Follower func(*store.Tx, Recorded) error

// Area is the events, with what they need from higher areas.
type Area struct {
	// Cause gives the id and trace of the task that causeRef names, or else of
	// the one that the call's fence holds, or nothing.
	Cause     func(tx *store.Tx, c *ops.Call, causeRef string) (task, traceID string)
	Followers []Follower
}

// Register adds the area's operations.
func (a *Area) Register(r *ops.Registry) {
	ops.Write(r, contracts.EventPublish, a.publish, showPublished)
	ops.Ask(r, contracts.EventPublish, askPublish)
	ops.Read(r, contracts.EventList, list)
}

// Record is the reaction that keeps the events whose types are declared.
func (a *Area) Record(tx *store.Tx, e store.Event) error {
	declared := contracts.LookupEventType(e.Type)
	if declared == nil || e.Domain == store.Swarm {
		return nil
	}
	if e.Payload == "" {
		e.Payload = ops.Object{}.Text(declared.Fields()[0], e.Subject).String()
	}
	return a.Add(tx, e)
}

// Add records an event of moot's own at once, whatever its type.
func (a *Area) Add(tx *store.Tx, e store.Event) error {
	_, err := a.add(tx, &record{kind: e.Type, principal: e.Principal, traceID: e.TraceID, cause: e.CauseRef, payload: e.Payload, label: e.DataTypes}, e.Task, false)
	return err
}

func (a *Area) add(tx *store.Tx, r *record, task string, published bool) (seq uint64, err error) {
	s := spans.GetOrZero(tx, nil)
	if s.last++; s.last == s.gone+1 {
		retention.Keep(tx, timers.EventRetention)
	}
	spans.Put(tx, nil, s)

	recorded := Recorded{Seq: s.last, Type: r.kind, Task: task, Published: published, record: r}
	if r.time = tx.Now; r.kind == taskDone {
		r.kind = ""
		tasksDone.Insert(tx, keyOf(s.last), r)
	} else {
		others.Insert(tx, keyOf(s.last), r)
		byType.Insert(tx, store.K().Str(r.kind).Uint(s.last), &store.Empty{})
		tx.WakeAll(anyOther(tx))
	}
	tx.WakeAllOnce(waitKey(tx, recorded.Type))
	for _, follow := range a.Followers {
		if err := follow(tx, recorded); err != nil {
			return 0, err
		}
	}
	return recorded.Seq, nil
}

func waitKey(tx *store.Tx, eventType string) store.WaitKey {
	return tx.Domain().WaitKey(store.Events, eventType)
}

// anyOther is woken by every event but task.done.
func anyOther(tx *store.Tx) store.WaitKey { return waitKey(tx, "*") }

// Sees decides whether a principal may see events of a type, in the
// transaction's domain. Every way in which an event leaves asks here, and then
// looks at its label.
func Sees(tx *store.Tx, p *ops.Principal, eventType string) bool {
	if own := contracts.LookupEventType(eventType); own != nil && !p.May(own.Permission()) {
		return false
	}
	return p.May(contracts.EventList.Permission()) && terms.Event(eventType).Reaches(tx, p)
}
