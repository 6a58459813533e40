package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func askFor(t *testing.T, c *client.Client) contracts.Approval {
	t.Helper()
	return must(c.ApprovalRequest(t.Context(), contracts.RequestApproval{Action: "deploy", Plan: json.RawMessage("1")}))(t).Approval
}

func approve(t *testing.T, c *client.Client, asked contracts.Approval, uses int) contracts.UseApproval {
	t.Helper()
	must(c.ApprovalDecide(t.Context(), contracts.DecideApproval{ID: asked.ID, Approve: new(true), PlanHash: asked.PlanHash, Uses: &uses}))(t)
	return contracts.UseApproval{ID: asked.ID, Action: asked.Action, Plan: asked.Plan}
}

func TestRacersOnAllNodesSpendEachApprovalOnceThoughTheLeaderDies(t *testing.T) {
	t.Parallel()
	const approvals, racers = 30, 12
	ctx, s := t.Context(), harness.Start(t, 3)
	c := s.Client()
	must(c.GateSet(ctx, contracts.SetGate{AllowSelf: true}))(t)
	leader, others := s.Leader()
	waiter := harness.Run(t, []string{"MOOT_TOKEN=" + s.Token, "MOOT_ADDR=" + leader.URL() + "," + others[0].URL()}, "approval", "run", "--", "sh", "-c", "exit 42")
	waitedFor := must(c.ApprovalList(ctx, contracts.ListApprovals{Status: contracts.GatePending, Wait: forever}))(t).Items[0]

	var (
		winners        [approvals]atomic.Int32
		uses           []contracts.UseApproval
		racing         sync.WaitGroup
		underway, dead = make(chan struct{}), make(chan struct{})
	)
	for range approvals {
		uses = append(uses, approve(t, c, askFor(t, c), 1))
	}
	start := sync.OnceFunc(func() { close(underway) })
	for racer := range racers {
		door := s.Client(s.Nodes[racer%3], s.Nodes[(racer+1)%3])
		racing.Go(func() {
			defer start()
			for i, use := range uses {
				switch i {
				case approvals / 3:
					start()
				case approvals - 1:
					<-dead // however fast the others went
				}
				key := client.WithKey(fmt.Sprint(racer, use.ID))
				_, err := door.ApprovalUse(ctx, use, key)
				for ctx.Err() == nil && (errors.Is(err, contracts.ErrNoQuorum) || errors.Is(err, contracts.ErrOutcomeUnknown)) {
					_, err = door.ApprovalUse(ctx, use, key)
				}
				if err == nil {
					winners[i].Add(1)
				} else if !errors.Is(err, contracts.ErrApprovalUsed) {
					t.Error(err)
				}
			}
		})
	}
	<-underway
	leader.Kill()
	close(dead)
	_, _ = later(t, func() (bool, error) { racing.Wait(); return true, nil })()

	c = s.Client(others...)
	for i, use := range uses {
		recorded := must(c.LedgerList(ctx, contracts.ListLedger{Subject: use.ID, Kinds: []string{"approval_used"}}))(t).Items
		if winners[i].Load() != 1 || len(recorded) != 1 {
			t.Errorf("approval %s has %d winners, and %d uses in the ledger", use.ID, winners[i].Load(), len(recorded))
		}
	}
	approve(t, c, waitedFor, 1)
	if code := waiter.Wait(); code != 42 {
		t.Errorf("the command that waited through the election gave %d: %s", code, waiter.Output())
	}
}

func TestARestoreBringsNoSpentApprovalBack(t *testing.T) {
	t.Parallel()
	ctx, old := t.Context(), harness.Start(t, 1)
	c := old.Client()
	must(c.GateSet(ctx, contracts.SetGate{AllowSelf: true}))(t)
	single, standing, undecided := approve(t, c, askFor(t, c), 1), approve(t, c, askFor(t, c), 2), askFor(t, c)
	file := backUp(t, old, old.Nodes[0])
	spent := []contracts.UseApproval{single, standing, standing, approve(t, c, undecided, 1)}
	for i, use := range spent {
		must(c.ApprovalUse(ctx, use, client.WithKey(fmt.Sprint(i))))(t)
	}
	lost := approve(t, c, askFor(t, c), 1)

	s, n := restored(t, file)
	n.Start()
	c = s.ClientAs(old.Token)
	for i, use := range spent {
		_, err := c.ApprovalUse(ctx, use, client.WithKey(fmt.Sprint(i)))
		refused(t, err, contracts.ErrApprovalRevoked)
	}
	_, err := c.ApprovalDecide(ctx, contracts.DecideApproval{ID: undecided.ID, Approve: new(true), PlanHash: undecided.PlanHash})
	refused(t, err, contracts.ErrApprovalRevoked)
	if status, body := n.Post("/v1/default/approval.get", `{"id":"`+single.ID+`"}`); status != http.StatusOK || !strings.Contains(body, "was restored") {
		t.Errorf("%d %s", status, body)
	}

	// The gate is still there, and an id from the lost history names nothing new.
	fresh := approve(t, c, askFor(t, c), 1)
	_, err = c.ApprovalUse(ctx, lost)
	refused(t, err, contracts.ErrNotFound)
	must(c.ApprovalUse(ctx, fresh))(t)
}
