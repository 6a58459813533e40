package meaning_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

const (
	orders  = "order_id,status,price,quantity,fee\n1,shipped,10,2,1\n2,returned,20,3,2\n3,shipped,5,20,3\n"
	takings = "takings is price times quantity"
	gain    = "gain is takings minus fee"
)

func must[T any](value T, err error) func(testing.TB) T { return harness.Must(value, err) }

// user is an account in a domain of one test's own.
type user struct {
	*client.Client
	t    *testing.T
	node *moot.Node
}

// stories runs each in a new domain that has the table orders.
func stories(t *testing.T, all map[string]func(user)) {
	t.Parallel()
	node := must(moot.Start(t.Context(), moot.Config{DataDir: filepath.Join(t.TempDir(), "data"), HTTPAddr: "127.0.0.1:0", ClusterAddr: "127.0.0.1:0"}))(t)
	t.Cleanup(func() { _ = node.Close() })
	if err := node.Ready(t.Context()); err != nil {
		t.Fatal(err)
	}
	for name, story := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := user{client.New(node.As(must(node.OwnerToken())(t)), name), t, node}
			must(u.DomainCreate(t.Context(), contracts.CreateDomain{Name: name, Admin: "owner"}))(t)
			u.upload("orders", orders)
			story(u)
		})
	}
}

func (u user) join(name string, role contracts.Role, allowedTypes ...string) user {
	name = u.Domain() + "-" + name
	account := must(u.AccountCreate(u.t.Context(), contracts.CreateAccount{Name: name, Kind: contracts.KindPerson}))(u.t)
	must(u.RoleAssign(u.t.Context(), contracts.AssignRole{Account: name, Role: role, AllowedTypes: allowedTypes}))(u.t)
	u.Client = client.New(u.node.As(account.Token), u.Domain())
	return u
}

func (u user) upload(name, file string) {
	u.t.Helper()
	must(u.TableUpload(u.t.Context(), contracts.UploadTable{Name: name}, strings.NewReader(file)))(u.t)
}

func (u user) call(op, input string, args ...any) string {
	u.t.Helper()
	return string(must(u.Call(u.t.Context(), op, fmt.Appendf(nil, input, args...)))(u.t))
}

func (u user) try(op, input string, args ...any) contracts.Result {
	u.t.Helper()
	return decode[contracts.OneResult](u, json.RawMessage(u.call(op, input, args...))).Result
}

func (u user) do(op, input string, args ...any) contracts.Result {
	u.t.Helper()
	result := u.try(op, input, args...)
	if result.ResultStatus != contracts.ResultOK {
		u.t.Fatalf("%s %s: %s %s", op, fmt.Sprintf(input, args...), result.Reason, result.ResultPayload)
	}
	return result
}

func decode[T any](u user, data json.RawMessage) (value T) {
	u.t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		u.t.Fatal(err)
	}
	return value
}

func (u user) define(texts ...string) {
	u.t.Helper()
	for _, text := range texts {
		u.do("concept.define", `{"text": %q}`, text)
	}
}

func (u user) change(action, name string) {
	u.t.Helper()
	u.do("concept.apply", `{"changes": [{"action": %q, "name": %q}]}`, action, name)
}

// show comes after all of A7's earlier tasks, as they share a lane.
func (u user) show(name string) contracts.ConceptDetail {
	u.t.Helper()
	return decode[contracts.ConceptDetail](u, u.do("concept.get", `{"name": %q}`, name).ResultPayload)
}

func (u user) questions() []contracts.MeaningQuestion {
	u.t.Helper()
	return decode[contracts.OpenQuestions](u, u.do("concept.questions", `{}`).ResultPayload).Questions
}

// answers checks the rows of a question's answer, and gives its payload.
func (u user) answers(text, rows string) contracts.QueryAnswer {
	u.t.Helper()
	answer := decode[contracts.QueryAnswer](u, u.do("question.ask", `{"text": %q}`, text).ResultPayload)
	u.equal(text, string(must(json.Marshal(answer.Rows))(u.t)), rows)
	return answer
}

func (u user) declines(text, note string) {
	u.t.Helper()
	result := u.try("question.ask", `{"text": %q}`, text)
	u.equal(text, result.Reason, contracts.ReasonDeclined)
	u.contains(strings.Join(result.UserNotesList, " "), note)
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

func (u user) count(kind *contracts.EventType) int {
	u.t.Helper()
	return len(must(u.EventList(u.t.Context(), contracts.ListEvents{Types: []string{kind.Name()}}))(u.t).Items)
}

func (u user) equal(what string, got, want any) {
	u.t.Helper()
	if got != want {
		u.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (u user) contains(text string, parts ...string) {
	u.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.t.Errorf("%q is not in %q", part, text)
		}
	}
}
