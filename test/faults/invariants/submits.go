package invariants

import (
	"maps"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// finalTasks is what the lists at the end of the round show.
func finalTasks(h history.History) (tasks []contracts.Task) {
	for _, c := range history.Of(h, contracts.TaskList) {
		if c.Final {
			tasks = append(tasks, c.Out.Items...)
		}
	}
	return tasks
}

// checkSubmits tells tasks by their payloads, which are all different.
func checkSubmits(h history.History, report Report) {
	ids := map[string][]string{}
	for _, task := range finalTasks(h) {
		payload := string(task.Request.RequestPayload)
		ids[payload] = append(ids[payload], task.Request.RequestID)
	}
	for _, c := range history.Of(h, contracts.TaskSubmit) {
		found := ids[string(c.In.RequestPayload)]
		delete(ids, string(c.In.RequestPayload))
		switch {
		case len(found) > 1:
			report("%v made %d tasks: %q", c.Call, len(found), found)
		case c.Outcome() == history.Done && !slices.Contains(found, c.Out.Task.Request.RequestID):
			report("%v was acknowledged, and its task %q is lost", c.Call, c.Out.Task.Request.RequestID)
		case !c.Possible() && len(found) > 0:
			report("%v was said not to be done, and made the task %q", c.Call, found[0])
		}
	}
	for _, payload := range slices.Sorted(maps.Keys(ids)) {
		report("nobody submitted the task %q", ids[payload][0])
	}
}
