package moot_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/showcase"
)

func TestTheShowcase(t *testing.T) {
	node := start(t, local(t))
	c := owner(t, node)
	shop := must(showcase.Fill(t.Context(), c, func(token string) (*client.Client, error) { return client.New(node.As(token), ""), nil }))(t)

	t.Run("has something for every page", func(t *testing.T) {
		for op, wanted := range map[string]string{
			"approval.list":      `"pending" "approved" "rejected" "used" "schedule.fire"`,
			"choice.list":        `"options"`,
			"conflict.list":      `"open" "resolved"`,
			"finding.list":       `cadence_miss run_failed ungoverned_fire`,
			"task.list":          `"queued" "bidding" "claimed" "waiting" "done" "canceled" "partial" "failed" "attempt":3 "cause_ref":"gift-cards-api"`,
			"lock.list":          `"holder"`,
			"schedule.list":      `"ok" "missed" "failed" "paused"`,
			"graph.get":          `"delegation" "mcp_server" "mcp_tool"`,
			"proposal.list":      `"outcome":"open" "outcome":"accepted" "outcome":"rejected"`,
			"knowledge.list":     `"candidate" "confirmed" "approved" "stale" "rejected"`,
			"subscription.list":  `"request_type"`,
			"concept.list":       `"formula" "filter"`,
			"concept.questions":  `priority`,
			"investigation.list": `"awaiting_review"`,
			"evaluation.list":    `"worse":1`,
			"suggestion.list":    `"question"`,
		} {
			input := `{}`
			if op == "task.list" {
				input = `{"limit":1000}`
			}
			got := string(must(c.Call(t.Context(), op, json.RawMessage(input)))(t))
			for word := range strings.FieldsSeq(wanted) {
				if !strings.Contains(got, word) {
					t.Errorf("%s has no %s", op, word)
				}
			}
		}
	})

	t.Run("acts on what a person approves", func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() { ended <- shop.Run(ctx) }()
		defer func() {
			stop()
			if err := <-ended; err != nil {
				t.Error(err)
			}
		}()
		const wait = contracts.Duration(time.Minute)
		for _, approval := range must(c.ApprovalList(ctx, contracts.ListApprovals{Status: contracts.GatePending}))(t).Items {
			used := contracts.ListEvents{Types: []string{"approval.used"}, Limit: 1000}
			used.After, used.Wait = contracts.AfterSeq(must(c.EventList(ctx, used))(t).Position), wait
			must(c.ApprovalDecide(ctx, contracts.DecideApproval{ID: approval.ID, PlanHash: approval.PlanHash, Approve: new(true)}))(t)
			if len(must(c.EventList(ctx, used))(t).Items) != 1 {
				t.Fatalf("nobody used the approval of %s", approval.Action)
			}
		}
		fired := must(c.ScheduleGet(ctx, contracts.GetSchedule{Name: "weekly-digest"}))(t).Schedule.LastRequestID
		task := must(c.TaskGet(ctx, contracts.GetTask{RequestID: fired, Wait: wait}))(t).Task
		if task.State != contracts.TaskDone || len(task.Result.UserNotesList) == 0 {
			t.Errorf("the fire's task is %+v", task)
		}
	})
}
