package invariants

import (
	"testing"

	"github.com/moot/moot/test/faults/history"
)

func TestCapacity(t *testing.T) {
	story{`
		0 10 task.claim {"lease":1} {"tasks":[{"request":{"request_id":"a"},"fence":1,"member":"m","needs":{"resources":{"gpu":1}},"units":{"gpu":[0]}}]}
		20 30 task.claim {"lease":1} {"tasks":[{"request":{"request_id":"b"},"fence":2,"member":"m","needs":{"resources":{"gpu":1}},"units":{"gpu":[1]}}]}
		40 41 task.claim {"lease":1} {"tasks":[{"request":{"request_id":"c"},"fence":3,"member":"n","needs":{"resources":{"gpu":2}},"units":{"gpu":[0,1]}}]}
		50 60 lease.release {"fence":1} outcome_unknown
		1500 1510 task.complete {"fence":2} stale_fence
		45 1400 task.claim {"lease":1} {"tasks":[{"request":{"request_id":"d"},"fence":4,"member":"m","needs":{"resources":{"gpu":2}},"units":{"gpu":[1,0]}}]}`,
		map[string][2]string{
			"a unit that is held":          {`"gpu":[1]`, `"gpu":[0]`},
			"a unit that does not exist":   {`"gpu":[1]`, `"gpu":[2]`},
			"one unit for two":             {`[0,1]`, `[1,1]`},
			"too few units":                {`[0,1]`, `[1]`},
			"a unit before its lease ends": {"45 1400", "45 900"},
			"a holder that is still there": {"stale_fence", "{}"},
		}}.tell(t, "each unit once")

	left, found := history.Call{Op: "swarm.status", Input: []byte(`{}`), Output: []byte(`{"members":[{"booked":{"gpu":1}}]}`), Final: true}, false
	if checkCapacity(history.History{left}, func(string, ...any) { found = true }); !found {
		t.Error("a unit that is never freed goes unnoticed")
	}
}
