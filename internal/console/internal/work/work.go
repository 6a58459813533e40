// Package work is the console's pages of tasks, locks and events.
package work

import (
	"embed"
	"html/template"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

//go:embed *.html
var templates embed.FS

const (
	pageSize = 50
	// No event tells of a submit, a claim, progress or a lock that is taken.
	untold = 2 * time.Second
)

// Area gives the pages.
func Area() site.Area {
	taskEvents := []string{"task.*", "choice.*", "lease.*"}
	return site.Area{
		Templates: templates,
		Funcs:     template.FuncMap{"payloadGist": gist, "laidOut": laidOut, "choiceOption": option, "outcomeOf": outcomeOf, "shortID": shortID},
		Pages: []site.Page{
			{Path: "tasks", Title: "Tasks", Group: site.Work, Needs: contracts.TaskList.Operation, Events: taskEvents, Every: untold, Serve: listTasks},
			{Path: "task", Title: "Task", Under: "tasks", Needs: contracts.TaskGet.Operation, Events: taskEvents, Every: untold, Serve: showTask},
			{Path: "task.json", Title: "Task", Under: "tasks", Needs: contracts.TaskGet.Operation, Serve: downloadTask},
			{Path: "locks", Title: "Locks", Group: site.Work, Needs: contracts.LockList.Operation, Events: []string{"lock.*"}, Every: untold, Serve: listLocks},
			{Path: "events", Title: "Events", Group: site.Work, Needs: contracts.EventList.Operation, Events: []string{"*"}, Serve: listEvents},
			{Path: "event", Title: "Event", Under: "events", Needs: contracts.EventList.Operation, Serve: showEvent},
			{Path: "events/{seq}", Title: "Event", Under: "events", Needs: contracts.EventList.Operation, Serve: followEvent},
		},
	}
}
