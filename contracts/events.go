package contracts

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
)

// The operations on a domain's events.
var (
	EventPublish = declare[PublishEvent, OneEvent]("event.publish", write, MayCoordinate,
		"Publish an event.")
	EventList = declare[ListEvents, EventPage]("event.list", read, MayReadWork,
		"List events in their order, or wait for the next.")
	EventStream = declareStream[StreamEvents]("event.stream", read, MayReadWork, "text/event-stream",
		"Follow events as they happen, as server-sent events.")
)

// Event is the envelope of something that has happened in a domain.
type Event struct {
	Seq           uint64          `json:"seq" help:"Its place in the domain's order: 1, 2, 3, without a gap."`
	Time          time.Time       `json:"time" help:"When it was recorded."`
	EventType     string          `json:"event_type" help:"What happened."`
	FormatVersion int             `json:"format_version" help:"The version of the payload's format."`
	DomainID      string          `json:"domain_id" help:"The domain."`
	Principal     string          `json:"principal" help:"The account that acted, or system for the swarm itself."`
	TraceID       string          `json:"trace_id" help:"The trace that it belongs to, or empty."`
	CauseRef      string          `json:"cause_ref" help:"What led to it, or empty. In an event about a task, that task's parent."`
	Payload       json.RawMessage `json:"payload" help:"Any JSON."`
}

// PublishEvent is the input of event.publish. A type that [ReservedEventType]
// reports is denied.
type PublishEvent struct {
	EventType     string          `json:"event_type" help:"What happened, such as order.paid."`
	FormatVersion int             `json:"format_version,omitzero" help:"The version of the payload's format (1)."`
	Payload       json.RawMessage `json:"payload,omitzero" help:"Any JSON, up to 1 MiB."`
	CauseRef      string          `json:"cause_ref,omitzero" help:"What led to it, mostly a task. The task of the call's fence, if left out."`
	TraceID       string          `json:"trace_id,omitzero" help:"That task's, or that of the call's traceparent, or 32 new hex digits, if left out."`
	DataTypes     DataTypes       `json:"data_types,omitzero" help:"The data types that it concerns. An account that is not allowed all of them does not see it."`
}

func (in *PublishEvent) prepare() error {
	return cmp.Or(
		checkEventType("event_type", in.EventType),
		checkCount("format_version", &in.FormatVersion, 1, math.MaxInt32),
		checkPayload("payload", &in.Payload),
		optionalName("cause_ref", in.CauseRef),
		optionalName("trace_id", in.TraceID),
		in.DataTypes.check(),
	)
}

// OneEvent is the output of event.publish.
type OneEvent struct {
	Event Event `json:"event" help:"The event."`
}

// ListEvents is the input of event.list.
type ListEvents struct {
	Types       []string    `json:"types,omitzero" help:"Only these types. One that ends in * stands for all that begin so."`
	After       EventCursor `json:"after,omitzero" help:"Start behind this seq, or a page's next or position, or now. The oldest event that is kept, if left out."`
	NewestFirst bool        `json:"newest_first,omitzero" help:"Begin with the latest event, or with the one before after, and go back."`
	Limit       int         `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Wait        Duration    `json:"wait,omitzero" help:"How long to wait if there is no event yet, at most 5m."`
	Stale       bool        `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListEvents) prepare() error {
	if in.NewestFirst && in.Wait != 0 {
		return ErrInvalid.Errorf("newest_first goes back in time, so there is nothing to wait for: leave out one of wait and newest_first")
	}
	return cmp.Or(checkEventTypes("types", &in.Types), in.After.check(), checkPage("", &in.Limit), checkWait("wait", in.Wait))
}

func (in *ListEvents) waitField() *Duration { return &in.Wait }

// StreamEvents is the input of event.stream. Each message has an [Event] as its
// data, and its seq as its id. Over HTTP, Last-Event-ID overrules after.
type StreamEvents struct {
	Types []string    `json:"types,omitzero" help:"Only these types. One that ends in * stands for all that begin so."`
	After EventCursor `json:"after,omitzero" help:"Start behind this seq, or now. The oldest event that is kept, if left out."`
	Wait  Duration    `json:"wait,omitzero" help:"End when there has been no event for this long, at most 5m. Never, if left out."`
}

func (in *StreamEvents) prepare() error {
	return cmp.Or(checkEventTypes("types", &in.Types), in.After.check(), checkWait("wait", in.Wait))
}

// EventPage is the output of event.list. It can be short, or even empty, and
// still have a next: one call looks at only so many events that it leaves out.
type EventPage struct {
	Items    []Event `json:"items" help:"The events, by seq: rising, or with newest_first falling."`
	Next     string  `json:"next,omitzero" help:"Pass it as after to get the next page. Absent on the last one."`
	Position uint64  `json:"position" help:"The seq up to which the page is complete. Pass it as after to get what comes later. With newest_first, the latest seq."`
}

// EventCursor is a place in a domain's events. In JSON it is a seq, as a number
// or as a string, or "now". The zero value is before the oldest that is kept.
type EventCursor string

// AfterNow is the place behind the latest event.
const AfterNow EventCursor = "now"

// AfterSeq is the place behind the event with this seq.
func AfterSeq(seq uint64) EventCursor { return EventCursor(strconv.FormatUint(seq, 10)) }

// Seq gives the seq, if the cursor is one.
func (c EventCursor) Seq() (seq uint64, ok bool) {
	seq, err := strconv.ParseUint(string(c), 10, 63)
	return seq, err == nil
}

// UnmarshalJSON reads a number or a string.
func (c *EventCursor) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*c = EventCursor(unquote(data))
	}
	return nil
}

func (c EventCursor) check() error {
	if _, ok := c.Seq(); ok || c == "" || c == AfterNow {
		return nil
	}
	return ErrInvalid.Errorf(`after is %s: give an event's seq, a page's next, or "now"`, quote(string(c)))
}

// MatchEventType reports whether any of the patterns is the type, or ends in *
// and begins as the type does. No patterns match every type.
func MatchEventType(patterns []string, eventType string) bool {
	for _, pattern := range patterns {
		if prefix, open := strings.CutSuffix(pattern, "*"); pattern == eventType || open && strings.HasPrefix(eventType, prefix) {
			return true
		}
	}
	return len(patterns) == 0
}

func checkEventType(field, name string) error {
	if strings.ContainsAny(name, "*,") || name != strings.TrimSpace(name) {
		return ErrInvalid.Errorf("%s %s has a * or a comma, or a space at its end or start, so no filter could name it: leave those out", field, quote(name))
	}
	return CheckName(field, name)
}

// checkEventTypes is for patterns. It splits them at commas, which no type has.
func checkEventTypes(field string, patterns *[]string) error {
	var split []string
	for _, list := range *patterns {
		for pattern := range strings.SplitSeq(list, ",") {
			if pattern = strings.TrimSpace(pattern); strings.Contains(strings.TrimSuffix(pattern, "*"), "*") {
				return ErrInvalid.Errorf("%s has %s: put * only at the end, as in task.*", field, quote(pattern))
			}
			if split = append(split, pattern); len(split) > maxNames {
				return ErrInvalid.Errorf("%s has more than %d names: give fewer, or end one in *", field, maxNames)
			}
		}
	}
	*patterns = split
	return checkNames(field, patterns, maxNames)
}
