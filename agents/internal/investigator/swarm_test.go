package investigator_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moot/moot"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

const orders = "order_id,region,price,quantity\n1,north,10,2\n2,south,5,4\n3,north,20,\n4,south,1,1\n"

type investigation = contracts.Run[contracts.Investigation]

func must[T any](value T, err error) func(testing.TB) T { return harness.Must(value, err) }

func start(t testing.TB) *moot.Node {
	node := must(moot.Start(t.Context(), moot.Config{DataDir: filepath.Join(t.TempDir(), "data"), HTTPAddr: "127.0.0.1:0", ClusterAddr: "127.0.0.1:0"}))(t)
	t.Cleanup(func() { _ = node.Close() })
	if err := node.Ready(t.Context()); err != nil {
		t.Fatal(err)
	}
	return node
}

// user is an account in a domain of one test's own.
type user struct {
	*client.Client
	t    testing.TB
	node *moot.Node
}

func newDomain(t testing.TB, node *moot.Node, name string) user {
	u := user{client.New(node.As(must(node.OwnerToken())(t)), name), t, node}
	must(u.DomainCreate(t.Context(), contracts.CreateDomain{Name: name, Admin: "owner"}))(t)
	return u
}

func (u user) as(role contracts.Role, allowedTypes ...string) user {
	name := u.Domain() + "-" + string(role)
	account := must(u.AccountCreate(u.t.Context(), contracts.CreateAccount{Name: name, Kind: contracts.KindPerson}))(u.t)
	must(u.RoleAssign(u.t.Context(), contracts.AssignRole{Account: name, Role: role, AllowedTypes: allowedTypes}))(u.t)
	u.Client = client.New(u.node.As(account.Token), u.Domain())
	return u
}

func (u user) upload(file string) {
	u.t.Helper()
	must(u.TableUpload(u.t.Context(), contracts.UploadTable{Name: "orders"}, strings.NewReader(file)))(u.t)
}

func (u user) ask(text string) contracts.Result {
	u.t.Helper()
	return must(u.QuestionAsk(u.t.Context(), contracts.AskQuestion{Text: text}))(u.t).Result
}

func (u user) askThrice(text string) {
	u.t.Helper()
	for range contracts.DemandThreshold {
		u.equal("the answer", u.ask(text).ResultStatus, contracts.ResultPartial)
	}
}

func (u user) start(in contracts.StartInvestigation) contracts.InvestigationOutcome {
	u.t.Helper()
	result := must(u.InvestigationStart(u.t.Context(), in))(u.t).Result
	if result.ResultStatus != contracts.ResultOK {
		u.t.Fatalf("%+v: %s", in, result.Reason)
	}
	return decode[contracts.InvestigationOutcome](u, result.ResultPayload)
}

func decode[T any](u user, data json.RawMessage) (value T) {
	u.t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		u.t.Fatal(err)
	}
	return value
}

func (u user) review(in contracts.ReviewInvestigation) contracts.ReviewedInvestigation {
	u.t.Helper()
	return must(u.InvestigationReview(u.t.Context(), in))(u.t)
}

// awaits gives the newest investigation of a target, once that has a status.
func (u user) awaits(target string, status contracts.InvestigationStatus) (run investigation) {
	u.t.Helper()
	harness.Eventually(u.t, target+" is "+string(status), func() error {
		got, err := u.InvestigationGet(u.t.Context(), contracts.GetRun{Target: target})
		if run = got.Investigation; err == nil && run.Report.Status != status {
			err = fmt.Errorf("it is %s", run.Report.Status)
		}
		return err
	})
	return run
}

func (u user) list(target string) []investigation {
	u.t.Helper()
	return must(u.InvestigationList(u.t.Context(), contracts.ListRuns{Target: target}))(u.t).Items
}

// finished waits until there are tasks of a type, and all are done.
func (u user) finished(kind string) {
	u.t.Helper()
	harness.Eventually(u.t, kind+" is done", func() error {
		page, err := u.TaskCount(u.t.Context(), contracts.CountTasks{RequestType: kind})
		if err == nil && (len(page.Items) == 0 || page.Items[0].Queued+page.Items[0].Claimed+page.Items[0].Failed > 0) {
			err = fmt.Errorf("the tasks are %+v", page.Items)
		}
		return err
	})
}

func (u user) equal(what string, got, want any) {
	u.t.Helper()
	if got != want {
		u.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (u user) contains(value any, parts ...string) {
	u.t.Helper()
	for _, part := range parts {
		if text := fmt.Sprintf("%+v", value); !strings.Contains(text, part) {
			u.t.Errorf("%q is not in %s", part, text)
		}
	}
}

func tell(t *testing.T, stories map[string]func(user)) {
	node := start(t)
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(newDomain(t, node, name))
		})
	}
}
