package govern

import (
	"encoding/json"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

const (
	// meaningsWait is how long the inbox waits for the agent, which may not be running.
	meaningsWait = contracts.Duration(2 * time.Second)
	// meaningsKept is the most people whose questions are remembered.
	meaningsKept = 256
)

// meanings remembers the open questions about words. Reading them takes a task,
// so an inbox that stays open asks again only when they may have changed.
type meanings struct {
	mu   sync.Mutex
	kept map[string]meaningsRead
}

type meaningsRead struct {
	questions []contracts.MeaningQuestion
	// batches counts those that were done then, since a dismissal has no event.
	batches int64
	// position is where the domain's events stood.
	position contracts.EventCursor
}

var meaningEvents = []string{contracts.EventDeliberationQuestion.Name(), contracts.EventMeaningChanged.Name(), contracts.EventDomainReset.Name()}

// open gives none on any failure: the rest of the inbox matters more. If it is
// quiet it gives only what it remembers.
func (m *meanings) open(v *site.Visit, quiet bool) []contracts.MeaningQuestion {
	// The roles have the data types that the questions were read under.
	key := fmt.Sprintf("%q %q %#v", v.Domain, v.Me.Account.Name, v.Me.Roles)
	m.mu.Lock()
	last, known := m.kept[key]
	m.mu.Unlock()
	if quiet && len(last.questions) == 0 {
		return nil
	}
	var err error
	var now meaningsRead
	for _, counts := range part(v, &err, contracts.TaskCount, contracts.CountTasks{RequestType: contracts.RequestApplyNodeBatch}).Items {
		now.batches = counts.Done
	}
	if known && err == nil && now.batches == last.batches {
		since, err := v.Client.EventList(v.Context(), contracts.ListEvents{Types: meaningEvents, After: last.position, Limit: 1})
		if err == nil && len(since.Items) == 0 {
			return last.questions
		}
	}
	if quiet || err != nil || now.read(v) != nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.kept == nil || len(m.kept) >= meaningsKept {
		m.kept = map[string]meaningsRead{}
	}
	m.kept[key] = now
	return now.questions
}

// read takes no task in a domain whose events have no question.
func (r *meaningsRead) read(v *site.Visit) (err error) {
	r.position = contracts.EventCursor(strconv.FormatUint(part(v, &err, contracts.EventList, contracts.ListEvents{After: "now"}).Position, 10))
	if len(part(v, &err, contracts.EventList, contracts.ListEvents{Types: meaningEvents[:1], Limit: 1}).Items) == 0 {
		return err
	}
	var open contracts.OpenQuestions
	out := part(v, &err, contracts.ConceptQuestions, contracts.ListConceptQuestions{Wait: new(meaningsWait)})
	if err == nil && out.State == contracts.TaskDone && out.Result.ResultStatus == contracts.ResultOK {
		err = json.Unmarshal(out.Result.ResultPayload, &open)
	}
	r.questions = open.Questions
	return err
}

// answerMeaning defines a word, or dismisses the question about it. The agent's
// refusal is a result, and is shown as the form's.
func answerMeaning(v *site.Visit) error {
	if err := v.ParseForm(); err != nil {
		return err
	}
	change := contracts.ConceptChange{Name: v.Field("name"), Means: v.Field("means"), Table: v.Field("table"), Tier: contracts.TierConfirmed}
	if id := v.Field("dismiss"); id != "" {
		change = contracts.ConceptChange{Action: contracts.ActionDismiss, Name: id}
	}
	out, err := v.Client.ConceptApply(v.Context(), contracts.ApplyConcepts{
		Changes: []contracts.ConceptChange{change}, Wait: new(contracts.Duration(30 * time.Second)),
	}, v.Key())
	if err != nil {
		return err
	}
	if out.Result.ResultStatus != contracts.ResultOK {
		return contracts.ErrConflict.Errorf("%s", out.Result.Reason)
	}
	return v.Done("")
}
