package work

import (
	"errors"
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

type eventsView struct {
	Rows  []eventRow
	Next  string
	Types []*contracts.EventType
	// Refusal says what is wrong with the filter.
	Refusal string
}

type eventRow struct {
	contracts.Event
	Subject subject
}

func listEvents(v *site.Visit) error {
	in := contracts.ListEvents{After: contracts.EventCursor(v.Query("after")), Limit: pageSize, NewestFirst: true}
	if types := v.Query("types"); types != "" {
		in.Types = []string{types}
	}
	if in.After != "" {
		v.Page().Events = nil // the past does not change
	}
	page, err := v.Client.EventList(v.Context(), in)
	view := eventsView{Next: page.Next, Types: contracts.EventTypes()}
	if errors.Is(err, contracts.ErrInvalid) {
		view.Refusal = contracts.AsError(err).Detail
	} else if err != nil {
		return err
	}
	for _, event := range page.Items {
		view.Rows = append(view.Rows, eventRow{event, subjectOf(v, event)})
	}
	return site.Render(v, "events", view)
}

func getEvent(v *site.Visit, digits string) (contracts.Event, error) {
	seq, err := strconv.ParseUint(digits, 10, 62)
	if err != nil {
		return contracts.Event{}, contracts.ErrNotFound.Errorf("%.40q is not the number of an event: the link may be cut short", digits)
	}
	page, err := v.Client.EventList(v.Context(), contracts.ListEvents{After: contracts.AfterSeq(seq + 1), Limit: 1, NewestFirst: true})
	if err != nil {
		return contracts.Event{}, err
	}
	if len(page.Items) == 0 || page.Items[0].Seq != seq {
		return contracts.Event{}, contracts.ErrNotFound.Errorf(
			"there is no event %d that you may see here: events go when their retention ends, and whatever still waits for you is in the inbox", seq)
	}
	return page.Items[0], nil
}

type eventView struct {
	eventRow
	Help string
	// Cause links to the task that cause_ref names, if it names one.
	Cause string
}

func showEvent(v *site.Visit) error {
	event, err := getEvent(v, v.Query("seq"))
	if err != nil {
		return err
	}
	v.Title = event.EventType
	view := eventView{eventRow: eventRow{event, subjectOf(v, event)}}
	if own := contracts.LookupEventType(event.EventType); own != nil {
		view.Help = own.Help()
	}
	if event.CauseRef != "" {
		if _, err := getTask(v, event.CauseRef); err == nil {
			view.Cause = v.Link("task", "id", event.CauseRef)
		}
	}
	return site.Render(v, "event", view)
}

// followEvent is where a webhook's link lands. It goes on by itself only from
// moot's own events: an account's would choose the page for the visitor.
func followEvent(v *site.Visit) error {
	event, err := getEvent(v, v.Request.PathValue("seq"))
	if err != nil {
		return err
	}
	if about := subjectOf(v, event); about.Link != "" && contracts.LookupEventType(event.EventType) != nil {
		return v.Done(about.Link)
	}
	return v.Done(v.Link("event", "seq", strconv.FormatUint(event.Seq, 10)))
}
