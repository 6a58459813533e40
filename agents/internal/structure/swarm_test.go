package structure_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot"
	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

const (
	customers = "id,name\n1,Ada\n2,Bo\n3,Cy\n"
	orders    = "order_id,customer_id,placed,weight_kg\n1,1,01/02/2030,1.5\n2,1,03/04/2030,-999\n3,2,05/06/2030,2.25\n"
)

var byCustomer = contracts.Join{Table: "orders", Column: "customer_id", ToTable: "customers", ToColumn: "id"}

func must[T any](value T, err error) func(testing.TB) T { return harness.Must(value, err) }

func start(t testing.TB) *moot.Node {
	node := must(moot.Start(t.Context(), moot.Config{DataDir: filepath.Join(t.TempDir(), "data"), HTTPAddr: "127.0.0.1:0", ClusterAddr: "127.0.0.1:0"}))(t)
	t.Cleanup(func() { _ = node.Close() })
	if err := node.Ready(t.Context()); err != nil {
		t.Fatal(err)
	}
	return node
}

// user is an account in a domain of one test's own. Its catalog is not the
// node's, so it sees what any other node would.
type user struct {
	*client.Client
	t       testing.TB
	node    *moot.Node
	catalog *catalog.Catalog
}

func newDomain(t testing.TB, node *moot.Node, name string) user {
	u := user{client.New(node.As(must(node.OwnerToken())(t)), name), t, node, catalog.New(catalog.DefaultBytes)}
	t.Cleanup(u.catalog.Close)
	must(u.DomainCreate(t.Context(), contracts.CreateDomain{Name: name, Admin: "owner"}))(t)
	return u
}

func (u user) learner(allowedTypes ...string) user {
	name := u.Domain() + "-lee"
	account := must(u.AccountCreate(u.t.Context(), contracts.CreateAccount{Name: name, Kind: contracts.KindPerson}))(u.t)
	must(u.RoleAssign(u.t.Context(), contracts.AssignRole{Account: name, Role: contracts.RoleLearner, AllowedTypes: allowedTypes}))(u.t)
	u.Client = client.New(u.node.As(account.Token), u.Domain())
	return u
}

func (u user) upload(name, file string) contracts.Table {
	u.t.Helper()
	return u.uploadAs(contracts.UploadTable{Name: name}, file)
}

func (u user) uploadAs(in contracts.UploadTable, file string) contracts.Table {
	u.t.Helper()
	return must(u.TableUpload(u.t.Context(), in, strings.NewReader(file)))(u.t).Table
}

// try gives the reason why a request about orders failed, or "".
func (u user) try(op, fields string) string {
	u.t.Helper()
	var out contracts.OneResult
	input := strings.TrimSuffix(`{"table": "orders", `+fields, ", ") + "}"
	if err := json.Unmarshal(must(u.Call(u.t.Context(), "structure."+op, []byte(input)))(u.t), &out); err != nil {
		u.t.Fatal(err)
	}
	return out.Result.Reason
}

func (u user) do(op, fields string) {
	u.t.Helper()
	if reason := u.try(op, fields); reason != "" {
		u.t.Fatalf("%s %s: %s", op, fields, reason)
	}
}

func (u user) view() *catalog.View {
	u.t.Helper()
	return must(u.catalog.Open(u.t.Context(), u.Client))(u.t)
}

func (u user) load(edits ...contracts.EditStructure) *catalog.Loaded {
	u.t.Helper()
	v := u.view()
	return must(v.Load(u.t.Context(), v.Pick(""), edits...))(u.t)
}

func (u user) column(name string) *sheet.Column { return u.load().Table("orders").Column(name) }

func firstDay(c *sheet.Column) string { return time.Unix(c.Times[c.Codes[0]], 0).UTC().Format("Jan 2") }

func (u user) item(key string) contracts.KnowledgeItem {
	u.t.Helper()
	return must(u.KnowledgeGet(u.t.Context(), contracts.GetKnowledge{Key: key}))(u.t).Item
}

func (u user) hasTier(tier contracts.Tier, keys ...string) {
	u.t.Helper()
	for _, key := range keys {
		if got := u.item(key).Tier; got != tier {
			u.t.Errorf("%s is %s, want %s", key, got, tier)
		}
	}
}

func (u user) move(key string, to contracts.Tier) {
	u.t.Helper()
	must(u.KnowledgeTransition(u.t.Context(), contracts.TransitionKnowledge{Key: key, Version: u.item(key).Version, To: to}))(u.t)
}

// hears waits for an event whose payload has a text.
func (u user) hears(kind *contracts.EventType, text string) {
	u.t.Helper()
	in := contracts.ListEvents{Types: []string{kind.Name()}, Wait: contracts.Duration(harness.Patience)}
	for {
		page := must(u.EventList(u.t.Context(), in))(u.t)
		if slices.ContainsFunc(page.Items, func(e contracts.Event) bool { return strings.Contains(string(e.Payload), text) }) {
			return
		}
		if in.After = contracts.AfterSeq(page.Position); len(page.Items) == 0 {
			u.t.Fatalf("no %s has %s", kind.Name(), text)
		}
	}
}

func (u user) equal(what string, got, want any) {
	u.t.Helper()
	if got != want {
		u.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (u user) contains(text, part string) {
	u.t.Helper()
	if !strings.Contains(text, part) {
		u.t.Errorf("%q is not in %q", part, text)
	}
}

func TestTheAgent(t *testing.T) {
	node := start(t)
	for name, story := range map[string]func(user){
		"profile": anUploadIsProfiledAndJoined, "refusal": aRefusedFileChangesNothing, "wide": aWideTableIsOneItem, "together": tablesThatComeTogetherAreJoined,
		"delete": aDeletedTableTurnsStale, "edit": anEditHoldsUntilItIsTakenBack, "cannot": anEditThatCannotHoldIsRefused, "submit": aPlainTaskEditsToo,
		"joins": peopleAddAndRemoveJoins, "file": aFileIsReadAsAPersonSays, "approved": onlyAnAdminEditsWhatIsApproved,
		"reuse": aNewVersionKeepsWhatIsConfirmed, "shape": columnsComeAndGo, "against": contradictingDataIsReported, "broken": aBrokenJoinTurnsStale,
		"tier": theUsableTierHolds, "types": allowedTypesHold, "recall": anEarlierReadingComesBack,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newDomain(t, node, name)
			u.upload("customers", customers)
			u.upload("orders", orders)
			story(u)
		})
	}
}
