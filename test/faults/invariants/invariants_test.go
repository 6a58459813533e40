package invariants

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// parse reads a call from each line: START END OP INPUT ANSWER [FENCE], with times
// in milliseconds. The answer is an output, or a code and perhaps ":FENCE". Lists
// and counts are final.
func parse(t *testing.T, script string) (h history.History) {
	number := func(text string) uint64 {
		n, err := strconv.ParseUint(text, 10, 64)
		if err != nil && text != "" {
			t.Fatal(err)
		}
		return n
	}
	for line := range strings.Lines(strings.TrimSpace(script)) {
		f := append(strings.Fields(line), "")
		call := history.Call{
			Start: time.Duration(number(f[0])) * time.Millisecond, End: time.Duration(number(f[1])) * time.Millisecond,
			Op: f[2], Input: json.RawMessage(f[3]), Fence: number(f[5]), Final: strings.HasSuffix(f[2], ".list") || f[2] == "task.count",
		}
		if code, fence, _ := strings.Cut(f[4], ":"); f[4][0] == '{' {
			call.Output = json.RawMessage(f[4])
		} else {
			call.Err = &contracts.Error{Code: contracts.Code(code), Fence: number(fence)}
		}
		h = append(h, call)
	}
	return h
}

// story is a good history, and changes to it that each make it a bad one.
type story struct {
	good string
	bad  map[string][2]string
}

// tell gives the invariant each part of the history between "---" as a round.
func (s story) tell(t *testing.T, invariant string) {
	judge := func(script string) (found []string) {
		all := All()
		for round := range strings.SplitSeq(script, "---") {
			for _, violation := range Check(all, parse(t, round)) {
				if strings.HasPrefix(violation, invariant+": ") {
					found = append(found, violation)
				}
			}
		}
		return found
	}
	if found := judge(s.good); len(found) > 0 {
		t.Errorf("a good history is refused: %q", found)
	}
	for name, change := range s.bad {
		if strings.Count(s.good, change[0]) != 1 {
			t.Errorf("%s: %s is not in the history just once", name, change[0])
		} else if len(judge(strings.Replace(s.good, change[0], change[1], 1))) == 0 {
			t.Errorf("%s goes unnoticed", name)
		}
	}
}

func TestState(t *testing.T) {
	story{`
		1 2 state.put {"key":"k","value":1,"if_version":0} {"version":1}
		3 6 state.put {"key":"k","value":2} {"version":2}
		4 5 state.get {"key":"k"} {"value":1,"version":1}
		7 8 state.put {"key":"k","value":3,"if_version":1} conflict
		9 10 state.put {"key":"k","value":4} outcome_unknown
		9 10 state.put {"key":"k","value":5} outcome_unknown
		9 10 state.put {"key":"k","value":6} no_quorum
		9 10 state.put {"key":"k","value":7} stale_fence 9
		11 12 state.get {"key":"k"} {"value":2,"version":2}
		13 14 state.get {"key":"k"} {"value":4,"version":3}
		15 16 state.delete {"key":"k","if_version":3} {"deleted":true}
		17 18 state.get {"key":"k"} not_found
		19 20 state.put {"key":"k","value":8} {"version":9}`, map[string][2]string{
		"a stale read":                  {"4 5 state.get", "7 8 state.get"},
		"a lost write":                  {`{"value":2,"version":2}`, "not_found"},
		"two winners of a version":      {`"if_version":1} conflict`, `"if_version":1} {"version":3}`},
		"a conflict with no cause":      {`"if_version":1}`, `"if_version":2}`},
		"a write that was not done":     {`{"value":4,"version":3}`, `{"value":6,"version":3}`},
		"a write under a stale fence":   {`{"value":4,"version":3}`, `{"value":7,"version":3}`},
		"a write that was done twice":   {`{"key":"k"} not_found`, `{"key":"k"} {"value":4,"version":5}`},
		"a version that comes again":    {`{"version":9}`, `{"version":3}`},
		"a delete that finds no value":  {`{"deleted":true}`, `{"deleted":false}`},
		"a read from before its writer": {`9 10 state.put {"key":"k","value":4}`, `15 16 state.put {"key":"k","value":4}`},
	}}.tell(t, "linearizable state")
}

func TestAWriteWithoutAnAnswerExplainsOneThingAndOnlyAfterItBegan(t *testing.T) {
	story{`
		1 2 state.put {"key":"k","value":1} {"version":1}
		3 4 state.put {"key":"k","value":2} outcome_unknown
		3 4 state.delete {"key":"k"} outcome_unknown
		5 6 state.put {"key":"k","value":3,"if_version":1} conflict
		7 8 state.get {"key":"k"} not_found
		9 10 state.delete {"key":"k"} {"deleted":true}
		11 12 state.put {"key":"k","value":4} {"version":5}
		13 14 state.get {"key":"k"} {"value":4,"version":5}`, map[string][2]string{
		"a delete that is used twice": {`{"value":4,"version":5}`, "not_found"},
		"a delete that began later":   {"3 4 state.delete", "9 10 state.delete"},
	}}.tell(t, "linearizable state")
	story{`
		1 2 lock.acquire {"name":"l"} {"fence":1}
		3 4 lock.break {"name":"l"} outcome_unknown
		5 6 lock.acquire {"name":"l"} {"fence":2}
		7 8 lock.acquire {"name":"l"} lock_held:2`, map[string][2]string{
		"a break that is used twice": {"lock_held:2", `{"fence":3}`},
		"a break that began later":   {"3 4 lock.break", "7 8 lock.break"},
	}}.tell(t, "linearizable locks")
}

func TestAnOutageWithManyOpenCallsGetsAVerdict(t *testing.T) {
	script := `
		1 900 state.put {"key":"k","value":0} {"version":1}
		901 902 state.get {"key":"k"} {"version":1,"value":0}`
	for i := range 100 {
		script += fmt.Sprintf(`
			%[1]d %[2]d state.put {"key":"k","value":%[1]d} outcome_unknown
			%[1]d %[2]d state.get {"key":"k"} not_found
			%[1]d %[2]d state.get {"key":"k"} {"value":0,"version":1}`, 10+i, 500+i)
	}
	found := Check(All(), parse(t, strings.Replace(script, `{"version":1,"value":0}`, "not_found", 1)))
	if good := Check(All(), parse(t, script)); len(good) > 0 || len(found) != 1 || !strings.Contains(found[0], "no order explains") {
		t.Errorf("the good history gives %q, and the bad one %q", good, found)
	}
}

func TestLocks(t *testing.T) {
	story{`
		1 2 lock.acquire {"name":"l"} {"fence":1}
		3 4 lock.acquire {"name":"l"} lock_held:1
		5 6 state.put {"key":"k","value":1} {"version":1} 1
		7 8 lease.release {"fence":1} {}
		9 10 state.put {"key":"k","value":2} stale_fence 1
		11 12 lock.acquire {"name":"l"} outcome_unknown
		13 14 lock.list {"name":"l"} {"items":[{"holders":[{"fence":2}]}]}
		15 16 lock.acquire {"name":"l"} {"fence":3}
		17 18 lease.renew {"fence":3} {"fence":3}
		19 20 lease.release {"fence":3} outcome_unknown
		21 22 lease.check {"fence":3} {"fence":3}
		23 24 lock.acquire {"name":"l"} {"fence":4}
		25 26 lock.break {"name":"l"} {"holders":[{"fence":4}]}
		27 28 lock.list {"name":"l"} {"items":[]}`, map[string][2]string{
		"two holders":                   {"lock_held:1", `{"fence":2}`},
		"two holders in a list":         {`[{"fence":2}]`, `[{"fence":2},{"fence":1}]`},
		"a write under a stale fence":   {"stale_fence 1", `{"version":2} 1`},
		"a hold that is lost":           {`renew {"fence":3} {"fence":3}`, `renew {"fence":3} stale_fence`},
		"a stale list":                  {`[{"fence":2}]`, `[{"fence":1}]`},
		"a release that was not done":   {`{"fence":3} outcome_unknown`, `{"fence":3} no_quorum`},
		"a hold that comes back":        {`{"items":[]}`, `{"items":[{"holders":[{"fence":2}]}]}`},
		"a break that finds no holder":  {`{"holders":[{"fence":4}]}`, "not_found"},
		"a fence that was seen already": {`[{"fence":2}]`, `[{"fence":5}]`},
	}}.tell(t, "linearizable locks")
}

func TestSubmits(t *testing.T) {
	story{`
		1 2 task.submit {"request_payload":1} {"task":{"request":{"request_id":"a"}}}
		1 2 task.submit {"request_payload":2} outcome_unknown
		1 2 task.submit {"request_payload":3} outcome_unknown
		1 2 task.submit {"request_payload":4} no_quorum
		3 4 task.list {} {"items":[{"request":{"request_id":"a","request_payload":1}},{"request":{"request_payload":2,"request_id":"b"}}]}`,
		map[string][2]string{
			"a lost task":              {`"a","request_payload":1`, `"a","request_payload":3`},
			"a task made twice":        {`2,"request_id"`, `1,"request_id"`},
			"a task that was not done": {`2,"request_id"`, `4,"request_id"`},
			"a task from nowhere":      {`2,"request_id"`, `5,"request_id"`},
		}}.tell(t, "each submit once")
}

func TestResults(t *testing.T) {
	story{`
		1 2 task.claim {} {"tasks":[{"request":{"request_id":"a"},"fence":1}]}
		3 4 task.claim {} {"tasks":[{"request":{"request_id":"a"},"fence":2}]}
		5 6 task.complete {"fence":1,"result_payload":1} stale_fence
		5 6 task.complete {"fence":2,"result_payload":2} outcome_unknown
		7 8 task.get {"request_id":"a"} {"task":{"result":{"result_payload":2}}}
		9 10 task.list {} {"items":[{"request":{"request_id":"a"},"result":{"result_payload":2},"fence":2}]}`, map[string][2]string{
		"two accepted results":        {"stale_fence", `{"task":{"request":{"request_id":"a"}}}`},
		"a refused result that stays": {"outcome_unknown", "conflict"},
		"a result that changes":       {`{"result_payload":2}}}`, `{"result_payload":1}}}`},
		"a claim of a finished task":  {`"a"},"fence":2`, `"a"},"fence":3`},
	}}.tell(t, "one result")
}

func TestFences(t *testing.T) {
	story{`
		1 4 lock.acquire {"name":"l"} {"fence":3}
		2 3 task.claim {} {"tasks":[{"fence":2}]}
		5 6 task.complete {"next":{}} {"next":{"tasks":[{"fence":5}]}}
		---
		7 8 lock.acquire {"name":"m"} {"fence":6}`, map[string][2]string{
		"a fence given twice":           {`{"fence":2}`, `{"fence":3}`},
		"a fence that falls":            {`{"fence":5}`, `{"fence":1}`},
		"a fence from an earlier round": {`{"fence":6}`, `{"fence":4}`},
	}}.tell(t, "rising fences")
}

func TestTerms(t *testing.T) {
	story{`
		0 10 task.claim {"lease":"1s"} {"tasks":[{"request":{"request_id":"a"},"fence":1}]}
		500 510 lease.renew {"fence":1} {"fence":1}
		1400 1600 task.claim {"lease":"1s"} {"tasks":[{"request":{"request_id":"a"},"fence":2}]}
		1610 1620 task.complete {"fence":1} stale_fence
		1700 1710 lease.release {"fence":2} outcome_unknown
		1720 1730 lease.renew {"fence":2} stale_fence`, map[string][2]string{
		"a second holder within a renewal": {"1400 1600", "1100 1200"},
		"a result refused within the term": {"1610 1620", "600 610"},
		"a lease that nobody gave up":      {"outcome_unknown", "no_quorum"},
	}}.tell(t, "full terms")
}

func TestKeepsakes(t *testing.T) {
	story{`
		1 2 state.put {"key":"keepsake/a","value":1} {"version":1}
		1 2 state.put {"key":"keepsake/b","value":1} outcome_unknown
		3 4 state.list {} {"items":[{"key":"keepsake/a","value":1}]}
		3 4 task.count {} {"items":[{"request_type":"t","done":5}]}
		---
		5 6 state.list {} {"items":[{"value":1,"key":"keepsake/a"}]}
		5 6 task.count {} {"items":[{"done":6,"request_type":"t"}]}`, map[string][2]string{
		"a value lost later": {`1,"key":"keepsake/a"`, `1,"key":"keepsake/b"`},
		"a task lost later":  {`"done":6`, `"done":4`},
	}}.tell(t, "nothing lost later")
}

func TestHashes(t *testing.T) {
	story{`
		1 2 swarm.status {} {"members":[{"applied_index":1,"state_hash":"x"},{"applied_index":2,"state_hash":"y"},{"applied_index":2}]}
		3 4 swarm.status {} {"members":[{"state_hash":"y","applied_index":2}]}`, map[string][2]string{
		"two members that differ": {`"applied_index":1`, `"applied_index":2`},
		"a hash that changes":     {`"y","applied_index"`, `"z","applied_index"`},
	}}.tell(t, "equal states")
}

func TestErrors(t *testing.T) {
	story{`
		1 2 task.get {} no_quorum
		1 2 state.get {} not_found`, map[string][2]string{
		"a task that is gone":  {"no_quorum", "not_found"},
		"a token that is gone": {"no_quorum", "unauthenticated"},
	}}.tell(t, "no stray error")
}

func TestASearchWithoutAVerdictIsNoPass(t *testing.T) {
	defer func(was time.Duration) { searchLimit = was }(searchLimit)
	searchLimit = 10 * time.Millisecond
	script := `3 4 state.get {"key":"k"} {"value":0,"version":1}`
	for i := range 40 {
		script += fmt.Sprintf("\n"+`1 2 state.put {"key":"k","value":%d} {"version":%[1]d}`, i+1)
	}
	if found := Check(All(), parse(t, script)); len(found) != 1 || !strings.Contains(found[0], "inconclusive") {
		t.Errorf("got %q", found)
	}
}
