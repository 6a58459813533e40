package invariants

import "testing"

func TestApprovals(t *testing.T) {
	story{`
		1 2 approval.use {"id":"a"} approval_pending
		3 4 approval.decide {"id":"a","uses":1} {}
		3 6 approval.use {"id":"a"} {"approval":{"used":1}}
		4 6 approval.use {"id":"a"} approval_used
		7 8 approval.use {"id":"a"} approval_used
		9 10 approval.get {"id":"a"} {"approval":{"used":1}}
		1 2 approval.decide {"id":"b","uses":3} outcome_unknown
		3 4 approval.use {"id":"b"} outcome_unknown
		3 4 approval.use {"id":"b"} no_quorum
		5 6 approval.use {"id":"b"} {"approval":{"used":2}}
		7 8 approval.use {"id":"b"} overloaded
		9 10 approval.get {"id":"b"} {"approval":{"used":2}}`,
		map[string][2]string{
			"two winners of a race":       {`4 6 approval.use {"id":"a"} approval_used`, `4 6 approval.use {"id":"a"} {"approval":{"used":1}}`},
			"a use too many":              {`7 8 approval.use {"id":"a"} approval_used`, `7 8 approval.use {"id":"a"} {"approval":{"used":2}}`},
			"a use before the decision":   {`3 4 approval.decide`, `7 8 approval.decide`},
			"a use with no decision":      {`"uses":3} outcome_unknown`, `"uses":3} no_quorum`},
			"a decision that is lost":     {`1 2 approval.use`, `5 6 approval.use`},
			"a use that is lost":          {`get {"id":"a"} {"approval":{"used":1}}`, `get {"id":"a"} {"approval":{"used":0}}`},
			"a use that was not done":     {`get {"id":"b"} {"approval":{"used":2}}`, `get {"id":"b"} {"approval":{"used":3}}`},
			"used up with a use left":     {"overloaded", "approval_used"},
			"a refusal without its cause": {"overloaded", "approval_expired"},
		}}.tell(t, "each approval once")
}
