package main

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) subscription() *cobra.Command {
	return group("subscription", "Turn events into tasks and webhooks", "moot subscription put triage task.failed --request-type triage\nmoot subscription list",
		a.subscriptionPut(),
		operation(a, contracts.SubscriptionGet, verb{"get NAME", "name", "moot subscription get alerts"},
			func(out contracts.OneSubscription) { a.showSubscription(out.Subscription) }),
		operation(a, contracts.SubscriptionList, verb{"list", "", "moot subscription list"},
			table(a, "NAME EVENTS TO OWNER SKIPPED", func(s contracts.Subscription) []string {
				return []string{s.Name, strings.Join(s.EventTypes, ","), destination(s), s.Owner, fmt.Sprint(s.Skipped)}
			})),
		operation(a, contracts.SubscriptionDeliveries, verb{"deliveries NAME", "name", "moot subscription deliveries alerts --state failed"},
			table(a, "ID SEQ EVENT STATE ATTEMPT NEXT LAST-ERROR", func(d contracts.Delivery) []string {
				return []string{d.RequestID, count(d.Seq), d.EventType, string(d.State),
					fmt.Sprintf("%d/%d", d.Attempts, d.MaxAttempts), moment(d.NextAttemptAt), d.LastError}
			})),
		operation(a, contracts.SubscriptionRotate, verb{"rotate NAME", "name", "moot subscription rotate alerts > alerts.secret"}, a.showSaved),
		operation(a, contracts.SubscriptionDelete, verb{"delete NAME", "name", "moot subscription delete alerts"},
			func(contracts.Empty) { a.screen.Line("The subscription is deleted.") }),
	)
}

func (a *app) subscriptionPut() *cobra.Command {
	call := a.define(contracts.SubscriptionPut.Operation, verb{"put NAME EVENT...", "name event_types", `
moot subscription put triage task.failed --request-type triage
moot subscription put orders 'order.*' --webhook https://example.com/hooks/moot > orders.secret
moot subscription put alerts task.failed choice.opened --webhook "$SLACK_URL" --format slack`})
	call.Flag("webhook").Usage = "Post each event to this `URL` instead. Also {\"url\", \"format\"} as JSON, @FILE, or - for standard input."
	format := call.Flags().String("format", "", "With a URL in --webhook: json (the default) or slack.")
	call.RunE = func(_ *cobra.Command, args []string) error {
		webhook := call.input.field("webhook")
		if len(webhook.texts) > 0 && webhook.texts[0] != "-" && strings.IndexAny(webhook.texts[0], "{@") != 0 {
			object, err := json.Marshal(contracts.Webhook{URL: webhook.texts[0], Format: contracts.WebhookFormat(*format)})
			if err != nil {
				return err
			}
			webhook.texts[0] = string(object)
		} else if *format != "" {
			return invalid("--format goes with a URL in --webhook: give one, or leave --format out")
		}
		return perform(a, call, args, a.showSaved)
	}
	return a.asClient(a.withJSON(call.Command))
}

// destination leaves out a webhook's path, since lists end up in shared places.
func destination(s contracts.Subscription) string {
	if s.Webhook == nil {
		return "tasks of type " + s.RequestType
	}
	var host string
	if u, err := url.Parse(s.Webhook.URL); err == nil {
		host = u.Host
	}
	return fmt.Sprintf("%s as %s", host, s.Webhook.Format)
}

// showSaved puts nothing but a new secret on standard output.
func (a *app) showSaved(out contracts.SavedSubscription) {
	a.warn(out.Warnings)
	if out.Secret == "" {
		a.screen.Remark("The subscription is saved.")
		return
	}
	a.screen.Remark("The subscription is saved. The secret of its signatures is shown only now:")
	a.screen.Line("%s", out.Secret)
}

func (a *app) showSubscription(s contracts.Subscription) {
	var webhook contracts.Webhook
	if s.Webhook != nil {
		webhook = *s.Webhook
	}
	var skip string
	if last := s.LastSkip; last != nil {
		skip = fmt.Sprintf("event %d at %s: %s", last.Seq, moment(last.Time), last.Reason)
	}
	a.screen.Fields(
		"name", s.Name, "events", strings.Join(s.EventTypes, ", "), "request type", s.RequestType, "webhook", webhook.URL,
		"format", string(webhook.Format), "owner", s.Owner, "changed", moment(s.UpdatedAt), "skipped", fmt.Sprint(s.Skipped), "last skipped", skip,
	)
}
