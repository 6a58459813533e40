//go:build browser

package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestAPageOfAnotherOriginChangesNothing(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	c, console := s.Client(), s.Nodes[0].URL()+"/console/default/"
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><img src="%[1]sgraph"><iframe src="%[1]sgraph"></iframe>
			<a href="%[1]sswarm">the swarm</a> <a href="%[1]sgraph">the graph</a>
			<form method="post" action="%[1]sdo/task.submit"><button name="request_type" value="forged">Submit</button></form>`, console)
	}))
	defer other.Close()
	b := signedIn(t, c)
	ledger := func() int { return len(must(c.LedgerList(t.Context(), contracts.ListLedger{}))(t).Items) }
	before := ledger()

	// Another port of this host gets the cookie sent along, and another host does not.
	for _, origin := range []string{other.URL, strings.Replace(other.URL, "127.0.0.1", "elsewhere.test", 1)} {
		b.open(origin)
		sent := eval[string](b, `fetch(%s, {method: "POST", mode: "no-cors", credentials: "include", body: new URLSearchParams({request_type: "forged"})}).then(() => "", e => "")
			.then(() => fetch(%s, {credentials: "include"})).then(answer => answer.text(), () => "unread")`, console+"do/task.submit", console+"swarm")
		if sent != "unread" {
			t.Errorf("%s read a page: %.200s", origin, sent)
		}
		b.click("button", "Submit")
		b.awaitText("body", "nothing was done")

		b.open(origin)
		b.click("a", "the graph")
		b.awaitText("main", "recorded in the ledger")

		b.open(origin)
		b.click("a", "the swarm")
		b.awaitText("#leader", s.Nodes[0].Name)
	}
	b.open(strings.Replace(console, "127.0.0.1", "rebound.test", 1) + "swarm")
	b.awaitText("body", "does not go by that host name")

	if n := len(must(c.TaskList(t.Context(), contracts.ListTasks{RequestType: "forged"}))(t).Items); n != 0 || ledger() != before {
		t.Errorf("%d tasks, and %d entries in the ledger", n, ledger()-before)
	}
	b.open(console + "graph")
	if ledger() != before+1 {
		t.Errorf("the person's own reading of the graph left %d entries", ledger()-before)
	}
}
