package fsm

import (
	"fmt"
	"time"

	"github.com/moot/moot/contracts"
)

// pinEvaluations fills the tables of question sets, runs and suggestions.
func (s *swarm) pinEvaluations(do func(who, op, input string)) {
	do("owner", "question_set.put", `{"name": "gone", "questions": [{"text": "q"}]}`)
	do("owner", "question_set.delete", `{"name": "gone"}`)
	do("owner", "question_set.put", `{"name": "s", "questions": [{"text": "q", "table": "t"}, {"text": "r", "decline": true}]}`)
	do("owner", "question_set.confirm", `{"name": "s", "wait": 0}`)
	s.advance(time.Second)
	for _, holder := range []struct {
		agent string
		calls [][2]string
	}{
		{"moot:evaluator", [][2]string{
			{"question_set.take", `{"name": "s", "version": 2, "questions": [{"text": "q", "expected": 1, "taken": true, "digest": "d"}, {"text": "r"}], "data_types": ["sales"]}`},
			{"run.keep", `{"target": "s", "basis": "b", "brief": 1, "report": 2, "memo": 3}`},
			{"run.join", `{"target": "s", "basis": "b"}`},
		}},
		{"moot:explorer", [][2]string{
			{"suggestion.put", `{"table": "t", "suggestions": [{"question": "q", "table": "t", "kind": "gap", "interest": 1, "measure": "m"}]}`},
		}},
	} {
		fence := s.do(holder.agent+"@*", "task.claim", `{"types": ["knowledge_changed"]}`).(*contracts.Claimed).Tasks[0].Fence
		for _, call := range holder.calls {
			command := withKey(s.command(holder.agent, call[0], call[1]), fmt.Sprint("~", s.calls))
			if command.Fence = fence; s.call(command).Err != nil {
				s.t.Fatalf("%s was refused", call[0])
			}
		}
	}
}
