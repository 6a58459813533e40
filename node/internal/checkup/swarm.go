package checkup

import (
	"fmt"
	"slices"
)

func (j *judge) quorum() string {
	voters, live := 0, 0
	for _, m := range j.Members {
		if m.Voter {
			if voters++; (m.Report != nil || m.Gossips) && !j.shutToLeader(m) {
				live++
			}
		}
	}
	needed := voters/2 + 1
	switch {
	case j.NoWrites != "" && j.Outdated != "":
		j.fault("", j.Outdated, "do that, and do not recover this node: it would found yet another incarnation")
	case voters == 0:
		j.fault("", "this node has not heard from a leader yet", "mend what is reported under ports, so that the leader can reach it")
	case j.NoWrites != "" && live < needed:
		j.fault("", fmt.Sprintf("no quorum: %d of %d voters answer, and writes need %d", live, voters, needed),
			`start the others, or mend the network; if they are lost for good, see "moot recover --help"`)
	case j.NoWrites != "":
		j.fault("", fmt.Sprintf("%d of %d voters answer, but this node cannot serve a write: %s", live, voters, j.NoWrites),
			"run this again, as an election ends within seconds; if that lasts, mend what is reported under ports and disks")
	case live <= needed && live < voters:
		j.warn("", fmt.Sprintf("%d of %d voters answer: one more failure stops all writes", live, voters), "bring the others back before you restart any node")
	case voters%2 == 0:
		j.warn("", fmt.Sprintf("%d voters survive no more failures than %d", voters, voters-1), `join another node: "moot invite" prints how`)
	}
	return fmt.Sprintf("%q leads, %d of %d voters answer, and %d may fail", j.Leader, live, voters, max(live-needed, 0))
}

// shutToLeader reports that the leader cannot send m the log.
func (j *judge) shutToLeader(m Member) bool {
	at := slices.IndexFunc(j.examined, func(other Member) bool { return other.Name == j.Leader })
	return at >= 0 && j.examined[at].Report.TCP[m.ID] != ""
}

func (j *judge) versions() string {
	if text, count := j.groups(func(r *Report) string { return r.Release }); count > 1 {
		j.warn("", "the releases differ: "+text, "finish the upgrade: restart the older members with the new release, one at a time")
	}
	return "the release is " + j.examined[0].Report.Release
}

func (j *judge) keys() string {
	const remedy = `run "moot keys rotate", unless that is running now`
	var unsettled []string
	for _, m := range j.examined {
		if !m.Report.KeySettled {
			unsettled = append(unsettled, m.Name)
		}
	}
	if text, count := j.groups(func(r *Report) string { return r.KeyID }); count > 1 {
		j.warn("", "the gossip keys differ: "+text, remedy)
	} else if len(unsettled) > 0 {
		j.warn("", "a rotation has not ended: more than one gossip key is accepted by "+list(unsettled), remedy)
	}
	return fmt.Sprintf("the gossip key is %q, and no other is accepted", j.examined[0].Report.KeyID)
}

func (j *judge) state() string {
	for _, dispute := range j.Disputes {
		j.fault("", dispute, `keep a copy of that member's data folder: "moot status" shows when the members agree again`)
	}
	return "no member's state is known to differ"
}
