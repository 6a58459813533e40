package contracts

import (
	"maps"
	"slices"
	"strings"
)

// The types of the events that moot itself publishes about tasks, leases, locks
// and domains. Their payloads hold ids and statuses, never a task's content.
var (
	EventTaskDone = declareEvent("task.done", MayReadWork, "request_id request_type result_status",
		"A task is done as ok or partial.")
	EventTaskFailed = declareEvent("task.failed", MayReadWork, "request_id request_type result_status",
		"A task is done as failed, and will not be tried again.")
	EventTaskCanceled = declareEvent("task.canceled", MayReadWork, "request_id request_type",
		"A task was canceled.")
	EventTaskRetried = declareEvent("task.retried", MayReadWork, "request_id request_type",
		"A finished task was queued again by task.retry.")
	EventChoiceOpened = declareEvent("choice.opened", MayReadWork, "request_id request_type result_status",
		"A task waits for an answer.")
	EventChoiceAnswered = declareEvent("choice.answered", MayReadWork, "request_id request_type",
		"A task got its answer, and is queued again.")
	EventLeaseExpired = declareEvent("lease.expired", MayReadWork, "request_id request_type",
		"The principal let the lease of a task run out.")
	EventLockExpired = declareEvent("lock.expired", MayReadWork, "name",
		"The principal let its hold on a lock run out.")
	EventLockBroken = declareEvent("lock.broken", MayReadWork, "name",
		"An admin broke a lock.")
	EventDomainChanged = declareEvent("domain.changed", MayViewDomain, "name",
		"The domain's settings were changed.")
	EventRoleAssigned = declareEvent("role.assigned", MayManageDomain, "account",
		"An account was given a role in the domain.")
)

// EventType describes a type of event that moot itself publishes.
type EventType struct {
	name, help string
	permission Permission
	fields     []string
}

// eventTypes is complete once the package is initialized, and never changes.
var eventTypes = map[string]*EventType{}

// declareEvent is all that it takes for an emitted event to be recorded. Its
// first field names the subject, which is the payload of one that has no other.
func declareEvent(name string, permission Permission, fields, help string) *EventType {
	eventTypes[name] = &EventType{name, help, permission, strings.Fields(fields)}
	return eventTypes[name]
}

// EventTypes lists the types that moot itself publishes, by name.
func EventTypes() []*EventType {
	return slices.SortedFunc(maps.Values(eventTypes), func(a, b *EventType) int { return strings.Compare(a.name, b.name) })
}

// LookupEventType gives one of moot's own types, or nil.
func LookupEventType(name string) *EventType { return eventTypes[name] }

// Name is the event_type, such as "task.done".
func (t *EventType) Name() string { return t.name }

// Help says in one sentence what has happened.
func (t *EventType) Help() string { return t.help }

// Permission is the row of the matrix that is needed to see such an event.
func (t *EventType) Permission() Permission { return t.permission }

// Fields names the fields of the payload. The first is what the event is about.
func (t *EventType) Fields() []string { return slices.Clone(t.fields) }

// reservedNamespaces are kept for moot's own use, so that a later release takes no name away.
var reservedNamespaces = strings.Fields(`approval choice conflict contract domain evaluation finding gate knowledge lease ledger lock
	moot proposal quarantine question_set reputation role schedule subscription table task webhook`)

// ReservedEventType reports whether only moot may publish events of a type.
func ReservedEventType(name string) bool {
	namespace, _, dotted := strings.Cut(name, ".")
	return eventTypes[name] != nil || dotted && slices.Contains(reservedNamespaces, namespace)
}
