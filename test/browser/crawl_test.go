//go:build browser

package browser

import (
	_ "embed"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/showcase"
	"github.com/moot/moot/test/harness"
)

//go:embed crawl.js
var crawler string

// crawled is a Crawled of crawl.js.
type crawled struct {
	Address       string
	Status        int
	Planted       bool
	Empty         bool
	Posts, Faults []string
}

// ownForms gives the operation behind each form that has a route of its own.
var ownForms = map[string]string{
	"ask":                  "question.ask",
	"column":               "structure.edit",
	"concept/apply":        "concept.apply",
	"concept/precheck":     "concept.precheck",
	"concept/resolve":      "concept.resolve",
	"concept/revert":       "concept.revert",
	"document":             "document.register",
	"evaluation":           "evaluation.run",
	"evidence":             "feedback.submit",
	"gate/clear":           "gate.clear",
	"gate":                 "gate.set",
	"inbox/meaning":        "concept.apply",
	"investigation/review": "investigation.review",
	"investigation/start":  "investigation.start",
	"item":                 "knowledge.assert",
	"question-set":         "question_set.put",
	"schedule/fire":        "schedule.fire",
	"schedule/put":         "schedule.put",
	"schedule/status":      "schedule.put",
	"tables":               "table.upload",
}

// crawl follows every link, and gives the pages and the operations of their forms.
func crawl(b *tab) (pages []crawled, offered []*contracts.Operation) {
	b.t.Helper()
	pages = eval[[]crawled](b, crawler+"; crawl()")
	for _, page := range pages {
		if page.Status != 200 || len(page.Faults) > 0 {
			b.t.Errorf("%s: %d %q", page.Address, page.Status, page.Faults)
		}
		for _, post := range page.Posts {
			route := strings.SplitN(post, "/", 4)
			if post == "/console/_signout" {
				continue
			}
			name, generic := strings.CutPrefix(route[3], "do/")
			if !generic {
				name = ownForms[route[3]]
			}
			if op, err := contracts.Lookup(name); err != nil {
				b.t.Errorf("%s posts to %s, which ownForms lacks", page.Address, post)
			} else if !slices.Contains(offered, op) {
				offered = append(offered, op)
			}
		}
	}
	return pages, offered
}

func kindOf(page crawled) string {
	address, _ := url.Parse(page.Address) // the browser has parsed it
	return strings.Trim(path.Base(address.Path), "0123456789")
}

func TestEveryPage(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	owner := s.Client()

	t.Run("of a new swarm", func(t *testing.T) {
		pages, _ := crawl(signedIn(t, owner))
		for _, kind := range strings.Fields("inbox tasks locks approvals schedules proposals graph ask tables knowledge concepts investigations evaluations subscriptions") {
			if !slices.ContainsFunc(pages, func(p crawled) bool { return kindOf(p) == kind && p.Empty }) {
				t.Errorf("the empty page %s does not say what to do", kind)
			}
		}
	})

	must(showcase.Fill(t.Context(), owner, func(token string) (*client.Client, error) { return s.ClientAs(token), nil }))(t)
	plantMarkup(t, s)

	t.Run("keeps markup as text, and fits a phone", func(t *testing.T) {
		b := signedIn(t, owner)
		pages, _ := crawl(b)
		for _, kind := range strings.Fields("inbox tasks task locks approval schedule proposal graph events ledger item conflict table answer evidence subscriptions") {
			if !slices.ContainsFunc(pages, func(p crawled) bool { return kindOf(p) == kind && p.Planted }) {
				t.Errorf("no page %s shows the markup whole", kind)
			}
		}
		b.do(chromedp.EmulateViewport(390, 800))
		var seen []string
		for _, page := range pages {
			if kind := fmt.Sprint(kindOf(page), page.Planted); !slices.Contains(seen, kind) {
				seen = append(seen, kind)
				b.open(page.Address)
				if over := eval[int](b, `document.querySelectorAll("main details").forEach(d => d.open = true), document.documentElement.scrollWidth - 390`); over > 0 {
					t.Errorf("%s is %d px too wide", page.Address, over)
				}
			}
		}
	})

	admin := must(owner.AccountCreate(t.Context(), contracts.CreateAccount{Name: "only-server-admin", Kind: contracts.KindPerson}))(t)
	must(owner.Call(t.Context(), "account.set_server_admin", []byte(`{"name": "only-server-admin"}`)))(t)
	for role, has := range map[contracts.Role]string{
		contracts.RoleServerAdmin: "domain.create invite.create",
		contracts.RoleAdmin:       "approval.decide schedule.fire gate.set lock.break role.assign conflict.resolve subscription.put",
		contracts.RoleLearner:     "task.submit choice.answer knowledge.transition table.upload schedule.put",
		contracts.RoleAgent:       "task.submit knowledge.assert",
		contracts.RoleReader:      "question.ask token.create",
	} {
		t.Run("offers "+string(role)+" nothing that is denied", func(t *testing.T) {
			c := s.ClientAs(admin.Token)
			if role != contracts.RoleServerAdmin {
				c = person(t, s, "only-"+string(role), role)
				must(c.QuestionAsk(t.Context(), contracts.AskQuestion{Text: "total bloom by shrub"}))(t)
			}
			_, offered := crawl(signedIn(t, c))
			for _, op := range offered {
				if contracts.Decide(role, op.Permission()) == contracts.Denied {
					t.Errorf("a form for %s", op.Name())
				}
			}
			for name := range strings.FieldsSeq(has) {
				if !slices.Contains(offered, must(contracts.Lookup(name))(t)) {
					t.Errorf("no form for %s", name)
				}
			}
		})
	}
}
