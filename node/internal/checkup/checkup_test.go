package checkup

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
)

func healthy() Swarm {
	s := Swarm{Leader: "a", MaxSkew: 5 * time.Second}
	for _, name := range []string{"a", "b", "c"} {
		r := &Report{
			Release: "v1", TCP: map[string]string{"a": "", "b": "", "c": ""}, UDP: map[string]bool{"a": true, "b": true, "c": true},
			Sync: time.Millisecond, Free: 1 << 30, Reserve: 1 << 20, KeyID: "k", KeySettled: true,
		}
		delete(r.TCP, name)
		s.Members = append(s.Members, Member{ID: name, Name: name, Addr: name + ":7401", Voter: true, Gossips: true, Report: r})
	}
	return s
}

func (s *Swarm) stop(at int) {
	s.Members[at].Report, s.Members[at].Gossips = nil, false
	for _, m := range s.Members {
		if m.Report != nil {
			m.Report.TCP[s.Members[at].ID] = "refused"
		}
	}
}

func TestEachTroubleIsPutDownToItsMember(t *testing.T) {
	for name, c := range map[string]struct {
		change     func(*Swarm)
		want, says string
	}{
		"none":                   {func(*Swarm) {}, "ok:", `"a" leads, 3 of 3 voters answer, and 1 may fail`},
		"a stopped voter":        {func(s *Swarm) { s.stop(2) }, "fault: warning quorum/ fault ports/c", "start its node"},
		"a stopped replica":      {func(s *Swarm) { s.stop(2); s.Members[1].Voter, s.Members[2].Voter = false, false }, "warning: warning ports/c", "c:7401"},
		"two stopped":            {func(s *Swarm) { s.stop(1); s.stop(2); s.NoWrites = "no" }, "fault: fault quorum/ fault ports/b fault ports/c", "moot recover"},
		"an election":            {func(s *Swarm) { s.NoWrites = "no leader" }, "fault: fault quorum/", "election"},
		"two voters":             {func(s *Swarm) { s.Members[2].Voter = false }, "warning: warning quorum/", "moot invite"},
		"TCP shut to all":        {func(s *Swarm) { s.stop(2); s.Members[2].Gossips = true }, "fault: warning quorum/ fault ports/c", "answers gossip, but"},
		"TCP shut one way":       {func(s *Swarm) { s.Members[0].Report.TCP["b"] = "timeout" }, "fault: warning quorum/ fault ports/b", `TCP from "a" to "b" fails: timeout`},
		"TCP shut to the leader": {func(s *Swarm) { s.Members[1].Report.TCP["a"] = "timeout" }, "fault: fault ports/a", "1 may fail"},
		"a restore elsewhere":    {func(s *Swarm) { s.NoWrites, s.Outdated = "no", "another incarnation" }, "fault: fault quorum/", "another incarnation"},
		"UDP shut one way":       {func(s *Swarm) { s.Members[1].Report.UDP["c"] = false }, "fault: fault ports/b", `UDP from "c" does not arrive at "b"`},
		"a restart meanwhile":    {func(s *Swarm) { s.Members[1].Report = nil }, "fault: fault ports/b", "could not be examined"},
		"the asker's clock":      {func(s *Swarm) { s.Members[1].Ahead, s.Members[2].Ahead = time.Minute, time.Minute }, "fault: fault clocks/a", "1m0s behind"},
		"a drifting clock":       {func(s *Swarm) { s.Members[1].Ahead = 2 * time.Second }, "warning: warning clocks/b", "2s ahead"},
		"a slow answer":          {func(s *Swarm) { s.Members[1].Ahead, s.Members[1].Doubt = 6*time.Second, 6*time.Second }, "ok:", ""},
		"a slow disk":            {func(s *Swarm) { s.Members[1].Report.Sync = 80 * time.Millisecond }, "warning: warning disks/b", "takes 80ms"},
		"a very slow disk":       {func(s *Swarm) { s.Members[1].Report.Sync = time.Second }, "fault: fault disks/b", "SSD"},
		"a broken disk":          {func(s *Swarm) { s.Members[1].Report.DiskError = "I/O error" }, "fault: fault disks/b", "I/O error"},
		"a filling disk":         {func(s *Swarm) { s.Members[1].Report.Free = 1 << 20 }, "warning: warning disks/b", "reaches its reserve"},
		"a full disk":            {func(s *Swarm) { s.Members[1].Report.Free = 0 }, "fault: fault disks/b", "under its reserve"},
		"an upgrade":             {func(s *Swarm) { s.Members[1].Report.Release = "v2" }, "warning: warning versions/", `v1 on "a", "c"; v2 on "b"`},
		"another key":            {func(s *Swarm) { s.Members[1].Report.KeyID = "l" }, "warning: warning keys/", "moot keys rotate"},
		"a rotation cut short":   {func(s *Swarm) { s.Members[1].Report.KeySettled = false }, "warning: warning keys/", "has not ended"},
		"differing states":       {func(s *Swarm) { s.Disputes = []string{"they differ"} }, "fault: fault state/", "they differ"},
	} {
		s := healthy()
		c.change(&s)
		d := Judge(s)
		got := string(d.Outcome) + ":"
		for _, check := range d.Checks {
			if check.Outcome != contracts.CheckOK {
				got += fmt.Sprintf(" %s %s/%s", check.Outcome, check.Topic, check.Member)
			}
			if (check.Remedy == "") != (check.Outcome == contracts.CheckOK) {
				t.Errorf("%s: %+v", name, check)
			}
		}
		if got != c.want || !strings.Contains(fmt.Sprint(d.Checks), c.says) {
			t.Errorf("%s: got %q, want %q with %q in %v", name, got, c.want, c.says, d.Checks)
		}
	}
}
