package workloads

import (
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/invariants"
)

// keep writes values that have to outlast all later rounds.
func keep(c *Caller) {
	_, _ = Do(c, contracts.StatePut, contracts.PutState{Key: invariants.KeepsakePrefix + c.Unique(), Value: c.Payload()})
	c.Rest(200 * time.Millisecond)
}

func settleKeepsakes(c *Caller) error {
	err := readPages(c, contracts.StateList, func(after string) contracts.ListState {
		return contracts.ListState{Prefix: invariants.KeepsakePrefix, After: after, Limit: contracts.MaxPageItems}
	})
	if err != nil {
		return err
	}
	return readPages(c, contracts.TaskCount, func(after string) contracts.CountTasks {
		return contracts.CountTasks{After: after, Limit: contracts.MaxPageItems}
	})
}
