package moot_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

func TestNoPayloadSlipsPastAContract(t *testing.T) {
	first := start(t, local(t))
	leader := owner(t, first)
	cfg := local(t)
	cfg.Invite = must(leader.InviteCreate(t.Context(), contracts.CreateInvite{}))(t).Invite
	follower := client.New(start(t, cfg).As(must(first.OwnerToken())(t)), "")

	t.Run("in one batch, which keeps its order", func(t *testing.T) {
		var calls []contracts.Call
		steps := [][3]string{
			{"task.submit", `{"request_type":"a","request_payload":1}`, `"queued"`},
			{"contract.put", `{"kind":"request","name":"a","schema":{"type":"string"},"result_schema":{"const":1}}`, `"duplicate":false`},
			{"task.submit", `{"request_type":"a","request_payload":2}`, `breaks the rule "type"`},
			{"task.submit", `{"request_type":"a","request_payload":"good","priority":1}`, `"queued"`},
			{"contract.put", `{"kind":"event","name":"b","schema":{"type":7}}`, `not a valid JSON Schema`},
			{"contract.put", `{"kind":"event","name":"b","schema":false}`, `"duplicate":false`},
			{"event.publish", `{"event_type":"b"}`, `no value is allowed`},
			{"task.claim", `{"types":["a"]}`, `"request_payload":"good"`},
			// The leader cannot know these fences' task before the claim is applied.
			{"task.complete", `{"fence":1,"result_payload":2}`, `breaks the rule "const"`},
			{"task.complete", `{"fence":1,"result_payload":1}`, `"done"`},
		}
		for _, step := range steps {
			calls = append(calls, contracts.Call{Domain: "default", Op: step[0], Input: json.RawMessage(step[1])})
		}
		for i, reply := range must(follower.Caller().CallAll(t.Context(), calls))(t) {
			if got := fmt.Sprint(string(reply.Output), reply.Error); !strings.Contains(got, steps[i][2]) {
				t.Errorf("%s gave %s", steps[i], got)
			}
		}
	})

	t.Run("a worker that is shut out hands in its result, and stops", func(t *testing.T) {
		id := must(leader.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: "c"}))(t).Task.Request.RequestID
		err := agents.Run(t.Context(), follower, agents.Config{Types: []string{"c"}}, func(ctx context.Context, _ *agents.Job) (agents.Result, error) {
			_, err := leader.ContractPut(ctx, contracts.PutContract{Kind: contracts.ContractRequest, Name: "c", Receivers: []string{"role:agent"}})
			return agents.Result{}, err
		})
		task := must(leader.TaskGet(t.Context(), contracts.GetTask{RequestID: id}))(t).Task
		if !errors.Is(err, contracts.ErrDenied) || task.Result == nil || task.Result.ResultStatus != contracts.ResultOK {
			t.Errorf("the worker ended with %v, and left %+v", err, task)
		}
	})

	t.Run("in a race with it", func(t *testing.T) {
		for round := range 10 {
			kind := fmt.Sprint("race", round)
			var senders sync.WaitGroup
			for range 4 {
				senders.Go(func() {
					var err error
					for err == nil {
						_, err = follower.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: kind})
					}
					if !errors.Is(err, contracts.ErrInvalid) {
						t.Error(err)
					}
				})
			}
			count := func() int64 {
				return must(leader.TaskCount(t.Context(), contracts.CountTasks{RequestType: kind}))(t).Items[0].Queued
			}
			must(leader.ContractPut(t.Context(), contracts.PutContract{Kind: contracts.ContractRequest, Name: kind, Schema: json.RawMessage("false")}))(t)
			before := count()
			if senders.Wait(); count() != before {
				t.Errorf("a task of type %s was queued behind its contract", kind)
			}
		}
	})
}
