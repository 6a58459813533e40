package main

import (
	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

func (a *app) event() *cobra.Command {
	rows := table(a, "SEQ TIME TYPE PRINCIPAL PAYLOAD", eventRow)
	return group("event", "Publish events, and follow what happens in a domain", "moot event publish order.paid '{\"order\": 17}'\nmoot event tail",
		operation(a, contracts.EventPublish, verb{"publish TYPE [JSON]", "event_type payload", "moot event publish order.paid '{\"order\": 17}'"},
			func(out contracts.OneEvent) {
				a.screen.Fields("seq", count(out.Event.Seq), "type", out.Event.EventType, "time", moment(out.Event.Time))
			}),
		operation(a, contracts.EventList, verb{"list [TYPES...]", "types", "moot event list\nmoot event list 'task.*' --all"},
			func(page contracts.EventPage) { rows(contracts.Page[contracts.Event]{Items: page.Items}) }),
		a.eventTail(),
	)
}

func eventRow(e contracts.Event) []string {
	return []string{count(e.Seq), moment(e.Time), e.EventType, e.Principal, screen.Shorten(string(e.Payload))}
}
