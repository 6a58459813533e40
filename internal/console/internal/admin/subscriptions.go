package admin

import (
	"net/url"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

type subscriptionsView struct {
	contracts.Page[contracts.Subscription]
	Types                []*contracts.EventType
	NewTasks, NewWebhook contracts.Subscription
}

func showSubscriptions(v *site.Visit) error {
	page, err := v.Client.SubscriptionList(v.Context(), contracts.ListSubscriptions{After: v.Query("after")})
	if err != nil {
		return err
	}
	return site.Render(v, "subscriptions", subscriptionsView{
		Page: page, Types: contracts.EventTypes(), NewWebhook: contracts.Subscription{Webhook: &contracts.Webhook{}},
	})
}

type subscriptionView struct {
	contracts.Subscription
	Deliveries contracts.Page[contracts.Delivery]
	States     []contracts.DeliveryState
	// Unknown are types that look like moot's own, and are none.
	Unknown []string
}

func showSubscription(v *site.Visit) error {
	got, err := v.Client.SubscriptionGet(v.Context(), contracts.GetSubscription{Name: v.Query("name")})
	if err != nil {
		return err
	}
	page := subscriptionView{
		Subscription: got.Subscription, States: []contracts.DeliveryState{contracts.DeliveryPending, contracts.DeliveryDelivered, contracts.DeliveryFailed},
	}
	if v.Can(contracts.SubscriptionDeliveries.Operation) {
		page.Deliveries, err = v.Client.SubscriptionDeliveries(v.Context(), contracts.ListDeliveries{
			Name: page.Name, State: contracts.DeliveryState(v.Query("state")), After: v.Query("after"), Limit: 50,
		})
		if err != nil {
			return err
		}
	}
	for _, name := range page.EventTypes {
		if !strings.HasSuffix(name, "*") && contracts.ReservedEventType(name) && contracts.LookupEventType(name) == nil {
			page.Unknown = append(page.Unknown, name)
		}
	}
	v.Title = page.Name
	return site.Render(v, "subscription", page)
}

// webhookHost leaves out the rest of a URL, which for a chat is its secret.
func webhookHost(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Host
}
