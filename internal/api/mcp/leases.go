package mcp

import (
	"github.com/go-json-experiment/json"

	"github.com/moot/moot/contracts"
)

func acquireLock(c *call) (contracts.Output, error) {
	if c.args.has("fence") {
		return renewLease(c, "slots")
	}
	delete(c.args, "fence")
	term, err := c.prepareLease(c.args)
	if err != nil {
		return nil, err
	}
	out, err := do(c, contracts.LockAcquire, c.args)
	if problem := contracts.AsError(err); problem != nil {
		if c.keeper != nil && !c.keeper.has(problem.Fence) {
			problem.Fence = 0 // another process of this account holds it
		}
		return nil, err
	}
	locks := []string{c.args.text("name")}
	if c.args.has("names") {
		_ = json.Unmarshal(c.args["names"], &locks) // the operation has taken them
	}
	c.keeper.keep(c.ctx, heldLease{Fence: out.Fence, Locks: locks}, term)
	c.nextStep = "When you are done, call lease_release with this fence." + c.howToKeep("lock_acquire")
	return out, nil
}

// renewLease spares the fields of the first call that a model may well repeat.
// Names and types are not among them: success would seem to say that those were taken.
func renewLease(c *call, spare ...string) (contracts.Output, error) {
	renewal, err := c.args.only([]string{"fence", "progress"}, append(spare, "wait")...)
	if err != nil {
		c.nextStep = "A call with fence only renews that lease, for its first term. To take another task or lock, leave fence out."
		return nil, err
	}
	return do(c, contracts.LeaseRenew, renewal)
}

func releaseLease(c *call) (contracts.Output, error) {
	fence, err := c.args.fence()
	if err != nil {
		return nil, err
	}
	ended := c.keeper.ending(fence)
	out, err := do(c, contracts.LeaseRelease, c.args)
	ended(err)
	return out, err
}
