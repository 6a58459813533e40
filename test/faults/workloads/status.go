package workloads

import (
	"fmt"
	"time"

	"github.com/moot/moot/contracts"
)

// watch gathers the members' state hashes.
func watch(c *Caller) {
	_, _ = Do(c, contracts.SwarmStatus, contracts.GetStatus{})
	c.Rest(200 * time.Millisecond)
}

// settleHashes waits for all members to be at one index, where their hashes can be compared.
func settleHashes(c *Caller) error {
	status, problem := Do(c, contracts.SwarmStatus, contracts.GetStatus{})
	if problem != nil {
		return problem
	}
	if want := len(c.load.URLs()); len(status.Members) != want {
		return fmt.Errorf("there should be %d members: %+v", want, status)
	}
	for _, m := range status.Members {
		if !m.Alive || m.StateHash == "" || m.AppliedIndex != status.Members[0].AppliedIndex {
			return fmt.Errorf("%s is not level with the others: %+v", m.Name, status)
		}
	}
	return nil
}
