package wrap

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/procs"
	"github.com/moot/moot/contracts"
)

// freshFor is how long a spending may take before the pins are taken once more.
const freshFor = time.Second

// Gated is a program that runs once people have approved exactly that, on this
// process's own streams.
type Gated struct {
	Agent                 *Agent
	Watch                 *procs.Watch
	Args                  []string
	Action, Summary       string
	PinFiles, PinCommands []string
	// Approval, if not empty, is used in place of a new one, and is never withdrawn.
	Approval string
	Wait     time.Duration
	// Fence is that of a wrapper around this one, or zero.
	Fence uint64
	// Signals are passed on to the program, which decides whether to end.
	Signals <-chan os.Signal
	Remark  func(format string, args ...any)
}

// Run gives the program's exit status. ctx bounds only what comes before it.
func (g Gated) Run(ctx context.Context) (int, error) {
	id, err := g.obtain(ctx)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		if id != "" && g.Approval == "" {
			g.withdraw(id)
		}
		return 0, err
	}
	group, err := g.Watch.Start(procs.Command{
		Args: g.Args, Env: g.Agent.environment(g.Fence, "MOOT_APPROVAL_ID="+id), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	})
	if err != nil {
		return 0, err
	}
	for {
		select {
		case <-group.Exited():
			return group.Wait().Code, nil
		case signal := <-g.Signals:
			group.Signal(signal)
		}
	}
}

// obtain asks, waits and spends. It gives the id with an error too, once there is one.
func (g Gated) obtain(ctx context.Context) (id string, err error) {
	asked, err := g.survey(ctx)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return "", err
	}
	use := contracts.UseApproval{ID: g.Approval, Action: g.Action}
	if use.Plan, err = json.Marshal(asked); err != nil {
		return "", contracts.ErrInvalid.Errorf("nobody could be shown exactly this command (%v): use arguments and paths that are UTF-8", err)
	}
	if use.ID == "" {
		if use.ID, err = g.ask(ctx, use); err != nil {
			return "", err
		}
	}
	decided, err := g.await(ctx, use.ID)
	if err != nil {
		return use.ID, err
	}
	if decided.Reason != "" {
		g.Remark("moot: %s by %s: %q", decided.Status, decided.EndedBy, decided.Reason)
	}
	key := client.WithKey(new(contracts.MadeUpKeys).Next())
	return use.ID, g.persist(ctx, func() error {
		if decided.Status == contracts.GateApproved { // or else the use gives the refusal
			if err := g.recheck(ctx, asked); err != nil {
				return err
			}
		}
		began := time.Now()
		if _, err := g.Agent.Client.ApprovalUse(ctx, use, key, client.WithFence(g.Fence)); err != nil || time.Since(began) < freshFor {
			return err
		}
		return g.recheck(ctx, asked)
	})
}

// ask outlasts an interruption by a moment, to learn which request to withdraw.
func (g Gated) ask(ctx context.Context, use contracts.UseApproval) (string, error) {
	asking, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(partingLimit, cancel) })()
	out, err := g.Agent.Client.ApprovalRequest(asking,
		contracts.RequestApproval{Action: use.Action, Plan: use.Plan, Summary: g.Summary}, client.WithFence(g.Fence))
	if err != nil {
		return "", err
	}
	command := "moot approval decide " + out.Approval.ID
	if domain := g.Agent.Client.Domain(); domain != contracts.DefaultDomain {
		command += " --domain " + domain
	}
	g.Remark("moot: waiting for approval: an admin can run %q", command)
	return out.Approval.ID, nil
}

func (g Gated) await(ctx context.Context, id string) (contracts.Approval, error) {
	var out contracts.OneApproval
	for limit := time.Now().Add(g.Wait); ; {
		err := g.persist(ctx, func() (err error) {
			wait := contracts.Duration(max(min(time.Until(limit), contracts.MaxWait), 0))
			if out, err = g.Agent.Client.ApprovalGet(ctx, contracts.GetApproval{ID: id, Wait: wait}); time.Now().Before(limit) {
				return err
			}
			if passing(err) || err == nil && out.Approval.Status == contracts.GatePending {
				return contracts.ErrApprovalPending.Errorf("approval %s was not given within --wait, so nothing was run", id)
			}
			return err
		})
		if err != nil || out.Approval.Status != contracts.GatePending {
			return out.Approval, err
		}
	}
}

func (g Gated) recheck(ctx context.Context, asked plan) error {
	now, err := g.survey(ctx)
	if err != nil {
		return contracts.ErrPlanChanged.Errorf("what was approved cannot be checked again, so nothing was run: %s", contracts.AsError(err).Detail)
	}
	if what := asked.change(now); what != "" {
		return contracts.ErrPlanChanged.Errorf("%s has changed since approval was asked for, so nothing was run: run this again to ask anew", what)
	}
	return nil
}

func passing(err error) bool {
	return errors.Is(err, contracts.ErrNoQuorum) || errors.Is(err, contracts.ErrOutcomeUnknown) || errors.Is(err, contracts.ErrOverloaded)
}

// persist outlasts the client's own patience, as people may take hours.
func (g Gated) persist(ctx context.Context, try func() error) error {
	for first := true; ; first = false {
		err := try()
		if !passing(err) || ctx.Err() != nil {
			return err
		}
		if first {
			g.Remark("moot: the swarm does not answer, and is tried again: %v", err)
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
}

func (g Gated) withdraw(id string) {
	ctx, cancel := context.WithTimeout(context.Background(), partingLimit)
	defer cancel()
	_, err := g.Agent.Client.ApprovalRevoke(ctx, contracts.RevokeApproval{ID: id, Reason: "moot approval run gave up, and ran nothing"})
	// Any other refusal says that it has ended already.
	if passing(err) || errors.Is(err, contracts.ErrDenied) || errors.Is(err, contracts.ErrUnauthenticated) {
		g.Remark(`moot: the request is not withdrawn (%v): end it with "moot approval revoke %s"`, err, id)
	}
}
