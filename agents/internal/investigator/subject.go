package investigator

import (
	"cmp"
	"context"
	"strings"
	"unicode"

	"github.com/moot/moot/agents/internal/runs"
	"github.com/moot/moot/contracts"
)

// termWords is the most words that a target may have, to be taken for a term.
const termWords = 3

// subject is what a trigger wants looked into.
type subject struct {
	kind        contracts.InvestigationKind
	term, table string
	// questions starts, for that kind, with the one that it is about.
	questions       []string
	asked, rejected int
	again           bool
}

// target is the same for all triggers about the same thing.
func (s subject) target() string {
	var target string
	switch s.kind {
	case contracts.InvestigateTerm:
		target = plain(s.term)
	case contracts.InvestigateQuestion:
		target = string(s.kind) + ":" + plain(s.questions[0])
	default:
		target = string(s.kind) + ":" + s.table
	}
	if len(target) > contracts.MaxNameBytes {
		digest := "#" + runs.Digest(target)
		target = strings.ToValidUTF8(target[:contracts.MaxNameBytes-len(digest)], "") + digest
	}
	return target
}

// plain gives words in lower case, with one space between two and no mark at the end.
func plain(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.TrimRight(strings.Join(words, " "), "?.! ")
}

// requested reads a person's request. What is wrong with it is invalid or not_found.
func (w *work) requested(ctx context.Context) (s subject, _ error) {
	input, err := contracts.InvestigationStart.Decode(w.job.Request.RequestPayload)
	if err != nil {
		return s, contracts.ErrInvalid.Errorf(`%s; a right payload is {"term": "revenue"}, {"question": "..."}, {"table": "orders"} or {}`, contracts.AsError(err).Detail)
	}
	in, _ := input.(*contracts.StartInvestigation)
	if err := w.open(ctx); err != nil {
		return s, err
	}
	s = subject{term: in.Term, table: in.Table, again: in.Again}
	if in.Question != "" {
		s.questions = []string{in.Question}
	}
	switch kind, rest, _ := strings.Cut(in.Target, ":"); {
	case in.Target == "", in.Target == string(contracts.InvestigateDomain)+":":
	case in.Table == "" && w.hasTable(in.Target):
		s.table = in.Target
	case kind == string(contracts.InvestigateTable) && rest != "":
		s.table = rest
	case kind == string(contracts.InvestigateQuestion) && rest != "":
		s.questions = []string{rest}
	case strings.HasSuffix(in.Target, "?"), len(strings.Fields(in.Target)) > termWords, contracts.CheckName("term", in.Target) != nil:
		s.questions = []string{in.Target}
	default:
		s.term = in.Target
	}
	if s.table != "" && !w.hasTable(s.table) {
		return s, contracts.ErrNotFound.Errorf(`there is no table %q: "moot table list" shows the tables`, s.table)
	}
	if words := cmp.Or(s.term, strings.Join(s.questions, "")); words != "" && !strings.ContainsFunc(words, unicode.IsLetter) {
		return s, contracts.ErrInvalid.Errorf("%.200q has no word in it: give a term such as revenue, or a question", words)
	}
	return w.classify(ctx, s)
}

// classify gives a subject its kind, and a term the questions that were declined for it.
func (w *work) classify(ctx context.Context, s subject) (subject, error) {
	switch {
	case s.term != "":
		s.kind, s.term = contracts.InvestigateTerm, plain(s.term)
		wanted, err := w.client.DemandList(ctx, contracts.ListDemand{Term: s.term})
		for _, d := range wanted.Items {
			s.term, s.asked, s.questions = d.Term, d.Count, append(s.questions, d.Questions...)
		}
		return s, err
	case len(s.questions) > 0:
		s.kind = contracts.InvestigateQuestion
	case s.table != "":
		s.kind = contracts.InvestigateTable
	default:
		s.kind = contracts.InvestigateDomain
	}
	return s, nil
}
