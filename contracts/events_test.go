package contracts

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"
)

func TestBadEventInputsNameTheirCause(t *testing.T) {
	for _, c := range []struct {
		op          *Operation
		input, says string
	}{
		{EventPublish.Operation, `{}`, "event_type is missing"},
		{EventPublish.Operation, `{"event_type": "a.*"}`, "no filter could name it"},
		{EventPublish.Operation, `{"event_type": "a,b"}`, "no filter could name it"},
		{EventPublish.Operation, `{"event_type": " task.done"}`, "no filter could name it"},
		{EventPublish.Operation, `{"event_type": "a\nid: 7"}`, "control character"},
		{EventList.Operation, `{"types": ["*.done"]}`, "only at the end"},
		{EventList.Operation, `{"types": ["a,"]}`, "a name in types is missing"},
		{EventList.Operation, `{"types": ["` + strings.Repeat("a,", 101) + `"]}`, "more than 100"},
		{EventList.Operation, `{"after": -1}`, "give an event's seq"},
		{EventList.Operation, `{"after": 1.5}`, "give an event's seq"},
		{EventStream.Operation, `{"after": "latest"}`, `"now"`},
		{EventStream.Operation, `{"after": [1]}`, "give an event's seq"},
	} {
		if _, err := c.op.Decode([]byte(c.input)); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.80s gave %v, want %q", c.input, err, c.says)
		}
	}
}

func TestTheBuiltinAgentsEventsListTheFieldsOfTheirPayloads(t *testing.T) {
	for payload, events := range map[reflect.Type][]*EventType{
		reflect.TypeFor[TableEvent]():      {EventConnectivityBuilt, EventDataUpdated, EventStructureChanged, EventConfirmedReuse},
		reflect.TypeFor[ConceptEvent]():    {EventMeaningChanged, EventNodeStateChanged},
		reflect.TypeFor[MeaningConflict](): {EventMeaningConflict},
		reflect.TypeFor[MeaningQuestion](): {EventDeliberationQuestion},
		reflect.TypeFor[Suggestion]():      {EventExploratoryQuestion},
		reflect.TypeFor[Progress]():        {EventProgress},
	} {
		sent, listed := map[string]bool{}, map[string]bool{}
		for field := range payload.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			sent[name] = true
		}
		for _, event := range events {
			for _, name := range event.Fields() {
				listed[name] = true
			}
		}
		if !maps.Equal(sent, listed) {
			t.Errorf("%v has %v, and its events list %v", payload, sent, listed)
		}
	}
}

func TestTheManualHasEachEventTypeAndReservedName(t *testing.T) {
	data, err := os.ReadFile("../docs/events.md")
	if err != nil {
		t.Fatal(err)
	}
	manual := strings.ReplaceAll(string(data), "\r", "")
	table := "| type | payload | permission | meaning |\n|---|---|---|---|\n"
	for _, e := range EventTypes() {
		table += fmt.Sprintf("| `%s` | `%s` | `%s` | %s |\n", e.Name(), strings.Join(e.Fields(), "`, `"), e.Permission(), e.Help())
	}
	for _, want := range []string{
		table + "\n",
		"begins with `" + strings.Join(reservedNamespaces, ".`, `") + ".`;",
	} {
		if !strings.Contains(manual, want) {
			t.Errorf("docs/events.md should have:\n%s", want)
		}
	}
}
