//go:build browser

package browser

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// revealed gives the secret that a form has shown, and closes its dialog.
func (b *tab) revealed() string {
	b.t.Helper()
	b.await("#reveal[open]")
	secret := eval[string](b, `document.getElementById("reveal-secret").textContent`)
	b.click("#reveal button", "Close")
	b.until(`!document.getElementById("reveal-secret").textContent`)
	return secret
}

// submitFolded opens a folded form, fills fields by name and value, and sends it.
func (b *tab) submitFolded(details string, fields ...string) {
	b.t.Helper()
	b.click(details+" summary", "")
	b.submitForm(details, fields...)
}

func (b *tab) submitForm(form string, fields ...string) {
	b.t.Helper()
	for field := range slices.Chunk(fields, 2) {
		b.fill(form+` [name="`+field[0]+`"]`, field[1])
	}
	b.click(form+" button.primary", "")
}

func TestAdministration(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	c, ctx := s.Client(), t.Context()
	deputy := person(t, s, "deputy", contracts.RoleAdmin)
	browser := signedIn(t, c)
	receiver := httptest.NewServer(http.NotFoundHandler())
	defer receiver.Close()
	whoami := func(token string) (contracts.Identity, error) {
		return s.ClientAs(token).AccountWhoami(ctx, contracts.Whoami{})
	}

	t.Run("people", func(t *testing.T) {
		b := browser.in(t)
		b.open("people")
		b.submitFolded("#add-person", "name", "analyst", "allowed_types[]", "sales, stock")
		_, secret, _ := strings.Cut(b.revealed(), "#")
		token := must(s.ClientAs(secret).SignInRedeem(ctx, contracts.RedeemSignIn{}))(t).Token
		b.click("#account-analyst a", "Change")
		b.submitForm("#editing", "role", "reader")
		b.awaitText("#account-analyst", "reader")
		if got := must(whoami(token))(t).Roles[0]; got.Role != contracts.RoleReader || !slices.Equal(got.AllowedTypes, []string{"sales", "stock"}) {
			t.Errorf("got %+v", got)
		}
		b.click("#account-analyst a", "Change")
		b.await("#editing")
		b.agree()
		b.click("button", "Remove from the domain")
		b.awaitGone("#editing")
		if roles := must(whoami(token))(t).Roles; len(roles) > 0 {
			t.Errorf("it still has %+v", roles)
		}
		b.submitFolded("#add-role", "account", "analyst")
		b.awaitText("#account-analyst", "reader")
	})

	t.Run("agents and tokens", func(t *testing.T) {
		b := browser.in(t)
		must(deputy.AgentCreate(ctx, contracts.CreateAgent{Name: "theirs"}))(t)
		b.open("people")
		b.submitFolded("#add-agent", "name", "reviewer")
		must(whoami(b.revealed()))(t)
		if eval[bool](b, `document.getElementById("account-theirs").innerText.includes("Tokens")`) {
			t.Error("the page links to the tokens of another's agent")
		}
		b.click("#account-reviewer a", "Tokens")
		b.submitFolded("#add-token", "expires", "1h", "only[]", "task.list")
		token := b.revealed()
		me := must(whoami(token))(t)
		if me.Account.Name != "reviewer" || !slices.Equal(me.Only, []string{"task.list"}) {
			t.Errorf("got %+v", me)
		}
		b.agree()
		b.click("#token-"+me.TokenID+" button", "Revoke")
		b.awaitGone("#token-" + me.TokenID)
		if _, err := whoami(token); !errors.Is(err, contracts.ErrUnauthenticated) {
			t.Errorf("the revoked token gets %v", err)
		}
		b.open("tokens")
		b.click("button", "another device")
		b.revealed()
		b.awaitText("tbody", "unused sign-in link")
	})

	t.Run("a weaker gate waits", func(t *testing.T) {
		b := browser.in(t)
		b.open("gate")
		b.submitForm("#set-gate", "expires", "soon")
		b.awaitText(".refusal", "no duration")
		b.submitForm("#set-gate", "approvals", "2", "expires", "2h")
		b.awaitText("#terms", "2 admins")
		b.submitForm("#set-gate", "approvals", "1")
		b.await("#pending")
		id := must(c.GateGet(ctx, contracts.GetGate{}))(t).PendingChange
		yes := contracts.DecideApproval{ID: id, Approve: new(true), PlanHash: must(c.ApprovalGet(ctx, contracts.GetApproval{ID: id}))(t).Approval.PlanHash}
		must(c.ApprovalDecide(ctx, yes))(t)
		must(deputy.ApprovalDecide(ctx, yes))(t)
		b.awaitText("#terms", "1 admin.")
		b.agree()
		b.click("button", "Remove the gate")
		b.await("#no-gate")
	})

	t.Run("subscriptions", func(t *testing.T) {
		b := browser.in(t)
		b.open("subscriptions")
		b.submitFolded("#add-tasks", "name", "packing", "event_types[]", "order.paid", "request_type", "pack")
		b.awaitText("tbody", "packing")
		b.submitFolded("#add-webhook", "name", "chat", "event_types[]", "task.faild", "webhook.url", receiver.URL+"/hidden", "webhook.format", "slack")
		first := b.revealed()
		b.click("tbody a", "chat")
		b.awaitText(".note", "task.faild")
		b.submitFolded("#change", "event_types[]", "order.shipped")
		b.awaitText(".facts", "order.shipped")
		b.agree()
		b.click("button", "New secret")
		if second := b.revealed(); second == first || !strings.HasPrefix(second, "whsec_") {
			t.Errorf("the secret was %s, and is %s", first, second)
		}
		if got := must(c.SubscriptionGet(ctx, contracts.GetSubscription{Name: "chat"}))(t).Subscription.Webhook; got.URL != receiver.URL+"/hidden" || got.Format != contracts.WebhookSlack {
			t.Errorf("the change left %+v", got)
		}
		b.click("button", "Delete")
		b.awaitText("h1", "Subscriptions")

		must(c.EventPublish(ctx, contracts.PublishEvent{EventType: "order.paid"}))(t)
		task := must(c.TaskClaim(ctx, contracts.ClaimTasks{Types: []string{"pack"}, Wait: contracts.Duration(harness.Patience)}))(t).Tasks[0]
		must(c.TaskComplete(ctx, contracts.CompleteTask{Fence: task.Fence, ResultStatus: contracts.ResultFailed, Reason: "no boxes"}))(t)
		b.open("subscription?name=packing")
		b.awaitText("#deliveries tbody", "no boxes")
		b.click("button", "Try again")
		b.awaitText("#deliveries tbody", "pending")
		if left := must(c.SubscriptionList(ctx, contracts.ListSubscriptions{}))(t).Items; len(left) != 1 {
			t.Errorf("got %+v", left)
		}
	})

	t.Run("settings", func(t *testing.T) {
		b := browser.in(t)
		b.open("settings")
		b.click("[type=checkbox][name=strict]", "")
		b.submitForm("#set-domain", "retention", "3d", "usable_tier", "confirmed")
		b.awaitText("#settings", "refused")
		b.click("[type=checkbox][name=strict]", "")
		b.submitForm("#set-domain")
		b.awaitText("#settings", "accepted")
		if got := must(c.DomainGet(ctx, contracts.GetDomain{}))(t).Domain; got.Strict || got.Retention.String() != "3d" || got.UsableTier != contracts.TierConfirmed {
			t.Errorf("got %+v", got)
		}
		b.open("contracts")
		b.submitFolded("#add-contract", "name", "review", "schema", `{"required": ["branch"]}`)
		b.click("tbody a", "review")
		b.awaitText("pre", `"branch"`)
		b.open("model")
		b.submitForm("#set-model", "url", receiver.URL, "model", "small", "api_key", "k3y", "monthly_cap", "2.50", "egress", "nothing")
		b.await("#policy")
		if got := must(c.LLMGetPolicy(ctx, contracts.GetLLMPolicy{}))(t).Policy; !got.HasAPIKey || got.Egress != contracts.EgressNothing {
			t.Errorf("got %+v", got)
		}
		b.agree()
		b.click("button", "Stop using it")
		b.await("#no-model")
	})

	t.Run("accounts and domains", func(t *testing.T) {
		b := browser.in(t)
		b.open(s.Nodes[0].URL() + "/console/_swarm/accounts?edit=operator")
		b.agree()
		b.submitFolded("#add-account", "name", "operator")
		first := b.revealed()
		b.click("button", "Make a server admin")
		b.awaitText("#account-operator", "server admin")
		b.click("button", "Reset its tokens")
		if me := must(whoami(b.revealed()))(t); !me.Account.ServerAdmin {
			t.Errorf("got %+v", me)
		}
		if _, err := whoami(first); !errors.Is(err, contracts.ErrUnauthenticated) {
			t.Errorf("the token from before the reset gets %v", err)
		}
		b.click("button", "Disable")
		b.click("button", "Enable")
		token := b.revealed()
		b.click(".tabs a", "Domains")
		b.submitFolded("#add-domain", "name", "ops", "admin", "operator")
		b.await("#domain-ops")
		if roles := must(whoami(token))(t).Roles; len(roles) != 1 || roles[0].Domain != "ops" {
			t.Errorf("got %+v", roles)
		}
	})
}
