package govern

import (
	"slices"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

const (
	// gathered is the most that is read of each kind, and all that the menu can count.
	gathered = 100
	// cardsShown is the most of each kind on the page. Later ones move up as these go.
	cardsShown = 20
	// A plan beyond these is long.
	planLines, planBytes = 60, 8 << 10
)

type inbox struct{ meanings meanings }

// waiting is what waits for the visitor, each kind with the oldest first, so
// that an arrival moves nothing under a finger.
type waiting struct {
	Requests       []request
	Choices        []contracts.Choice
	Polls          []poll
	Conflicts      []contracts.Conflict
	Findings       []contracts.Finding
	Questions      []contracts.MeaningQuestion
	Investigations []contracts.Run[contracts.Investigation]
	Carryover      []contracts.CarryoverSource

	// Others are pending too, and not for the visitor to approve.
	Others []request
}

func (w *waiting) count() int {
	return len(w.Requests) + len(w.Choices) + len(w.Polls) + len(w.Conflicts) + len(w.Findings) + len(w.Questions) + len(w.Investigations) + min(len(w.Carryover), 1)
}

// part reads one kind, and gives nothing if the visitor may not.
func part[In, Out any](v *site.Visit, failure *error, op contracts.Op[In, Out], in In) (out Out) {
	if *failure == nil && v.Can(op.Operation) {
		var err error
		out, err = client.Do(v.Context(), v.Client, op, in)
		*failure = site.UnlessAbsent(err)
	}
	return out
}

// gather causes no write if it is quiet, as it must be for the menu of every page.
func (in *inbox) gather(v *site.Visit, quiet bool) (w waiting, err error) {
	for _, a := range part(v, &err, contracts.ApprovalList, contracts.ListApprovals{Status: contracts.GatePending, Limit: gathered}).Items {
		if r := rightsOver(v, a); r.MayApprove {
			w.Requests = append(w.Requests, r)
		} else {
			w.Others = append(w.Others, r)
		}
	}
	w.Choices = part(v, &err, contracts.ChoiceList, contracts.ListChoices{Limit: gathered}).Items
	slices.SortStableFunc(w.Choices, func(a, b contracts.Choice) int { return a.OpenedAt.Compare(b.OpenedAt) })
	for _, p := range part(v, &err, contracts.ProposalList, contracts.ListProposals{ToVote: true, Limit: gathered}).Items {
		w.Polls = append(w.Polls, pollOf(v, p))
	}
	if v.May(contracts.MayResolveConflict) {
		w.Conflicts = part(v, &err, contracts.ConflictList, contracts.ListConflicts{Status: contracts.ConflictOpen, Limit: gathered}).Items
	}
	w.Findings = part(v, &err, contracts.FindingList, contracts.ListFindings{Open: true, Limit: gathered, Stale: quiet}).Items
	slices.Reverse(w.Findings)
	if v.Can(contracts.InvestigationReview.Operation) {
		w.Investigations = toReview(part(v, &err, contracts.InvestigationList, contracts.ListRuns{Limit: gathered}).Items)
	}
	if carried := part(v, &err, contracts.DomainListCarryover, contracts.ListCarryover{}); carried.Chosen == "" {
		w.Carryover = carried.Sources
	}
	if err == nil && v.Can(contracts.ConceptApply.Operation) {
		w.Questions = in.meanings.open(v, quiet)
	}
	return w, err
}

// toReview takes the newest first, and keeps only the newest about each target.
// A survey that has found nothing needs nobody.
func toReview(runs []contracts.Run[contracts.Investigation]) (open []contracts.Run[contracts.Investigation]) {
	seen := map[string]bool{}
	for _, r := range runs {
		idle := r.Report.Kind == contracts.InvestigateDomain && len(r.Report.Causes)+len(r.Report.Candidates) == 0
		if !seen[r.Target] && !idle && r.Report.Status == contracts.InvestigationWaiting {
			open = append(open, r)
		}
		seen[r.Target] = true
	}
	slices.Reverse(open)
	return open
}

func (in *inbox) count(v *site.Visit) int {
	w, _ := in.gather(v, true) // the inbox itself shows the cause
	return w.count()
}

type inboxView struct {
	waiting
	Count int
	// Hidden counts what has no card yet.
	Hidden int
	// Ready are fires that are approved for one run, which has not happened.
	Ready       []request
	Suggestions []contracts.Suggestion
	NoGate      bool
}

func cut[T any](items *[]T, hidden *int) {
	if over := len(*items) - cardsShown; over > 0 {
		*items, *hidden = (*items)[:cardsShown], *hidden+over
	}
}

// readyFires looks among the newest approvals, since the old ones are standing.
func readyFires(v *site.Visit) (ready []request, err error) {
	if !v.Can(contracts.ScheduleFire.Operation) {
		return nil, nil
	}
	page, err := v.Client.ApprovalList(v.Context(), contracts.ListApprovals{Status: contracts.GateApproved, NewestFirst: true, Limit: pageSize})
	for _, a := range slices.Backward(page.Items) {
		if r := rightsOver(v, a); r.Schedule != "" && a.Uses == 1 {
			ready = append(ready, r)
		}
	}
	return ready, site.UnlessAbsent(err)
}

func (in *inbox) show(v *site.Visit) error {
	w, err := in.gather(v, false)
	view := inboxView{waiting: w, Count: w.count()}
	view.Suggestions = part(v, &err, contracts.SuggestionList, contracts.ListSuggestions{Limit: 4}).Items
	if err != nil {
		return err
	}
	if view.Ready, err = readyFires(v); err != nil {
		return err
	}
	if view.NoGate, err = lacksGate(v); err != nil {
		return err
	}
	cut(&view.Requests, &view.Hidden)
	cut(&view.Choices, &view.Hidden)
	cut(&view.Polls, &view.Hidden)
	cut(&view.Conflicts, &view.Hidden)
	cut(&view.Findings, &view.Hidden)
	cut(&view.Questions, &view.Hidden)
	cut(&view.Investigations, &view.Hidden)
	view.Others = view.Others[:min(len(view.Others), cardsShown)]
	earlier := precedentsFor(v)
	for i := range view.Requests {
		r := &view.Requests[i]
		if len(r.Plan) <= planBytes {
			if err := earlier.explain(r); err != nil {
				return err
			}
		}
		r.Long = len(r.Plan) > planBytes || len(r.Lines) > planLines
	}
	return site.Render(v, "inbox", view)
}
