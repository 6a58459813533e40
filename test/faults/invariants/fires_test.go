package invariants

import "testing"

func TestFires(t *testing.T) {
	story{`
		1 2 schedule.fire {"name":"s","approval_id":"a"} {"op_status":"denied","gate_status":"pending"}
		3 4 approval.decide {"id":"a","uses":1} {}
		3 6 schedule.fire {"name":"s","approval_id":"a"} {"op_status":"dispatched","request_id":"1"}
		4 6 schedule.fire {"name":"s","approval_id":"a"} {"op_status":"dispatched","duplicate":true,"request_id":"1"}
		1 2 approval.decide {"id":"b","uses":1} outcome_unknown
		3 4 schedule.fire {"name":"s","approval_id":"b"} outcome_unknown
		5 6 schedule.fire {"name":"s","approval_id":"b"} {"op_status":"denied","gate_status":"used"}
		9 10 task.count {"request_type":"s"} {"items":[{"queued":2}]}`,
		map[string][2]string{
			"two winners of a race":         {`"duplicate":true,`, ``},
			"two tasks of one slot":         {`true,"request_id":"1"`, `true,"request_id":"2"`},
			"a task before the decision":    {`3 4 approval.decide`, `7 8 approval.decide`},
			"a decision that is lost":       {`1 2 schedule.fire`, `5 6 schedule.fire`},
			"a fire that was not done":      {`"b"} outcome_unknown`, `"b"} no_quorum`},
			"a task too many":               {`"queued":2`, `"queued":3`},
			"an approval spent for nothing": {`"queued":2`, `"queued":1`},
		}}.tell(t, "one task for each fire")
}
