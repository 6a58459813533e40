package invariants

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// dispatch is what the fires under one approval, which is for one use, have shown.
type dispatch struct {
	task            string
	winners         int
	spent, possible bool
}

// checkFires holds that an approval gives one task, after its decision, and that
// a schedule has no other tasks. Its tasks have its name as their type.
func checkFires(h history.History, report Report) {
	decisions := map[string]history.Call{}
	for _, c := range history.Of(h, contracts.ApprovalDecide) {
		if c.Possible() {
			decisions[c.In.ID] = c.Call
		}
	}
	bySchedule := map[string]map[string]*dispatch{}
	for _, c := range history.Of(h, contracts.ScheduleFire) {
		if bySchedule[c.In.Name] == nil {
			bySchedule[c.In.Name] = map[string]*dispatch{}
		}
		id, all := c.In.ApprovalID, bySchedule[c.In.Name]
		if all[id] == nil {
			all[id] = new(dispatch)
		}
		d := all[id]
		decision, decided := decisions[id]
		switch {
		case c.Outcome() == history.Unknown:
			d.possible = decided
		case c.Out.OpStatus == contracts.OpDispatched:
			if !c.Out.Duplicate {
				d.winners++
			}
			if !decided || c.End < decision.Start || d.winners > 1 || d.task != "" && d.task != c.Out.RequestID {
				report("%v was given the task %q, for which there was no approval left", c.Call, c.Out.RequestID)
			}
			d.task, d.spent = c.Out.RequestID, true
		case c.Out.GateStatus == contracts.GateUsed:
			d.spent = true
		case c.Outcome() == history.Done && decided && decision.Outcome() == history.Done && decision.End < c.Start:
			report("%v was not dispatched after %v", c.Call, decision)
		}
	}
	for _, c := range history.Of(h, contracts.TaskCount) {
		if all := bySchedule[c.In.RequestType]; c.Final && all != nil {
			checkTaskCount(c, all, report)
		}
	}
}

func checkTaskCount(c history.Typed[contracts.CountTasks, contracts.Page[contracts.TaskCounts]], all map[string]*dispatch, report Report) {
	var tasks, least, most int64
	for _, counts := range c.Out.Items {
		tasks += counts.Queued
	}
	for id, d := range all {
		if d.spent && d.winners == 0 && !d.possible {
			report("approval %s was spent by a fire that was refused or not done", id)
		}
		if d.spent {
			least++
		}
		if d.spent || d.possible {
			most++
		}
	}
	if tasks < least || tasks > most {
		report("schedule %q has %d tasks, and %d to %d approvals were spent on it", c.In.RequestType, tasks, least, most)
	}
}
