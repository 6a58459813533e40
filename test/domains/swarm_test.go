// Package domains_test takes a domain through its life on nodes in this process.
package domains_test

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

const (
	customers = "id,name\n1,Ada\n2,Bo\n3,Cy\n"
	orders    = "order_id,customer_id,placed,price,quantity\n1,1,01/02/2030,10,1\n2,1,03/04/2030,20,2\n3,2,05/06/2030,30,3\n"
)

func must[T any](value T, err error) func(testing.TB) T { return harness.Must(value, err) }

// start makes a swarm of one.
func start(t *testing.T) *moot.Node {
	node := must(moot.Start(t.Context(), moot.Config{DataDir: t.TempDir(), HTTPAddr: "127.0.0.1:0", ClusterAddr: "127.0.0.1:0", AllowPrivateTargets: true}))(t)
	t.Cleanup(func() { _ = node.Close() })
	if err := node.Ready(t.Context()); err != nil {
		t.Fatal(err)
	}
	return node
}

type user struct {
	*client.Client
	t     *testing.T
	node  *moot.Node
	token string
}

func ownerIn(t *testing.T, node *moot.Node, domain string) user {
	token := must(node.OwnerToken())(t)
	return user{client.New(node.As(token), domain), t, node, token}
}

func newDomain(t *testing.T, node *moot.Node, name string) user {
	u := ownerIn(t, node, name)
	u.do("domain.create", `{"name": %q, "admin": "owner"}`, name)
	return u
}

func (u user) person(name string) user {
	u.token = must(u.AccountCreate(u.t.Context(), contracts.CreateAccount{Name: name, Kind: contracts.KindPerson}))(u.t).Token
	u.Client = client.New(u.node.As(u.token), u.Domain())
	return u
}

// do also fails for an errand that does.
func (u user) do(op, format string, args ...any) string {
	u.t.Helper()
	out := string(must(u.Call(u.t.Context(), op, fmt.Appendf(nil, format, args...)))(u.t))
	if strings.Contains(out, `"result_status":"failed"`) {
		u.t.Fatalf("%s gave %s", op, out)
	}
	return out
}

func (u user) upload(name, dataType, file string) {
	u.t.Helper()
	must(u.TableUpload(u.t.Context(), contracts.UploadTable{Name: name, DataType: dataType}, strings.NewReader(file)))(u.t)
}

func (u user) item(key string) contracts.KnowledgeItem {
	u.t.Helper()
	return must(u.KnowledgeGet(u.t.Context(), contracts.GetKnowledge{Key: key}))(u.t).Item
}

func (u user) ask(text string) (id string, answer contracts.QueryAnswer) {
	u.t.Helper()
	result := must(u.QuestionAsk(u.t.Context(), contracts.AskQuestion{Text: text}))(u.t).Result
	if err := json.Unmarshal(result.ResultPayload, &answer); err != nil {
		u.t.Fatalf("%q gave %+v", text, result)
	}
	return result.RequestID, answer
}

// answers checks a question's rows, and gives the knowledge that it used.
func (u user) answers(text, rows string) []contracts.KnowledgeUsed {
	u.t.Helper()
	_, answer := u.ask(text)
	if got := string(must(json.Marshal(answer.Rows))(u.t)); got != rows {
		u.t.Errorf("%q in %s gives %s (%s), want %s", text, u.Domain(), got, answer.Answer, rows)
	}
	return answer.Knowledge
}

func (u user) export() string {
	u.t.Helper()
	bundle := must(u.DomainExport(u.t.Context(), contracts.Empty{}))(u.t)
	defer bundle.Close()
	return string(must(io.ReadAll(bundle))(u.t))
}

// settled gives a bundle once the agents have stopped changing the domain.
func (u user) settled() string {
	u.t.Helper()
	harness.AwaitRest(u.t, u.Client)
	return u.export()
}

func (u user) tryImport(admin, bundle string) error {
	_, err := u.DomainImport(u.t.Context(), contracts.ImportDomain{Name: u.Domain(), Admin: admin}, strings.NewReader(bundle))
	return err
}

func (u user) contains(text string, parts ...string) {
	u.t.Helper()
	if i := slices.IndexFunc(parts, func(part string) bool { return !strings.Contains(text, part) }); i >= 0 {
		u.t.Errorf("%q is not in %.3000s", parts[i], text)
	}
}

// teach fills a domain with one of each thing that a bundle has.
func (u user) teach() {
	u.t.Helper()
	u.upload("customers", "staff", customers)
	u.upload("orders", "sales", strings.ReplaceAll(orders, ",30,", ",99,"))
	u.upload("orders", "sales", orders)
	u.do("domain.set", `{"max_depth": 7}`)
	u.do("contract.put", `{"kind": "request", "name": "review", "schema": {"type": "object"}}`)
	u.do("structure.edit", `{"table": "orders", "column": "placed", "day_first": true}`)
	u.do("structure.confirm", `{"table": "orders"}`)
	u.do("document.register", `{"name": "notes", "text": "Ask the okapi desk.", "data_type": "staff"}`)
	u.do("knowledge.assert", `{"key": "office", "value": {"z": 1.50, "a": "Oslo"}, "evidence": ["a letter"]}`)
	u.do("knowledge.transition", `{"key": "office", "version": %d, "to": "approved"}`, u.item("office").Version)
	u.do("knowledge.assert", `{"key": "office", "value": "Bergen"}`)
	u.do("question_set.put", `{"name": "basics", "questions": [{"text": "how many orders?", "expected": 3}], "data_types": ["sales"]}`)
	id, _ := u.ask("total quantity")
	u.do("feedback.submit", `{"request_id": %q, "exclude_rows": [2]}`, id)
}

// taught has questions whose answers rest on what teach did.
var taught = map[string]string{
	"total quantity": "[[4]]", "total price in February 2030": "[[10]]", "total price for Ada": "[[30]]", "highest price": "[[30]]",
}
