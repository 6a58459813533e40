package meaning

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// work is one attempt at a task. It drafts its changes in its own copy of the
// book, and then sends the writes together, so that they reach the log in one entry.
type work struct {
	catalog *catalog.Catalog
	job     *agents.Job
	client  *client.Client

	// view has the tables of any tier, since a word can be defined before its table is confirmed.
	view *catalog.View
	// before is the book as it was read, and book as it will be.
	before, book book
	drafts       map[string]*draft
	order        []string // of the drafts

	questions map[string]openQuestion // by id, once they are read
	asked     []contracts.MeaningQuestion
	batch     writes.Batch
	result    agents.Result
}

// draft is what is to be done with one item, beside giving it the value and tier in the book.
type draft struct {
	// rival says that the value is put beside the item's own, and the rules decide.
	rival bool
	// asserts says that it is asserted even if it is the same, as support or to revive it.
	asserts  bool
	evidence []contracts.ConceptEvidence
	reason   string
	// demoted is a note for the user, unless a later change raises the tier again.
	demoted string
}

func (w *work) open(ctx context.Context) (err error) {
	if w.view, err = w.catalog.Survey(ctx, w.client); err != nil {
		return err
	}
	w.before, err = readBook(ctx, w.client)
	w.book = maps.Clone(w.before)
	return err
}

// person is who has lent the task their judgement, or "".
func (w *work) person() string {
	if pair, _ := contracts.LookupBuiltinRequest(w.job.Request.RequestType); pair.Users != "" {
		return w.job.Request.Requester.InternalUserID
	}
	return ""
}

func (w *work) isAdmin() bool {
	return contracts.Decide(w.job.Authorization.Role, contracts.MayResolveConflict) != contracts.Denied
}

// put drafts an item as it is to be.
func (w *work) put(e entry, reason string) *draft {
	if w.drafts[e.Key] == nil {
		w.drafts[e.Key], w.order = &draft{}, append(w.order, e.Key)
	}
	d := w.drafts[e.Key]
	w.book[e.Key], d.reason = e, cmp.Or(reason, d.reason)
	return d
}

func (w *work) note(format string, args ...any) {
	const mostNotes = 100
	if note := fmt.Sprintf(format, args...); len(w.result.Notes) < mostNotes && !slices.Contains(w.result.Notes, note) {
		w.result.Notes = append(w.result.Notes, note)
	}
}

// flush sends the writes, and gives the first refusal.
func (w *work) flush(ctx context.Context) error {
	err := w.batch.Send(ctx, nil)
	// All was checked, so somebody has written to an item directly since it was read.
	if errors.Is(err, contracts.ErrConflict) && len(w.order) > 1 {
		return contracts.ErrConflict.Errorf(`%s. The other changes were made: "moot concept list" shows them`, contracts.AsError(err).Detail)
	}
	return err
}

// report makes the drafted concepts, as they are now, the task's result.
func (w *work) report(ctx context.Context) error {
	v, err := w.catalog.Open(ctx, w.client)
	if err != nil {
		return err
	}
	out := contracts.ConceptOutcome{Concepts: w.drafted(v), Questions: w.asked}
	for _, c := range out.Concepts {
		if !c.InUse && !c.Off && c.Tier != contracts.TierRejected {
			w.note("Answers do not use %q, as %s.", c.Name, c.WhyNot)
		}
	}
	w.result.Payload = out
	return nil
}

func (w *work) drafted(v *catalog.View) []contracts.KnownConcept {
	all, x := []contracts.KnownConcept{}, w.book.expander()
	for _, key := range w.order {
		all = append(all, w.book.known(v, x, w.book[key]))
	}
	return all
}
