package invariants

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// checkEvents holds that the final list has no gap and each publication once,
// and that each listener heard just that list, from where it began to where the
// events ended when it last asked.
func checkEvents(h history.History, report Report) {
	listed := finalEvents(h, report)
	checkPublications(h, listed, report)

	heard, goals := map[string]uint64{}, map[string]uint64{}
	for _, c := range history.Of(h, contracts.EventList) {
		if c.Err == nil && c.In.After == contracts.AfterNow {
			if _, begun := heard[c.Caller]; !begun {
				heard[c.Caller] = c.Out.Position
			}
			goals[c.Caller] = c.Out.Position
		}
	}
	for _, c := range h {
		if c.Op != contracts.EventStream.Name() {
			continue
		}
		if c.Outcome() == history.Refused {
			report("%v: %s", c, c.Err.Detail)
		}
		var page contracts.EventPage
		if c.Err == nil && json.Unmarshal(c.Output, &page) != nil {
			panic(fmt.Sprintf("%v has no page", c))
		}
		for _, event := range page.Items {
			if last := heard[c.Caller]; event.Seq != last+1 {
				report("%v gave event %d after %d", c, event.Seq, last)
			} else if !reflect.DeepEqual(event, listed[event.Seq]) {
				report("%v gave %+v, and the list has %+v", c, event, listed[event.Seq])
			}
			heard[c.Caller] = event.Seq
		}
	}
	for _, listener := range slices.Sorted(maps.Keys(goals)) {
		if heard[listener] < goals[listener] {
			report("%s heard the events up to %d, and not up to %d", listener, heard[listener], goals[listener])
		}
	}
}

func finalEvents(h history.History, report Report) map[uint64]contracts.Event {
	listed := map[uint64]contracts.Event{}
	for _, c := range history.Of(h, contracts.EventList) {
		last, isSeq := c.In.After.Seq()
		if !c.Final || !isSeq {
			continue
		}
		for _, event := range c.Out.Items {
			if event.Seq != last+1 {
				report("the list has event %d after %d", event.Seq, last)
			}
			listed[event.Seq], last = event, event.Seq
		}
	}
	return listed
}

// checkPublications relies on each publication's having a payload of its own.
func checkPublications(h history.History, listed map[uint64]contracts.Event, report Report) {
	places := map[string][]uint64{}
	for _, seq := range slices.Sorted(maps.Keys(listed)) {
		payload := string(listed[seq].Payload)
		places[payload] = append(places[payload], seq)
	}
	for _, c := range history.Of(h, contracts.EventPublish) {
		at := places[string(c.In.Payload)]
		if c.Err == nil && !slices.Equal(at, []uint64{c.Out.Event.Seq}) || len(at) > 1 || len(at) > 0 && !c.Possible() {
			report("%v was answered with seq %d, and the list has it at %v", c.Call, c.Out.Event.Seq, at)
		}
	}
}
