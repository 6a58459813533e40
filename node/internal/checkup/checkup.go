// Package checkup turns what the members measured for the doctor into faults
// and remedies. It blames a member only on evidence: what could not be measured
// is reported as that. The package makes no compatibility promise.
package checkup

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
)

// Report is what a member says of itself, and of its ways to the others.
type Report struct {
	Release string `json:"release"`
	// TCP has, by id, why it cannot connect to a member, or "" if it can.
	TCP map[string]string `json:"tcp"`
	// UDP has, by id, whether a member's probes arrived here.
	UDP map[string]bool `json:"udp"`
	// Clock is its wall clock as it answers, in Unix microseconds.
	Clock int64 `json:"clock"`

	Sync      time.Duration `json:"sync"`
	Free      uint64        `json:"free"`
	Reserve   uint64        `json:"reserve"`
	DiskError string        `json:"disk_error"`

	KeyID      string `json:"key_id"`
	KeySettled bool   `json:"key_settled"`
}

// Member is all that is known of one member.
type Member struct {
	ID, Name, Addr string
	Voter          bool
	Gossips        bool // it answers the asking node's gossip
	// Report is nil if it could not be examined, and Failure then says why.
	Report  *Report
	Failure string
	// Ahead is how far its clock is ahead of the asking node's, give or take Doubt.
	Ahead, Doubt time.Duration
}

// Swarm is the evidence of one run.
type Swarm struct {
	Members []Member // by name
	// Leader is a name. NoWrites is why the asking node could not serve a write.
	Leader, NoWrites string
	// Outdated tells of another incarnation that the asking node has met, and what to do.
	Outdated string
	// Disputes tell of members whose states differ, and what to do.
	Disputes []string
	// MaxSkew is the difference of clocks at which a leader stops its timers.
	MaxSkew time.Duration
}

// judge collects the checks of one topic after another.
type judge struct {
	Swarm
	examined []Member
	topic    string
	checks   []contracts.DoctorCheck
}

// Judge gives all of a diagnosis but its node and time.
func Judge(s Swarm) contracts.Diagnosis {
	j := &judge{Swarm: s, examined: slices.DeleteFunc(slices.Clone(s.Members), func(m Member) bool { return m.Report == nil })}
	j.run("quorum", j.quorum)
	j.run("ports", j.ports)
	if len(j.examined) > 0 {
		j.run("clocks", j.clocks)
		j.run("disks", j.disks)
		j.run("versions", j.versions)
		j.run("keys", j.keys)
	}
	j.run("state", j.state)
	d := contracts.Diagnosis{Outcome: contracts.CheckOK, Checks: j.checks, Members: j.figures()}
	for _, check := range j.checks {
		if check.Outcome != contracts.CheckOK && d.Outcome != contracts.CheckFault {
			d.Outcome = check.Outcome
		}
	}
	return d
}

// run notes what check returns only if it has found nothing wrong.
func (j *judge) run(topic string, check func() (allWell string)) {
	before := len(j.checks)
	j.topic = topic
	if allWell := check(); len(j.checks) == before {
		j.note(contracts.CheckOK, "", allWell, "")
	}
}

func (j *judge) note(outcome contracts.CheckOutcome, member, detail, remedy string) {
	j.checks = append(j.checks, contracts.DoctorCheck{Topic: j.topic, Outcome: outcome, Member: member, Detail: detail, Remedy: remedy})
}

func (j *judge) fault(member, detail, remedy string) {
	j.note(contracts.CheckFault, member, detail, remedy)
}

func (j *judge) warn(member, detail, remedy string) {
	j.note(contracts.CheckWarning, member, detail, remedy)
}

func (j *judge) figures() []contracts.ExaminedMember {
	all := []contracts.ExaminedMember{}
	for _, m := range j.examined {
		tcp, udp := j.waysTo(m)
		all = append(all, contracts.ExaminedMember{
			Name: m.Name, Version: m.Report.Release, ClockAheadMs: milliseconds(m.Ahead - j.middleClock().Ahead), SyncMs: milliseconds(m.Report.Sync),
			FreeBytes: m.Report.Free, KeyID: m.Report.KeyID, ReachedOverTCP: tcp.open, ReachedOverUDP: udp.open,
		})
	}
	return all
}

// groups tells which examined members have which value, as in `v1 on "a", "b"; v2 on "c"`.
func (j *judge) groups(value func(*Report) string) (text string, count int) {
	names := map[string][]string{}
	for _, m := range j.examined {
		names[value(m.Report)] = append(names[value(m.Report)], m.Name)
	}
	var parts []string
	for _, v := range slices.Sorted(maps.Keys(names)) {
		parts = append(parts, fmt.Sprintf("%s on %s", v, list(names[v])))
	}
	return strings.Join(parts, "; "), len(parts)
}

func list(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return strings.Join(quoted, ", ")
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
