package report

import (
	"fmt"
	"slices"
	"strconv"
)

type bound string

const (
	atLeast bound = ">="
	atMost  bound = "<="
	under   bound = "<"
	// A ratio that is only reported has no limit.
	reported bound = ""
)

// target holds a subject's median against that of another, or with no other its
// worst sample against a fixed limit.
type target struct {
	name, figure, subject, against string
	bound                          bound
	limit                          float64
}

func targets() (all []target) {
	for _, name := range []string{"go64", "go256"} {
		all = append(all,
			target{name, Rate, "moot", "etcd", atLeast, 3},
			target{name, Rate, "moot", "nats-sync", atLeast, 2},
			target{name, Rate, "moot", "nats", atLeast, 1},
			target{name, P99, "moot", "nats-sync", atMost, 1})
	}
	all = append(all,
		target{"http", Rate, "moot", "etcd", atLeast, 1.5},
		target{"one", Rate, "moot", "etcd", atLeast, 1},
		target{"kill", Pause, "moot", "etcd", atMost, 1},
		target{"stop", Pause, "moot", "etcd", atMost, 1},
		target{"long", Elections, "moot", "", atMost, 0},
		target{"long", Seconds, "moot", "", atLeast, 600},
		target{"idle", Resident, "moot", "etcd", atMost, 2})
	for _, state := range []string{"queued", "finished"} {
		all = append(all,
			target{"million", Backlog, state, "", atLeast, 1_000_000},
			target{"million", Rate, state, "empty", atLeast, 0.8},
			target{"million", Peak, state, "", under, 400},
			target{"million", Graceful, state, "", atMost, 5},
			target{"million", Killed, state, "", atMost, 5})
	}
	// Four times the rows may take a quarter more than four times as much, for noise.
	const few, many, linear = "250,000 rows", "1,000,000 rows", 5
	return append(all,
		target{"tables", Upload, many, few, atMost, linear},
		target{"tables", SlowestAnswer, many, few, atMost, linear},
		target{"tables", GroupedSum, many, few, atMost, linear},
		target{"tables", Peak, many, few, atMost, linear},
		target{"tables", GroupedSum, many, "sqlite3", atMost, 1},
		target{"tables", LeasesLost, many, "", atMost, 0},
		target{"tables", Renewal, many, "", under, 1000},
		target{"parked", Rate, "parked", "none", atLeast, 0.9},
		target{"sizes", Rate, "5 voters", "3 voters", reported, 0},
		target{"sizes", Rate, "3 voters, 6 replicas", "3 voters", reported, 0})
}

// Verdict is a target and what became of it: met, missed, reported, failed or not run.
type Verdict struct {
	Case    string   `json:"case"`
	What    string   `json:"what"`
	Want    string   `json:"want,omitempty"`
	Got     *float64 `json:"got,omitempty"`
	Outcome string   `json:"outcome"`
}

// Judge fills in Targets.
func (r *Report) Judge() {
	r.Targets = nil
	for _, t := range targets() {
		v := Verdict{Case: t.name, What: t.figure + ", " + t.subject, Outcome: "not run"}
		if t.against != "" {
			v.What += " / " + t.against
		}
		if t.bound != reported {
			v.Want = fmt.Sprint(t.bound, " ", strconv.FormatFloat(t.limit, 'f', -1, 64))
		}
		if got, ok := r.measure(t); ok {
			v.Got, v.Outcome = &got, t.judge(got)
		}
		if slices.ContainsFunc(r.Failures, t.spoiledBy) {
			v.Outcome = "failed"
		}
		r.Targets = append(r.Targets, v)
	}
}

func (t target) spoiledBy(f Failure) bool {
	return f.Case == t.name && (f.Subject == "" || f.Subject == t.subject || f.Subject == t.against)
}

func (r *Report) measure(t target) (float64, bool) {
	own, other := r.find(t.name, t.subject).figure(t.figure), r.find(t.name, t.against).figure(t.figure)
	switch {
	case own == nil:
		return 0, false
	case t.against == "" && t.bound == atLeast:
		return own.Min, true
	case t.against == "":
		return own.Max, true
	case other == nil || other.Median == 0:
		return 0, false
	}
	return own.Median / other.Median, true
}

func (t target) judge(got float64) string {
	switch {
	case t.bound == reported:
		return "reported"
	case t.bound == atLeast && got >= t.limit, t.bound == atMost && got <= t.limit, t.bound == under && got < t.limit:
		return "met"
	}
	return "missed"
}
