package asking

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

const (
	// historyKey is in the visitor's private state.
	historyKey        = "console/conversations"
	keptConversations = 10
	keptQuestions     = 20
)

// conversation is a thread with its last questions. No operation lists those,
// so the page's address names them, which works for readers too.
type conversation struct {
	Thread    string    `json:"thread_id"`
	Title     string    `json:"title"`
	At        time.Time `json:"at"`
	Questions []string  `json:"request_ids"`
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

// history is a visitor's last conversations, the newest first. It only spares
// them the browser's own, so it is empty at any error, and for whoever may keep no state.
type history struct {
	conversations []conversation
	version       uint64
}

func recall(v *site.Visit) (h history) {
	if !v.Can(contracts.StateGet.Operation) {
		return h
	}
	item, _ := v.Client.StateGet(v.Context(), contracts.GetState{Key: historyKey})
	if h.version = item.Version; json.Unmarshal(item.Value, &h.conversations) != nil {
		h.conversations = nil
	}
	h.conversations = h.conversations[:min(len(h.conversations), keptConversations)]
	return h
}

func (h history) find(thread string) conversation {
	found := conversation{Thread: thread}
	if i := slices.IndexFunc(h.conversations, func(c conversation) bool { return c.Thread == thread }); i >= 0 {
		found.Title = h.conversations[i].Title
		found.add(h.conversations[i].Questions...)
	}
	return found
}

// with puts a conversation first. It keeps the title that it had.
func (h history) with(c conversation) []conversation {
	c.Title = cmp.Or(h.find(c.Thread).Title, c.Title)
	others := slices.DeleteFunc(slices.Clone(h.conversations), func(other conversation) bool { return other.Thread == c.Thread })
	return append([]conversation{c}, others[:min(len(others), keptConversations-1)]...)
}

func remember(v *site.Visit, c conversation) {
	if !v.Can(contracts.StatePut.Operation) {
		return
	}
	h := recall(v)
	value, _ := json.Marshal(h.with(c)) // it has only strings and times
	// The version keeps a failed read from wiping what is there.
	_, _ = v.Client.StatePut(v.Context(), contracts.PutState{Key: historyKey, Value: value, IfVersion: &h.version})
}
