package agents

import (
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// dispatch is the loop of a built-in agent, which serves all domains and is
// mostly idle: it parks one claim, and starts a slot only for a task.
func (w *worker) dispatch(most int, start func(slot func() error)) error {
	busy := make(chan struct{}, most)
	for w.claiming.Err() == nil {
		select {
		case busy <- struct{}{}:
		case <-w.claiming.Done():
			return nil
		}
		held, err := w.await()
		if err != nil {
			return err
		}
		start(func() error {
			defer func() { <-busy }()
			return w.workOff(held)
		})
	}
	return nil
}

// clientFor gives a client in the task's domain.
func (w *worker) clientFor(task contracts.Task) *client.Client {
	if w.client.Domain() == contracts.AllDomains {
		return w.client.In(task.Request.DomainID)
	}
	return w.client
}
