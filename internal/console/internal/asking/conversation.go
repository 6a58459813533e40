package asking

import (
	"cmp"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

const (
	turnRows           = 12
	shownSuggestions   = 6
	shownConversations = 8
	// quickAnswer is how long the form waits. A slower question is followed step by step.
	quickAnswer = contracts.Duration(300 * time.Millisecond)
)

type conversationView struct {
	conversation
	Turns []*turn
	// Gone counts the questions that the domain no longer keeps.
	Gone     int
	Tables   []contracts.TableSummary
	NoTables bool

	Suggestions []contracts.Suggestion
	Earlier     []earlierView
	Preferences []contracts.Preference
}

type earlierView struct {
	conversation
	Address string
}

func showConversation(v *site.Visit) error {
	view := conversationView{conversation: conversation{Thread: v.Query("thread")}}
	view.add(v.Request.URL.Query()["q"]...)
	named := len(view.Questions) > 0
	if !named && view.Thread != "" {
		// A thread that its asker did not name has the id of its first question.
		if view.conversation = recall(v).find(view.Thread); len(view.Questions) == 0 {
			view.add(view.Thread)
		}
	}
	for _, id := range view.Questions {
		t, err := loadTurn(v, id)
		if site.Absent(err) {
			if named {
				view.Gone++
			}
			continue
		}
		if err == nil {
			err = t.present(v, 0, turnRows)
		}
		if err != nil {
			return err
		}
		view.Turns = append(view.Turns, t)
	}
	if v.Can(contracts.TableList.Operation) {
		tables, err := v.Client.TableList(v.Context(), contracts.ListTables{})
		if err != nil {
			return err
		}
		view.Tables, view.NoTables = tables.Items, len(tables.Items) == 0
	}
	if len(view.Turns) == 0 {
		view.open(v)
	}
	follow(v, view.Turns...)
	return site.Render(v, "ask conversation", view)
}

// open adds the ways to begin. One can ask without any of them, so their errors are dropped.
func (view *conversationView) open(v *site.Visit) {
	v.Page().Events = []string{contracts.EventExploratoryQuestion.Name()}
	suggested, _ := v.Client.SuggestionList(v.Context(), contracts.ListSuggestions{Table: v.Query("table"), Limit: shownSuggestions})
	remembered, _ := v.Client.PreferenceList(v.Context(), contracts.ListPreferences{Limit: contracts.MaxPreferences})
	view.Suggestions, view.Preferences = suggested.Items, remembered.Items
	earlier := recall(v)
	for _, c := range earlier[:min(len(earlier), shownConversations)] {
		view.Earlier = append(view.Earlier, earlierView{c, c.Link(v)})
	}
}

func takeQuestion(v *site.Visit) error {
	if err := v.ParseForm(); err != nil {
		return err
	}
	c := conversation{Thread: v.Field("thread")}
	in := contracts.AskQuestion{Text: v.Field("text"), ThreadID: c.Thread, Table: v.Field("table"), Wait: new(quickAnswer)}
	asked, err := v.Client.QuestionAsk(v.Context(), in, v.Key())
	if err != nil {
		return err
	}
	c.Thread = cmp.Or(c.Thread, asked.Result.RequestID)
	c.add(append(v.Request.PostForm["q"], asked.Result.RequestID)...)
	return v.Done(c.Link(v, "table", in.Table))
}
