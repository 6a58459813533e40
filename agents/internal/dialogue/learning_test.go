package dialogue_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/moot/moot"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

const trips = "origin,destination,fare\nRome,Bern,10\nBern,Rome,20\nRome,Bern,40\n"

func TestLearning(t *testing.T) {
	node := start(t, moot.Config{})
	for name, test := range map[string]func(*testing.T, asker){
		"demand": testDemand, "preferences": testPreferences, "no-trace": testOnlyALearnerLeavesATrace, "limited": testLimitedAccount,
		"verdicts": testVerdicts, "rows": testMovedRows, "confirm": testConfirmedRows, "cache": testCache,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newDomain(t, node, name, "orders", orders))
		})
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func (a asker) quality() contracts.Quality {
	return must(a.QualityGet(a.t.Context(), contracts.GetQuality{}))(a.t)
}

func (a asker) demand() (terms []string) {
	for _, d := range must(a.DemandList(a.t.Context(), contracts.ListDemand{}))(a.t).Items {
		terms = append(terms, fmt.Sprint(d.Term, " ", d.Status, " ", d.Count))
	}
	return terms
}

func (a asker) preferences() []contracts.Preference {
	return must(a.PreferenceList(a.t.Context(), contracts.ListPreferences{}))(a.t).Items
}

func payloadsOf[T any](a asker, kind *contracts.EventType) (payloads []T) {
	for _, e := range must(a.EventList(a.t.Context(), contracts.ListEvents{Types: []string{kind.Name()}}))(a.t).Items {
		var payload T
		if err := json.Unmarshal(e.Payload, &payload); err != nil {
			a.t.Fatal(err)
		}
		payloads = append(payloads, payload)
	}
	return payloads
}

// carriers gives the tasks that have carried events to the agents.
func (a asker) carriers() (tasks []contracts.Task) {
	for _, e := range contracts.RoutedEvents() {
		tasks = append(tasks, must(a.TaskList(a.t.Context(), contracts.ListTasks{RequestType: e.Type, Limit: contracts.MaxPageItems}))(a.t).Items...)
	}
	return tasks
}

// rest waits until the agents have taken every event, and gives those tasks.
func (a asker) rest() (tasks []contracts.Task) {
	a.t.Helper()
	harness.Eventually(a.t, "the events come to rest", func() error {
		tasks = a.carriers()
		if slices.ContainsFunc(tasks, func(task contracts.Task) bool { return !task.State.Finished() }) || len(a.carriers()) != len(tasks) {
			return errors.New("an agent is at work")
		}
		return nil
	})
	return tasks
}

func (r reply) declines() reply {
	r.t.Helper()
	return r.is(contracts.ResultPartial, contracts.ReasonDeclined)
}

func (r reply) option(part string) string {
	return r.Options[slices.IndexFunc(r.Options, func(option string) bool { return strings.Contains(option, part) })]
}

func testDemand(t *testing.T, owner asker) {
	owner.ask("total Zorbles").declines()
	owner.ask("total zorble by product").declines()
	equal(t, "events after two askings", len(payloadsOf[contracts.Demand](owner, contracts.EventDemandAccumulated)), 0)
	var asking sync.WaitGroup
	for i := range 8 {
		asking.Go(func() {
			_, _ = owner.QuestionAsk(t.Context(), contracts.AskQuestion{Text: fmt.Sprint("total zorbles in ", 2020+i)})
		})
	}
	asking.Wait()
	told := payloadsOf[contracts.Demand](owner, contracts.EventDemandAccumulated)
	if len(told) != 1 || told[0].Term != "zorbles" || told[0].Count != 3 || told[0].Questions[0] != "total Zorbles" || !slices.Equal(told[0].Tables, []string{"orders"}) {
		t.Errorf("the events are %+v", told)
	}
	equal(t, "demand", owner.demand(), []string{"zorbles open 10"})

	owner.upload("yields", "farm,zorbles\nA,1\nB,2\n")
	owner.ask("total zorbles").gives("[[3]]")
	owner.rest()
	equal(t, "demand that is answered", owner.demand(), []string{"zorbles met 10"})
	must(owner.TableDelete(t.Context(), contracts.DeleteTable{Name: "yields"}))(t)
	owner.ask("total zorbles").declines()
	equal(t, "demand that is back", owner.demand(), []string{"zorbles open 1"})

	must(owner.DemandClose(t.Context(), contracts.CloseDemand{Term: "zorbles"}))(t)
	owner.ask("total zorbles").declines()
	owner.ask("total zorbles").declines()
	equal(t, "closed demand", owner.demand(), []string{"zorbles closed 3"})
	equal(t, "events", len(payloadsOf[contracts.Demand](owner, contracts.EventDemandAccumulated)), 1)
	refused(owner.DemandClose(t.Context(), contracts.CloseDemand{Term: "other"}))(t, contracts.ErrNotFound, "demand.list")
}

func testPreferences(t *testing.T, owner asker) {
	owner.upload("trips", trips)
	learner, reader := owner.person(contracts.RoleLearner), owner.person(contracts.RoleReader)
	r := learner.ask("total fare for Bern").asks()
	learner.choose(r, r.option("destination")).gives("[[50]]")
	kept := learner.preferences()
	learner.ask("highest fare for Bern").gives("[[40]]").says("as you chose before").says(kept[0].ID)

	// It is neither another's, nor made by another.
	r = owner.ask("total fare for Bern").asks()
	learner.choose(r, r.option("origin")).gives("[[20]]")
	equal(t, "the owner's preferences", len(owner.preferences()), 0)
	equal(t, "the learner's", learner.preferences(), kept)

	equal(t, "forgotten", must(learner.PreferenceForget(t.Context(), contracts.ForgetPreference{ID: kept[0].ID}))(t).Forgotten, 1)
	learner.ask("total fare for Bern").asks()

	r = reader.askIn("t", "total fare for Bern").asks()
	reader.choose(r, r.option("destination")).gives("[[50]]")
	reader.askIn("t", "total fare for Bern").asks()
}

func testOnlyALearnerLeavesATrace(t *testing.T, owner asker) {
	owner.upload("trips", trips)
	owner.upload("visits", "day,guests\n01/02/2024,1\n03/02/2024,20\n02/05/2024,300\n")
	bot := owner
	bot.Client = client.New(owner.node.As(must(owner.AgentCreate(t.Context(), contracts.CreateAgent{Name: "no-trace-bot"}))(t).Token), owner.Domain())
	traces := func(a asker) map[string]any {
		owner.rest()
		return map[string]any{
			"knowledge": must(owner.KnowledgeList(t.Context(), contracts.ListKnowledge{}))(t).Items,
			"demand":    owner.demand(), "preferences": a.preferences(), "quality": owner.quality(),
		}
	}
	learner := owner.person(contracts.RoleLearner)
	for _, a := range []asker{owner.person(contracts.RoleReader), bot, learner} {
		learns, before := a.Client == learner.Client, traces(a)
		for range contracts.DemandThreshold {
			a.ask("total zorbles").declines()
		}
		r := a.ask("total guests in February 2024").asks()
		a.choose(r, r.Options[0])
		r = a.ask("total fare for Bern").asks()
		r = a.choose(r, r.option("destination")).gives("[[50]]")
		_, judged := a.FeedbackSubmit(t.Context(), contracts.SubmitFeedback{Question: r.RequestID, Verdict: contracts.JudgedWrong})
		_, confirmed := a.EvidenceConfirm(t.Context(), contracts.ConfirmEvidence{Question: r.RequestID, Row: 1})
		_, submitted := a.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: contracts.RequestSubmitFeedback})
		for _, err := range []error{judged, confirmed, submitted} {
			if errors.Is(err, contracts.ErrDenied) == learns {
				t.Errorf("with learns=%v, feedback gives %v", learns, err)
			}
		}
		for what, after := range traces(a) {
			if reflect.DeepEqual(before[what], after) == learns {
				t.Errorf("with learns=%v, %s went from %v to %v", learns, what, before[what], after)
			}
		}
	}
	q := owner.quality()
	equal(t, "answers, declines, choices, rejections and rows", []int64{q.Answers, q.Declines, q.Choices, q.Rejections, q.ConfirmedRows}, []int64{2, 3, 2, 1, 1})
}

func testLimitedAccount(t *testing.T, owner asker) {
	limited := owner.person(contracts.RoleLearner)
	must(owner.RoleAssign(t.Context(), contracts.AssignRole{Account: "limited-learner", Role: contracts.RoleLearner, AllowedTypes: []string{"travel"}}))(t)
	must(owner.TableUpload(t.Context(), contracts.UploadTable{Name: "trips", DataType: "travel"}, strings.NewReader(trips)))(t)
	owner.rest()
	before := limited.quality()
	owner.feedback(owner.ask("total quantity"), contracts.SubmitFeedback{Verdict: contracts.JudgedWrong, ExcludeRows: []int{1}})
	owner.ask("total zorbles")
	owner.ask("total zorbles")
	equal(t, "quality", limited.quality(), before)
	equal(t, "marked rows", len(must(limited.FeedbackList(t.Context(), contracts.ListFeedback{}))(t).Items), 0)
	refused(limited.DemandClose(t.Context(), contracts.CloseDemand{Term: "zorbles"}))(t, contracts.ErrNotFound, "no demand")

	limited.ask("total zorbles").declines()
	owner.ask("total fare").gives("[[70]]")
	equal(t, "its demand", limited.demand(), []string{"zorbles open 1"})
	equal(t, "all demand", owner.demand(), []string{"zorbles open 3"})
	equal(t, "its answers and all", []int64{limited.quality().Answers, owner.quality().Answers}, []int64{1, 2})
}

func testCache(t *testing.T, owner asker) {
	owner.rest()
	first, reader := owner.ask("total quantity by product"), owner.person(contracts.RoleReader)
	second := reader.ask("what is the total quantity by product?")
	if first.Cached || !second.Cached || second.Answer != first.Answer || len(second.EvidenceList) > 0 {
		t.Errorf("got %s and then %s with %s", first.ResultPayload, second.ResultPayload, second.EvidenceList)
	}
	equal(t, "evidence", owner.ask("total quantity by product").EvidenceList, first.EvidenceList)
	equal(t, "a replay is cached", owner.replay(first, contracts.ReplayNewest).Cached, false)

	// Another domain's table of that name and version is another table.
	newDomain(t, owner.node, "cache-too", "orders", "product,quantity\nTea,1\n").ask("total quantity by product").gives(`[["Tea",1]]`)

	before := len(owner.rest())
	must(owner.KnowledgeAssert(t.Context(), contracts.AssertKnowledge{Key: "plain", Value: []byte("1")}))(t)
	must(owner.KnowledgeTransition(t.Context(), contracts.TransitionKnowledge{Key: "plain", Version: 1, To: contracts.TierConfirmed}))(t)
	equal(t, "tasks for an ordinary key", len(owner.carriers()), before)
}
