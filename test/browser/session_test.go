//go:build browser

package browser

import (
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestALinkSignsInOnce(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	link := must(s.Client().PersonAdd(t.Context(), contracts.AddPerson{Name: "analyst", Role: contracts.RoleLearner}))(t).Link
	b := newTab(t)
	b.open(link)
	b.awaitText("#menu footer", "analyst")
	if seen := eval[string](b, "document.cookie + location.hash"); seen != "" {
		t.Errorf("a script can read %q", seen)
	}

	b.open(must(s.Client().SignInCreate(t.Context(), contracts.CreateSignIn{}))(t).Link)
	b.awaitText(".refusal", "you are signed in as analyst")
	b.click("button", "Sign in")
	b.awaitText("#menu footer", "owner")

	b.click("button", "Sign out")
	b.await("#signin")
	b.open(link)
	b.awaitText(".refusal", "A link works once")

	b.open("swarm")
	b.fill("[name=secret]", s.Token)
	b.click("button", "Sign in")
	b.awaitText("#leader", s.Nodes[0].Name)
}

func TestTheFocusStaysAtAFormThatFolds(t *testing.T) {
	t.Parallel()
	b := signedIn(t, harness.Start(t, 1).Client())
	b.open("people")
	b.submitFolded("#add-agent", "name", "coder")
	b.revealed()
	b.until(`document.activeElement.matches("#add-agent summary")`)
}
