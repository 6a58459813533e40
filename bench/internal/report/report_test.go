package report

import (
	"strings"
	"testing"
)

func TestTargetsAreJudgedOnWhatWasMeasured(t *testing.T) {
	r := &Report{Failures: []Failure{{Case: "one", Subject: "etcd", Error: "task 7 was handed out twice"}}}
	add := func(name, subject, figure string, samples ...float64) {
		for _, sample := range samples {
			r.Row(name, subject).Add(figure, sample)
		}
	}
	add("go64", "moot", Rate, 9000, 100, 6000)
	add("go64", "etcd", Rate, 1000, 3000)
	add("go64", "nats-sync", Rate, 3001)
	add("go64", "moot", P99, 30)
	add("go64", "nats-sync", P99, 20)
	add("one", "moot", Rate, 500)
	add("one", "etcd", Rate, 100)
	add("million", "queued", Peak, 100, 100, 400)
	add("million", "queued", Backlog, 5000)
	add("long", "moot", Elections, 0)
	add("long", "moot", Seconds, 30)
	add("sizes", "3 voters", Rate, 100)
	add("sizes", "5 voters", Rate, 50)
	add("go256", "moot", Rate, 100)
	add("go256", "nats spread/1/fetch", Rate, 50)
	add("go256", "nats leader/1/consume", Rate, 150)
	r.PickFastest("go256", "nats")
	r.Judge()
	got := map[string]string{}
	for _, v := range r.Targets {
		got[v.Case+": "+v.What] = v.Outcome
	}
	for what, want := range map[string]string{
		"go64: cycles/s, moot / etcd":          "met",
		"go64: cycles/s, moot / nats-sync":     "missed",
		"go64: cycles/s, moot / nats":          "not run",
		"go64: p99 ms, moot / nats-sync":       "missed",
		"go256: cycles/s, moot / nats":         "missed",
		"one: cycles/s, moot / etcd":           "failed",
		"million: peak RSS MiB, queued":        "missed",
		"million: tasks, queued":               "missed",
		"long: elections, moot":                "met",
		"long: seconds, moot":                  "missed",
		"sizes: cycles/s, 5 voters / 3 voters": "reported",
	} {
		if got[what] != want {
			t.Errorf("%s is %q, not %q", what, got[what], want)
		}
	}
	var out strings.Builder
	if err := r.Print(&out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"6000 (100-9000)", "2000 (1000-3000)", "FAILED one etcd: task 7"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, out.String())
		}
	}
}
