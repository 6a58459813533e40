package invariants

import (
	"bytes"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// checkResults tells completions by their payloads, which are all different. The
// one that was accepted is the one that the task has in the end, and came from
// its last holder.
func checkResults(h history.History, report Report) {
	final := map[string]contracts.Task{}
	for _, task := range finalTasks(h) {
		final[task.Request.RequestID] = task
	}
	offered := map[string]uint64{} // the fence of each result that may have been accepted
	for _, c := range history.Of(h, contracts.TaskComplete) {
		if c.Possible() {
			offered[string(c.In.ResultPayload)] = c.In.Fence
		}
		id := c.Out.Task.Request.RequestID
		if c.Outcome() == history.Done && !bytes.Equal(resultOf(final[id]), c.In.ResultPayload) {
			report("%v was accepted, and the task %q ends with the result %q", c.Call, id, resultOf(final[id]))
		}
	}
	for id, task := range final {
		if fence, ok := offered[string(resultOf(task))]; task.Result != nil && (!ok || fence != task.Fence) {
			report("the task %q has the result %s under fence %d, which no accepted call gave", id, resultOf(task), task.Fence)
		}
	}
	for _, g := range grantsOf(h) {
		if task := final[g.task]; task.Result != nil && g.fence > task.Fence {
			report("the task %q has a result under fence %d, and %v took it under %d", g.task, task.Fence, g.call, g.fence)
		}
	}
	for _, c := range history.Of(h, contracts.TaskGet) {
		if seen := c.Out.Task; seen.Result != nil && !bytes.Equal(resultOf(seen), resultOf(final[c.In.RequestID])) {
			report("%v saw the result %s, and the task ends with %q", c.Call, resultOf(seen), resultOf(final[c.In.RequestID]))
		}
	}
}

func resultOf(task contracts.Task) []byte {
	if task.Result == nil {
		return nil
	}
	return task.Result.ResultPayload
}
