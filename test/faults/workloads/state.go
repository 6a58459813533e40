package workloads

import "github.com/moot/moot/contracts"

const keys = 4

func useState(c *Caller) {
	key := c.Name("key", c.IntN(keys))
	var ifVersion *uint64
	if c.OneIn(2) {
		item, _ := Do(c, contracts.StateGet, contracts.GetState{Key: key})
		ifVersion = &item.Version
	}
	if c.OneIn(8) {
		_, _ = Do(c, contracts.StateDelete, contracts.DeleteState{Key: key, IfVersion: ifVersion})
	} else {
		_, _ = Do(c, contracts.StatePut, contracts.PutState{Key: key, Value: c.Payload(), IfVersion: ifVersion})
	}
}

func readKey(c *Caller, key string) error {
	if _, problem := Do(c, contracts.StateGet, contracts.GetState{Key: key}); problem != nil && problem.Code != contracts.ErrNotFound {
		return problem
	}
	return nil
}

func settleState(c *Caller) error {
	for number := range keys {
		if err := readKey(c, c.Name("key", number)); err != nil {
			return err
		}
	}
	return nil
}
