package work

import (
	"cmp"
	"slices"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

const (
	// searchFor is how long a page goes on through tasks that it leaves out.
	searchFor  = 200 * time.Millisecond
	typesShown = 30
)

type tasksView struct {
	contracts.Page[contracts.Task]
	Tallies []tally
	// Types are the busiest, and MoreTypes counts the others.
	Types     []contracts.TaskCounts
	MoreTypes int
	// Undercounted says that there are more types than the tallies cover.
	Undercounted bool
}

// tally counts the tasks that one value of the filter state finds.
type tally struct {
	State, Tone string
	Count       int64
}

func total(c contracts.TaskCounts) int64 {
	return c.Queued + c.Bidding + c.Claimed + c.Waiting + c.Done + c.Canceled
}

func talliesOf(types []contracts.TaskCounts) []tally {
	all := []tally{
		{}, {State: "queued"}, {State: "bidding"}, {State: "claimed"}, {State: "waiting", Tone: "warn"},
		{State: "done"}, {State: "failed", Tone: "bad"}, {State: "canceled"},
	}
	for _, c := range types {
		for i, n := range []int64{total(c), c.Queued, c.Bidding, c.Claimed, c.Waiting, c.Done, c.Failed, c.Canceled} {
			all[i].Count += n
		}
	}
	return all
}

func listTasks(v *site.Visit) error {
	var view tasksView
	state := v.Query("state")
	in := contracts.ListTasks{State: contracts.TaskState(state), RequestType: v.Query("type"), After: v.Query("after"), NewestFirst: true}
	if state == string(contracts.ResultFailed) {
		in.State, in.ResultStatus = contracts.TaskDone, contracts.ResultFailed
	}
	if v.Can(contracts.TaskCount.Operation) {
		counts, err := v.Client.TaskCount(v.Context(), contracts.CountTasks{RequestType: in.RequestType, Limit: contracts.MaxPageItems})
		if err != nil {
			return err
		}
		view.Tallies, view.Undercounted = talliesOf(counts.Items), counts.Next != ""
		slices.SortStableFunc(counts.Items, func(a, b contracts.TaskCounts) int { return cmp.Compare(total(b), total(a)) })
		view.Types, view.MoreTypes = counts.Items[:min(typesShown, len(counts.Items))], max(0, len(counts.Items)-typesShown)
	}
	for began := time.Now(); ; in.After = view.Next {
		in.Limit = pageSize - len(view.Items)
		page, err := v.Client.TaskList(v.Context(), in)
		if err != nil {
			return err
		}
		view.Items, view.Next = append(view.Items, page.Items...), page.Next
		if view.Next == "" || len(view.Items) == pageSize || time.Since(began) > searchFor {
			return site.Render(v, "tasks", view)
		}
	}
}
