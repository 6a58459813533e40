package mcp

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/moot/moot/contracts"
)

// httpLease gives a model, which renews nothing by itself, the time for a task.
const httpLease = 15 * time.Minute

func submitTask(c *call) (contracts.Output, error) {
	wait, err := c.args.limitWait(0)
	if err != nil {
		return nil, err
	}
	if goesOn(c.args, "request_id", "request_type") {
		return followTask(c)
	}
	if c.args.hasValue("answer") {
		return nil, contracts.ErrInvalid.Errorf("answer is for a task that waits: give its request_id, and no request_type")
	}
	if err := checkNotBuiltin(c.args.text("request_type")); err != nil {
		return nil, err
	}
	guard, err := c.guard()
	if err != nil {
		return nil, err
	}
	delete(c.args, "answer")
	delete(c.args, "wait")
	out, err := do(c, contracts.TaskSubmit, c.args, guard)
	if err != nil {
		return nil, err
	}
	if wait > 0 {
		// The task is queued, so no failure to wait may say otherwise.
		if later, err := c.client.TaskGet(c.ctx, contracts.GetTask{RequestID: out.Task.Request.RequestID, Wait: contracts.Duration(wait)}); err == nil {
			out.Task = later.Task
		}
	}
	for i, warning := range out.Warnings {
		out.Warnings[i] = forModel(warning)
	}
	c.explainTask(&out.Task)
	return out, nil
}

// followTask reads a task, after answering its question.
func followTask(c *call) (contracts.Output, error) {
	get, err := c.args.only([]string{"request_id", "wait"}, "answer", "fence")
	if err != nil {
		return nil, contracts.ErrInvalid.Errorf("request_type is missing: give it to queue a task, or give only request_id, wait and answer to go on with one")
	}
	var answered *contracts.OneTask
	if c.args.hasValue("answer") {
		if answered, err = answerTask(c); err != nil {
			return nil, err
		}
	}
	out, err := do(c, contracts.TaskGet, get)
	if out = cmp.Or(out, answered); out == nil {
		return nil, err
	}
	c.explainTask(&out.Task)
	return out, nil
}

func answerTask(c *call) (*contracts.OneTask, error) {
	guard, err := c.guard()
	if err != nil {
		return nil, err
	}
	before, err := do(c, contracts.TaskGet, arguments{"request_id": c.args["request_id"]})
	if err != nil {
		return nil, err
	}
	if err := checkNotBuiltin(before.Task.Request.RequestType); err != nil {
		return nil, err
	}
	return do(c, contracts.ChoiceAnswer, arguments{"request_id": c.args["request_id"], "answer": c.args["answer"]}, guard)
}

// checkNotBuiltin closes a way round: under a person's token, the built-in
// agents' requests confirm and revert knowledge.
func checkNotBuiltin(requestType string) error {
	if slices.ContainsFunc(contracts.Pairs(), func(p contracts.Pair) bool { return p.Kind == contracts.ContractRequest && p.Name == requestType }) {
		return contracts.ErrInvalid.Errorf("%q is for moot's built-in agents, which this tool does not reach: use question.ask for questions, or another request_type", requestType)
	}
	return nil
}

func (c *call) explainTask(task *contracts.Task) {
	task.WhyUnclaimed = forModel(task.WhyUnclaimed)
	switch {
	case task.State == contracts.TaskWaiting:
		c.nextStep = "The worker has a question in task.result.result_payload. Call task_submit with only this request_id and your answer."
	case !task.State.Finished():
		c.nextStep = `It is not done yet. For its result, call task_submit with only this request_id and wait "50s".`
	}
}

func claimTasks(c *call) (contracts.Output, error) {
	if c.args.has("fence") {
		return renewLease(c, "worker", "member", "max")
	}
	if c.args.has("progress") {
		return nil, contracts.ErrInvalid.Errorf("progress is for a task that you hold: give its fence")
	}
	delete(c.args, "fence")
	delete(c.args, "progress")
	term, err := c.prepareClaim(c.args)
	if err != nil {
		return nil, err
	}
	out, err := do(c, contracts.TaskClaim, c.args)
	if err != nil {
		return nil, err
	}
	c.receive(out, term)
	return out, nil
}

func (c *call) prepareClaim(claim arguments) (term time.Duration, _ error) {
	for name, label := range map[string]string{"worker": c.worker, "member": c.member} {
		if label != "" && !claim.has(name) {
			claim.setText(name, label)
		}
	}
	return c.prepareLease(claim)
}

func (c *call) prepareLease(args arguments) (term time.Duration, err error) {
	if _, err := args.limitWait(0); err != nil {
		return 0, err
	}
	usual, most := httpLease, time.Duration(math.MaxInt64) // the operation refuses too long a lease
	if c.keeper != nil {
		if err := c.keeper.checkRoom(); err != nil {
			return 0, err
		}
		usual, most = c.keeper.term, c.keeper.term
	}
	if term, err = args.limit("lease", usual, most); term == 0 && err == nil {
		delete(args, "lease")
		return args.limit("lease", usual, most)
	}
	return term, err
}

func (c *call) receive(claimed *contracts.Claimed, term time.Duration) {
	c.nextStep = `No task is queued. To wait for one, call task_claim with wait "50s".`
	for _, task := range claimed.Tasks {
		c.keeper.keep(c.ctx, heldLease{Fence: task.Fence, RequestID: task.Request.RequestID}, term)
		c.nextStep = "Do the task, then call task_complete with its fence." + c.howToKeep("task_claim")
	}
}

func (c *call) howToKeep(tool string) string {
	if c.keeper != nil {
		return ""
	}
	return " If you need it past lease_expires_at, first call " + tool + " with only that fence."
}

func completeTask(c *call) (contracts.Output, error) {
	fence, err := c.args.fence()
	if err != nil {
		return nil, err
	}
	var term time.Duration
	if c.args.has("next") {
		var next arguments
		if json.Unmarshal(c.args["next"], &next) != nil {
			return nil, contracts.ErrInvalid.Errorf(`next must be an object, such as {"types": ["review"]}`)
		}
		if term, err = c.prepareClaim(next); err != nil {
			return nil, err
		}
		if c.args["next"], err = encode(next); err != nil {
			return nil, err
		}
	} else {
		delete(c.args, "next")
	}
	ended := c.keeper.ending(fence)
	out, err := do(c, contracts.TaskComplete, c.args)
	if ended(err); err != nil {
		return nil, err
	}
	if out.Next != nil {
		c.receive(out.Next, term)
	}
	return out, nil
}
