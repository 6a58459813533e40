package evaluator_test

import (
	"errors"
	"strings"

	"github.com/moot/moot/contracts"
)

func onlyWhatIsConfirmedIsRun(u user) {
	u.do("question_set.put", basics)
	u.contains(u.do("evaluation.run", `{}`), "there is no confirmed question set")
	u.contains(u.do("evaluation.run", `{"name": "basics"}`), "is not confirmed")
	set := u.confirm(basics)
	u.shows("1 true 4", set.Version, set.Questions[1].Taken, string(set.Questions[1].Expected))

	outcome := u.run()
	failed := outcome.Evaluations[0].Report.Questions[2]
	u.shows("3 4 0.75 [] false false -999", outcome.Passed, outcome.Total, outcome.Accuracy, outcome.Worse, outcome.Duplicate, failed.Passed, string(failed.Actual))

	u.contains(u.do("question_set.put", basics), `"confirmed":true`)
	u.contains(u.do("question_set.put", strings.Replace(basics, "897", "898", 1)), `"confirmed":false`)
	u.contains(u.do("evaluation.run", `{"name": "basics"}`), "is not confirmed")
	u.do("task.submit", `{"request_type": "run_evaluation", "request_id": "guess", "request_payload": {"set_id": 1}}`)
	u.contains(u.do("task.get", `{"request_id": "guess", "wait": "1m"}`), "needs a request_payload such as")
}

func aRegressionStaysNamedUntilItIsMended(u user) {
	u.rest()
	u.confirm(basics)
	u.upload("customers", customers+"5,Ed\n")
	automatic := u.await(2)
	q := automatic.Report.Questions[1]
	u.shows("data_updated worse 4 5 [{ customers 1 2  }]", automatic.Trigger.RequestType, q.Trend, string(q.Expected), string(q.Actual), q.Changes)

	u.upload("customers", customers+"5,Ed\n6,Flo\n")
	outcome := u.run()
	q = outcome.Evaluations[0].Report.Questions[1]
	u.shows("[how many customers are there?] 6 1 [{ customers 1 3  }]", outcome.Worse, string(q.Actual), q.Since, q.Changes)
	events := u.events(contracts.EventEvaluationRegressed)
	u.shows("1", len(events))
	u.contains(string(events[0].Payload), "how many customers")

	u.upload("customers", customers)
	u.await(3)
	outcome = u.run()
	u.shows("[] [how many customers are there?]", outcome.Worse, outcome.Better)
	u.shows("[]", u.run().Better)
}

func anEditIsNamedAsTheCause(u user) {
	u.rest()
	u.confirm(basics)
	u.do("structure.edit", `{"table": "orders", "column": "weight", "empty": ["-999"]}`)
	q := u.await(4).Report.Questions[2]
	u.shows("better 1 "+contracts.ColumnKey("orders", "weight"), q.Trend, string(q.Actual), q.Changes[0].Key)

	u.rest()
	before := u.do("task.count", `{"request_type": "knowledge_changed"}`)
	u.do("knowledge.assert", `{"key": "office/floor", "value": 3}`)
	u.shows(before, u.do("task.count", `{"request_type": "knowledge_changed"}`))
}

func aFireRunsASet(u user) {
	u.rest()
	u.confirm(basics)
	u.contains(string(u.fire(`{"target": "A4", "name": "basics"}`).ResultPayload), `"accuracy":0.75`)
	last := u.await(3)
	u.shows("2 execute_schedule nightly", last.ID, last.Trigger.RequestType, last.Trigger.Schedule)
}

func questionsLeaveNoTrace(u user) {
	u.upload("refunds", "refund,amount\n1,5\n")
	u.rest()
	traces := func() string {
		return u.do("demand.list", `{}`) + u.do("quality.get", `{}`) + u.do("choice.list", `{}`) + u.do("knowledge.list", `{}`)
	}
	before := traces()
	u.confirm(basics)
	u.run()
	questions := u.run().Evaluations[0].Report.Questions
	u.shows("ambiguous declined", questions[0].Reason, questions[3].Reason)
	u.contains(u.do("question.get", `{"request_id": "`+questions[1].RequestID+`"}`), `"rows":[[4]]`)
	u.shows(before, traces())
	u.shows("0", len(u.events(contracts.EventProgress)))
}

func allowedTypesHold(u user) {
	u.rest()
	u.confirm(basics)
	lee := u.learner("customers")
	u.lacks(lee.do("question_set.list", `{}`)+lee.do("evaluation.list", `{}`)+lee.do("evaluation.run", `{}`), "basics")
	u.lacks(lee.do("suggestion.list", `{}`), "orders")
	if _, err := lee.EvaluationGet(u.t.Context(), contracts.GetRun{ID: 1}); !errors.Is(err, contracts.ErrNotFound) {
		u.t.Errorf("another's run gives %v", err)
	}

	u.do("question_set.delete", `{"name": "basics"}`)
	lee.confirm(basics)
	u.shows("2 3", lee.run().Passed, u.run().Passed)
	outcome := lee.run()
	u.shows("2 []", outcome.Passed, outcome.Worse)
	u.lacks(lee.do("evaluation.get", `{}`), "-999")
}
