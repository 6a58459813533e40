package cluster

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestRacersOnAllNodesDispatchOneTaskForEachApprovalThoughTheLeaderDies(t *testing.T) {
	t.Parallel()
	const approvals, racers = 30, 12
	ctx, s := t.Context(), harness.Start(t, 3)
	c := s.Client()
	must(c.GateSet(ctx, contracts.SetGate{AllowSelf: true}))(t)
	must(c.SchedulePut(ctx, contracts.PutSchedule{Name: "nightly", Subject: "reporter", Trigger: contracts.TriggerCron, RequestType: "report"}))(t)
	cron := must(c.TokenCreate(ctx, contracts.CreateToken{Only: []string{"schedule.fire:nightly"}}))(t).Token
	leader, others := s.Leader()
	waiter := harness.Run(t, []string{"MOOT_TOKEN=" + cron, "MOOT_ADDR=" + leader.URL() + "," + others[0].URL()}, "schedule", "fire", "nightly", "--slot", "late", "--wait")
	waitedFor := must(c.ApprovalList(ctx, contracts.ListApprovals{Status: contracts.GatePending, Wait: forever}))(t).Items[0]

	// Every other approval is a slot's, whose racers each go through both phases.
	var fires []contracts.FireSchedule
	for i := range approvals {
		in := contracts.FireSchedule{Name: "nightly"}
		if i%2 == 0 {
			in.Slot = fmt.Sprint("slot ", i)
		}
		asked := must(c.ScheduleFire(ctx, in))(t)
		if approve(t, c, contracts.Approval{ID: asked.ApprovalID, PlanHash: asked.PlanHash}, 1); in.Slot == "" {
			in.ApprovalID = asked.ApprovalID
		}
		fires = append(fires, in)
	}
	var (
		answers        [approvals][racers]contracts.Fired
		racing         sync.WaitGroup
		underway, dead = make(chan struct{}), make(chan struct{})
	)
	start := sync.OnceFunc(func() { close(underway) })
	for racer := range racers {
		door := s.ClientAs(cron, s.Nodes[racer%3], s.Nodes[(racer+1)%3])
		fire := func(in contracts.FireSchedule) contracts.Fired {
			for {
				out, err := door.ScheduleFire(ctx, in, client.WithKey(fmt.Sprint(racer, in.Slot, "/", in.ApprovalID)))
				if ctx.Err() != nil || !errors.Is(err, contracts.ErrNoQuorum) && !errors.Is(err, contracts.ErrOutcomeUnknown) {
					if err != nil {
						t.Error(err)
					}
					return out
				}
			}
		}
		racing.Go(func() {
			for i, in := range fires {
				switch i {
				case approvals / 3:
					start()
				case approvals - 1:
					<-dead // however fast the others went
				}
				out := fire(in)
				if out.OpStatus == contracts.OpRequested {
					in.ApprovalID = out.ApprovalID
					out = fire(in)
				}
				answers[i][racer] = out
			}
		})
	}
	<-underway
	leader.Kill()
	close(dead)
	_, _ = later(t, func() (bool, error) { racing.Wait(); return true, nil })()

	c = s.Client(others...)
	for i, in := range fires {
		winners, tasks := 0, map[string]bool{}
		for _, out := range answers[i] {
			if out.OpStatus == contracts.OpDispatched {
				if tasks[out.RequestID] = true; !out.Duplicate {
					winners++
				}
			} else if in.Slot != "" || out.GateStatus != contracts.GateUsed {
				t.Errorf("%+v gave %+v", in, out)
			}
		}
		if winners != 1 || len(tasks) != 1 {
			t.Errorf("%+v has %d winners and the tasks %v", in, winners, tasks)
		}
	}
	approve(t, c, waitedFor, 1)
	if code := waiter.Wait(); code != 0 {
		t.Errorf("the fire that waited through the election gave %d: %s", code, waiter.Output())
	}
	tasks := must(c.TaskList(ctx, contracts.ListTasks{}))(t).Items
	uses := must(c.LedgerList(ctx, contracts.ListLedger{Kinds: []string{"approval_used"}}))(t).Items
	if len(tasks) != approvals+1 || len(uses) != approvals+1 {
		t.Errorf("%d approvals gave %d tasks, and %d uses in the ledger", approvals+1, len(tasks), len(uses))
	}
}
