package asking

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

const (
	recalledQuestions = 200
	keptQuestions     = 20
)

// conversation is a thread with its last questions. No operation lists those
// by thread, so the page's address names them, which works for readers too.
type conversation struct {
	Thread    string
	Title     string
	At        time.Time
	Questions []string
}

func (c *conversation) add(ids ...string) {
	for _, id := range ids {
		if id != "" && !slices.Contains(c.Questions, id) {
			c.Questions = append(c.Questions[max(0, len(c.Questions)-keptQuestions+1):], id)
		}
	}
}

// Link gives the page of a conversation that has a thread.
func (c conversation) Link(v *site.Visit, query ...string) string {
	return v.Link("ask", append([]string{"thread", c.Thread}, query...)...) + "&" + url.Values{"q": c.Questions}.Encode()
}

// history is a visitor's last conversations, the newest first.
type history []conversation

// recall looks through the domain's newest questions. It only spares the visitor
// the browser's own history, so it is empty for whoever may not list tasks.
func recall(v *site.Visit) history {
	if !v.Can(contracts.TaskList.Operation) {
		return nil
	}
	in := contracts.ListTasks{RequestType: contracts.RequestExecuteQuery, NewestFirst: true, Limit: recalledQuestions}
	page, _ := v.Client.TaskList(v.Context(), in) // one can ask without it
	return historyOf(page.Items, v.Me.Account.Name)
}

// historyOf takes tasks with the newest first. A replay is part of no thread.
func historyOf(tasks []contracts.Task, asker string) (h history) {
	for _, task := range slices.Backward(tasks) {
		request := task.Request
		if request.Requester.InternalUserID != asker {
			continue
		}
		query, err := contracts.ParseQuery(request.RequestPayload)
		if err != nil || query.Plan != nil {
			continue
		}
		c := h.find(cmp.Or(request.ThreadID, request.RequestID))
		c.Title, c.At = cmp.Or(c.Title, query.Text), task.SubmittedAt
		c.add(request.RequestID)
		h = append(slices.DeleteFunc(h, func(other conversation) bool { return other.Thread == c.Thread }), c)
	}
	slices.Reverse(h)
	return h
}

// find gives a thread that it does not know without questions.
func (h history) find(thread string) conversation {
	if i := slices.IndexFunc(h, func(c conversation) bool { return c.Thread == thread }); i >= 0 {
		return h[i]
	}
	return conversation{Thread: thread}
}
