package fsm

import (
	"fmt"
	"testing"

	"github.com/moot/moot/contracts"
)

// BenchmarkSchedules times one call, in an entry of its own, in a domain that
// subscribes to findings and has one schedule or many. The calls are the same in both.
func BenchmarkSchedules(b *testing.B) {
	const put = `{"name": "n%d", "subject": "agent%d", "trigger": "cron", "expected_interval": "1d", "cadence_spec": "%d"}`
	for _, size := range []int{1, 10_000} {
		m, err := Open(Config{Dir: b.TempDir()})
		must(b, err)
		s := newSwarm(b, m)
		s.do("owner", "subscription.put", `{"name": "alerts", "event_types": ["finding.reported"], "request_type": "alert"}`)
		for i := range size {
			s.do("lee", "schedule.put", put, i, i, 0)
		}
		run := func(name string, call func(n int) contracts.Output) {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				s.t = b
				for n := 1; b.Loop(); n++ {
					s.now, s.log, s.commits = s.now+1000, nil, nil
					call(n)
				}
			})
		}
		run("edge", func(int) contracts.Output {
			return s.do("ann", "event.publish", `{"event_type": "edge.observed", "payload": {"kind": "mcp_tool", "from": "agent0", "to": "tool"}}`)
		})
		run("put", func(n int) contracts.Output { return s.do("lee", "schedule.put", put, 0, 0, n) })
		run("get", func(int) contracts.Output { return s.do("lee", "schedule.get", `{"name": "n0"}`) })
		must(b, m.Close())
	}
}
