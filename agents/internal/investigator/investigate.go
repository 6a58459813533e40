package investigator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/contracts"
)

// The bounds of one investigation.
const (
	mostQuestions  = 5
	mostTerms      = 3 // each is a request to A7
	mostCandidates = 20
)

// inquiry is an investigation under way.
type inquiry struct {
	contracts.Investigation
	// data is what A6 is asked, and terms what A7 is.
	data  contracts.ReanalyzeData
	terms []string
}

func (q *inquiry) blame(kind contracts.DataCauseKind, format string, args ...any) {
	q.Causes = append(q.Causes, contracts.DataCause{Kind: kind, Table: q.Table, Detail: fmt.Sprintf(format, args...)})
}

func (w *work) investigate(ctx context.Context, s subject) (report contracts.Investigation, err error) {
	questions := choose.Distinct(s.questions)
	q := &inquiry{Investigation: contracts.Investigation{
		Kind: s.kind, Status: contracts.InvestigationWaiting, Table: s.table, Questions: questions[:min(len(questions), mostQuestions)],
	}}
	if s.rejected > 0 {
		q.blame(contracts.CauseRejected, "People have said %s that an answer was wrong.", counted(s.rejected, "time"))
	}
	if s.kind == contracts.InvestigateTerm {
		err = w.examineTerm(ctx, q, s)
	} else {
		err = w.examineQuestions(ctx, q)
	}
	if err != nil {
		return report, err
	}
	q.data.Table, q.terms = q.Table, q.terms[:min(len(q.terms), mostTerms)]
	if err := w.consult(ctx, q); err != nil {
		return report, err
	}
	slices.SortStableFunc(q.Candidates, func(a, b contracts.InvestigationCandidate) int { return cmp.Compare(b.Score, a.Score) })
	q.Candidates, q.Passages = q.Candidates[:min(len(q.Candidates), mostCandidates)], choose.Distinct(q.Passages)
	q.Summary = q.summary()
	return q.Investigation, nil
}

func (w *work) examineTerm(ctx context.Context, q *inquiry, s subject) error {
	known, err := w.knows(ctx, s.term, s.table, q.Questions)
	q.Term, q.Unknown, q.data.Term, q.terms = s.term, !known, s.term, []string{s.term}
	switch {
	case known:
		q.blame(contracts.CauseKnownTerm, "%q has a meaning already: the steps of an answer show which.", s.term)
	case s.asked > 0:
		q.blame(contracts.CauseUnknownTerm, "No column, value or concept in use explains %q, which was asked for %s.", s.term, counted(s.asked, "time"))
	default:
		q.blame(contracts.CauseUnknownTerm, "No column, value or concept in use explains %q.", s.term)
	}
	return err
}

// examineQuestions finds what the questions rest on: the columns for A6 to look
// at, and for A7 the unknown terms and the concepts.
func (w *work) examineQuestions(ctx context.Context, q *inquiry) error {
	var unknown, concepts []string
	for _, question := range q.Questions {
		reading, err := w.read(ctx, question, q.Table)
		switch plan := reading.Plan; {
		case err != nil:
			return err
		case plan != nil:
			if q.Table = cmp.Or(q.Table, plan.Table); plan.Table == q.Table && q.Kind == contracts.InvestigateQuestion {
				q.data.Columns = choose.Distinct(append(q.data.Columns, columnsOf(plan)...))
			}
			for _, concept := range w.view.Concepts {
				if slices.Contains(reading.Keys, concept.Key) {
					concepts = append(concepts, concept.Names[0])
				}
			}
		case reading.Choice != nil:
			q.blame(contracts.CauseDeclined, "%q can be read in several ways: %s", question, reading.Choice.Question)
		case len(reading.Unknown) == 0:
			q.blame(contracts.CauseDeclined, "%q gets no answer: %s", question, reading.Reason)
		}
		for _, term := range reading.Unknown {
			if term = plain(term); contracts.CheckName("term", term) == nil {
				unknown = append(unknown, term)
			}
		}
	}
	for _, term := range choose.Distinct(unknown) {
		q.blame(contracts.CauseUnknownTerm, "No column, value or concept in use explains %q.", term)
	}
	for _, name := range choose.Distinct(concepts) {
		q.blame(contracts.CauseKnownTerm, `The answer rests on the concept %q: "moot concept get" has its meaning and its history.`, name)
	}
	if q.terms = choose.Distinct(append(unknown, concepts...)); len(unknown) > 0 && q.Kind == contracts.InvestigateQuestion {
		q.Term, q.Unknown, q.data.Term = unknown[0], true, unknown[0]
	}
	return nil
}

func (q *inquiry) summary() string {
	parts := []string{counted(len(q.Causes), "cause"), counted(len(q.Candidates), "candidate"), counted(len(q.Tables), "table") + " looked at"}
	if q.Unknown {
		parts = slices.Insert(parts, 0, fmt.Sprintf("%q has no meaning", q.Term))
	}
	if q.Partial {
		parts = append(parts, "partial")
	}
	return strings.Join(parts, "; ")
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
