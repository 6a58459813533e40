package evaluator_test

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

const (
	customers = "id,name\n1,Ada\n2,Bo\n3,Cy\n4,Di\n"
	orders    = `order_id,customer_id,placed,product,amount,weight
1,1,2030-01-15,Tea,10,1
2,1,2031-01-15,Tea,20,
3,2,2031-02-15,Coffee,25,2
4,2,2032-03-15,Cocoa,30,
5,3,2032-04-15,Coffee,35,2
6,3,2032-05-15,Saffron,777,-999
`
	basics = `{"name": "basics", "questions": [
		{"text": "total amount", "expected": 897}, {"text": "how many customers are there?"}, {"text": "minimum weight", "expected": 1},
		{"text": "what is the weather", "decline": true}]}`
)

type run = contracts.Run[contracts.Evaluation]

func must[T any](value T, err error) func(testing.TB) T { return harness.Must(value, err) }

// user is an account in a domain of one test's own.
type user struct {
	*client.Client
	t    *testing.T
	node *moot.Node
}

func TestPairs(t *testing.T) {
	node := must(moot.Start(t.Context(), moot.Config{DataDir: filepath.Join(t.TempDir(), "data"), HTTPAddr: "127.0.0.1:0", ClusterAddr: "127.0.0.1:0"}))(t)
	t.Cleanup(func() { _ = node.Close() })
	if err := node.Ready(t.Context()); err != nil {
		t.Fatal(err)
	}
	for name, story := range map[string]func(user){
		"run_evaluation": onlyWhatIsConfirmedIsRun, "data_updated": aRegressionStaysNamedUntilItIsMended, "knowledge_changed_for_A4": anEditIsNamedAsTheCause,
		"execute_schedule_for_A4": aFireRunsASet, "execute_query_from_A4": questionsLeaveNoTrace, "allowed_types": allowedTypesHold,
		"knowledge_changed_for_A8": anUploadGetsSuggestions, "execute_schedule_for_A8": aFireExploresANewVersion,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := user{client.New(node.As(must(node.OwnerToken())(t)), name), t, node}
			must(u.DomainCreate(t.Context(), contracts.CreateDomain{Name: name, Admin: "owner"}))(t)
			u.upload("customers", customers)
			u.upload("orders", orders)
			story(u)
		})
	}
}

func (u user) learner(allowedTypes ...string) user {
	name := u.Domain() + "-lee"
	account := must(u.AccountCreate(u.t.Context(), contracts.CreateAccount{Name: name, Kind: contracts.KindPerson}))(u.t)
	must(u.RoleAssign(u.t.Context(), contracts.AssignRole{Account: name, Role: contracts.RoleLearner, AllowedTypes: allowedTypes}))(u.t)
	u.Client = client.New(u.node.As(account.Token), u.Domain())
	return u
}

// upload gives the table its name as its data type.
func (u user) upload(name, file string) {
	u.t.Helper()
	must(u.TableUpload(u.t.Context(), contracts.UploadTable{Name: name, DataType: name}, strings.NewReader(file)))(u.t)
}

func (u user) do(op, input string) string {
	u.t.Helper()
	return string(must(u.Call(u.t.Context(), op, []byte(input)))(u.t))
}

func (u user) confirm(set string) contracts.QuestionSet {
	u.t.Helper()
	u.do("question_set.put", set)
	return must(u.QuestionSetConfirm(u.t.Context(), contracts.ConfirmQuestionSet{Name: "basics"}))(u.t).QuestionSet
}

func (u user) run() (outcome contracts.EvaluationOutcome) {
	u.t.Helper()
	result := must(u.EvaluationRun(u.t.Context(), contracts.RunEvaluation{}))(u.t).Result
	if err := json.Unmarshal(result.ResultPayload, &outcome); err != nil || result.ResultStatus != contracts.ResultOK {
		u.t.Fatalf("%s: %v", result.Reason, err)
	}
	return outcome
}

// await gives the newest run, once that has passed so many questions.
func (u user) await(passed int) (last run) {
	u.t.Helper()
	harness.Eventually(u.t, "a run", func() error {
		if last = must(u.EvaluationGet(u.t.Context(), contracts.GetRun{}))(u.t).Evaluation; last.Report.Passed != passed {
			return fmt.Errorf("the last is %+v", last)
		}
		return nil
	})
	return last
}

// rest waits until no task is left for a built-in agent.
func (u user) rest() {
	u.t.Helper()
	harness.AwaitRest(u.t, u.Client)
}

// fire runs a schedule under a gate, and gives its task's result.
func (u user) fire(payload string) contracts.Result {
	u.t.Helper()
	u.do("gate.set", `{"allow_self": true}`)
	u.do("schedule.put", `{"name": "nightly", "subject": "moot", "trigger": "manual", "request_type": "execute_schedule", "request_payload": `+payload+`}`)
	asked := must(u.ScheduleFire(u.t.Context(), contracts.FireSchedule{Name: "nightly"}))(u.t)
	u.do("approval.decide", fmt.Sprintf(`{"id": %q, "approve": true, "plan_hash": %q}`, asked.ApprovalID, asked.PlanHash))
	fired := must(u.ScheduleFire(u.t.Context(), contracts.FireSchedule{Name: "nightly", ApprovalID: asked.ApprovalID}))(u.t)
	return *must(u.TaskGet(u.t.Context(), contracts.GetTask{RequestID: fired.RequestID, Wait: contracts.Duration(harness.Patience)}))(u.t).Task.Result
}

func (u user) events(kind *contracts.EventType) []contracts.Event {
	u.t.Helper()
	return must(u.EventList(u.t.Context(), contracts.ListEvents{Types: []string{kind.Name()}}))(u.t).Items
}

// shows compares values as they are printed.
func (u user) shows(want string, got ...any) {
	u.t.Helper()
	if text := strings.TrimSpace(fmt.Sprintln(got...)); text != want {
		u.t.Errorf("got %s, want %s", text, want)
	}
}

func (u user) contains(text, part string) {
	u.t.Helper()
	if !strings.Contains(text, part) {
		u.t.Errorf("%q is not in %s", part, text)
	}
}

func (u user) lacks(text, part string) {
	u.t.Helper()
	if strings.Contains(text, part) {
		u.t.Errorf("%q is in %s", part, text)
	}
}
