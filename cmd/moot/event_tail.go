package main

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// tailBack is how many of the domain's latest events a tail starts with.
const tailBack = 10

func (a *app) eventTail() *cobra.Command {
	call := a.define(contracts.EventStream.Operation, verb{"tail [TYPES...]", "types",
		"moot event tail\nmoot event tail 'task.*' order.paid --after now --json"})
	call.Short, call.Aliases = "Print events as they happen.", []string{"stream"}
	call.Long = strings.Replace(call.Long, contracts.EventStream.Help(), call.Short+
		" Each is one line, and comes once and in order, also when nodes fail: with several in --addr it goes on at another.", 1)
	call.Flag("after").Usage = `start behind this seq, or "now"; if left out, with those among the domain's last 10 events`
	call.RunE = func(_ *cobra.Command, args []string) error {
		if err := call.prepare(args); err != nil {
			return err
		}
		input, _, err := call.input.encode()
		if err != nil {
			return err
		}
		var in contracts.StreamEvents
		if err := json.Unmarshal(input, &in); err != nil {
			return invalid("%w", err)
		}
		return a.connected(call.Command, func(ctx context.Context, c *client.Client) error { return a.tail(ctx, c, in) })
	}
	return a.asClient(a.withJSON(call.Command))
}

func (a *app) tail(ctx context.Context, c *client.Client, in contracts.StreamEvents) (err error) {
	if in.After == "" {
		if in.After, err = recent(ctx, c); err != nil {
			return err
		}
	}
	for event, err := range c.Listen(ctx, in) {
		if err == nil {
			err = a.printEvent(event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// recent gives the place before the domain's last few events.
func recent(ctx context.Context, c *client.Client) (contracts.EventCursor, error) {
	latest, err := c.EventList(ctx, contracts.ListEvents{After: contracts.AfterNow})
	if errors.Is(err, contracts.ErrDenied) {
		return contracts.AfterNow, nil // a narrowed token may listen and not list
	} else if err != nil {
		return "", err
	}
	after := contracts.AfterSeq(latest.Position - min(latest.Position, tailBack))
	if _, err = c.EventList(ctx, contracts.ListEvents{After: after, Limit: 1}); errors.Is(err, contracts.ErrCompacted) {
		return "", nil
	}
	return after, err
}

func (a *app) printEvent(e contracts.Event) error {
	if a.json {
		line, err := contracts.EncodeOutput(&e)
		if err != nil {
			return err
		}
		a.screen.JSON(line)
	} else {
		a.screen.Table([][]string{eventRow(e)})
	}
	return a.screen.Failure()
}
