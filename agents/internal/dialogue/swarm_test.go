package dialogue_test

import (
	"encoding/json"
	"errors"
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
	orders = `order_id,date,customer_id,product,quantity
1,2023-02-14,C1,Tea,3
2,2023-05-20,C2,Coffee,2

3,2024-01-15,C1,Tea,10
4,2024-03-18,C2,Tea,2
5,2024-06-27,C3,Coffee,4
`
	customers = "customer_id,name,city\nC1,Harbour Cafe,Lisbon\nC2,Mill Bakery,Oslo\nC3,Corner Kiosk,Lisbon\n"
)

func must[T any](value T, err error) func(testing.TB) T { return harness.Must(value, err) }

func start(t testing.TB, cfg moot.Config) *moot.Node {
	cfg.DataDir, cfg.HTTPAddr, cfg.ClusterAddr = filepath.Join(t.TempDir(), "data"), "127.0.0.1:0", "127.0.0.1:0"
	node := must(moot.Start(t.Context(), cfg))(t)
	t.Cleanup(func() { _ = node.Close() })
	if err := node.Ready(t.Context()); err != nil {
		t.Fatal(err)
	}
	return node
}

// asker is an account in a domain of one test's own.
type asker struct {
	*client.Client
	t    testing.TB
	node *moot.Node
}

func newDomain(t testing.TB, node *moot.Node, name string, tables ...string) asker {
	owner := client.New(node.As(must(node.OwnerToken())(t)), name)
	must(owner.DomainCreate(t.Context(), contracts.CreateDomain{Name: name, Admin: "owner"}))(t)
	a := asker{Client: owner, t: t, node: node}
	for pair := range slices.Chunk(tables, 2) {
		a.upload(pair[0], pair[1])
	}
	return a
}

func (a asker) upload(name, file string) {
	a.t.Helper()
	must(a.TableUpload(a.t.Context(), contracts.UploadTable{Name: name}, strings.NewReader(file)))(a.t)
}

func (a asker) person(role contracts.Role) asker {
	name := a.Domain() + "-" + string(role)
	account := must(a.AccountCreate(a.t.Context(), contracts.CreateAccount{Name: name, Kind: contracts.KindPerson}))(a.t)
	must(a.RoleAssign(a.t.Context(), contracts.AssignRole{Account: name, Role: role}))(a.t)
	return asker{Client: client.New(a.node.As(account.Token), a.Domain()), t: a.t, node: a.node}
}

// reply is a result with its payload read.
type reply struct {
	contracts.Result
	contracts.QueryAnswer
	t testing.TB
}

func (a asker) read(out contracts.OneResult, err error) reply {
	a.t.Helper()
	r := reply{Result: must(out, err)(a.t).Result, t: a.t}
	if len(r.ResultPayload) > 0 {
		if err := json.Unmarshal(r.ResultPayload, &r.QueryAnswer); err != nil {
			a.t.Fatal(err)
		}
	}
	return r
}

func (a asker) ask(text string) reply { a.t.Helper(); return a.askIn("", text) }

func (a asker) askIn(thread, text string) reply {
	a.t.Helper()
	return a.read(a.QuestionAsk(a.t.Context(), contracts.AskQuestion{Text: text, ThreadID: thread}))
}

func (a asker) await(id string) reply {
	a.t.Helper()
	return a.read(a.QuestionGet(a.t.Context(), contracts.GetQuestion{RequestID: id, Wait: contracts.Duration(harness.Patience)}))
}

func (a asker) choose(r reply, option string) reply {
	a.t.Helper()
	must(a.ChoiceAnswer(a.t.Context(), contracts.AnswerChoice{RequestID: r.RequestID, Answer: must(json.Marshal(option))(a.t)}))(a.t)
	return a.await(r.RequestID)
}

func (a asker) replay(r reply, on contracts.ReplayData) reply {
	a.t.Helper()
	return a.read(a.QuestionReplay(a.t.Context(), contracts.ReplayQuestion{RequestID: r.RequestID, On: on}))
}

// is checks the status, and the reason or else the rows as JSON.
func (r reply) is(status contracts.ResultStatus, want string) reply {
	r.t.Helper()
	got := r.Reason
	if got == "" {
		got = string(must(json.Marshal(r.Rows))(r.t))
	}
	if r.ResultStatus != status || got != want {
		r.t.Fatalf("got %s with %s, want %s with %s\n%s\n%q", r.ResultStatus, got, status, want, r.ResultPayload, r.UserNotesList)
	}
	return r
}

func (r reply) gives(rows string) reply { r.t.Helper(); return r.is(contracts.ResultOK, rows) }

func (r reply) asks() reply { r.t.Helper(); return r.is(contracts.ResultNeedsUser, "[]") }

// says looks in the sentence and the notes.
func (r reply) says(text string) reply {
	r.t.Helper()
	if all := r.Answer + "\n" + strings.Join(r.UserNotesList, "\n"); !strings.Contains(all, text) {
		r.t.Errorf("%q is not in %q", text, all)
	}
	return r
}

func refused[T any](_ T, err error) func(testing.TB, contracts.Code, string) {
	return func(t testing.TB, code contracts.Code, says string) {
		t.Helper()
		if !errors.Is(err, code) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %s with %q", err, code, says)
		}
	}
}
