package meaning

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/moot/moot/agents/internal/definitions"
	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// The bounds of one deliberation.
const (
	mostCandidates = 10
	mostPassages   = 5
	mostDocuments  = 8 << 20 // bytes
	mostTexts      = 200_000 // of one column
)

// usualFormulas are what some words mean in most tables that have these columns.
var usualFormulas = []struct{ terms, words string }{
	{"revenue sales turnover takings income", "price times quantity"},
	{"profit margin earnings", "revenue minus cost"},
	{"profit margin earnings", "amount minus cost"},
	{"profit earnings", "(price minus cost) times quantity"},
	{"margin markup", "price minus cost"},
	{"density", "population divided by area"},
	{"speed", "distance divided by duration"},
}

// search is what a deliberation has found so far.
type search struct {
	contracts.Deliberation
	table  string
	tables *sheet.Catalog
}

// deliberate says what a word may mean. It writes nothing: a person decides.
func (w *work) deliberate(ctx context.Context) error {
	var in contracts.DeliberateCandidate
	if err := w.job.Decode(&in); err != nil || spelling(in.Term) == "" || len(in.Term) > contracts.MaxQuestionBytes {
		return refuse(`deliberate_candidate needs a payload such as {"term": "revenue"}`)
	}
	tables, err := w.load(ctx, in.Term+" "+brief(strings.Join(in.Questions, " ")), in.Table, "")
	if err != nil {
		return err
	}
	s := &search{Deliberation: contracts.Deliberation{Term: in.Term, Candidates: []contracts.MeaningCandidate{}}, table: in.Table, tables: tables}
	if err := s.inDocuments(ctx, w.client); err != nil {
		return err
	}
	for _, t := range tables.Tables {
		for _, c := range t.Columns {
			s.inName(t.Name, c.Name, contracts.ConceptColumn, contracts.SourceColumn)
			s.inValues(t, c)
		}
	}
	for _, e := range w.book.concepts() {
		if !stands(e) || w.view.Table(e.Says.Table) == nil {
			continue
		}
		if hasName(e.Says.Names(), in.Term) {
			s.add(e.Says.Table, e.Says.Kind, e.Says.Means, contracts.SourceConcept, 95, "The concept %s has this name, and is %s and %s.", e.Key, e.Tier, stateOf(e))
		} else {
			s.inName(e.Says.Table, e.Says.Name, e.Says.Kind, contracts.SourceConcept)
		}
	}
	for _, usual := range usualFormulas {
		if slices.ContainsFunc(strings.Fields(usual.terms), func(term string) bool { return spelling(term) == spelling(in.Term) }) {
			s.inWords(usual.words, contracts.SourceFormula, 60, "This is what the word often means, and the table has such columns.")
		}
	}
	slices.SortStableFunc(s.Candidates, func(a, b contracts.MeaningCandidate) int { return cmp.Compare(b.Score, a.Score) })
	s.Candidates = s.Candidates[:min(len(s.Candidates), mostCandidates)]
	w.result.Payload = s.Deliberation
	return nil
}

func (s *search) add(table string, kind contracts.ConceptKind, means string, source contracts.ConceptSource, score int, format string, args ...any) {
	if s.table != "" && table != s.table {
		return
	}
	why := fmt.Sprintf(format, args...)
	if i := slices.IndexFunc(s.Candidates, func(c contracts.MeaningCandidate) bool { return c.Table == table && c.Means == means }); i < 0 {
		s.Candidates = append(s.Candidates, contracts.MeaningCandidate{Table: table, Kind: kind, Means: means, Source: source, Score: score, Evidence: []string{why}})
	} else if known := &s.Candidates[i]; len(known.Evidence) < mostPassages {
		known.Score, known.Evidence = min(100, max(known.Score, score)+5), append(known.Evidence, why)
	}
}

// inWords offers words in each table in which they have a meaning.
func (s *search) inWords(words string, source contracts.ConceptSource, score int, why string) {
	for _, t := range s.tables.Tables {
		if meant, err := definitions.Resolve(s.tables, t.Name, words); err == nil && meant.Table == t.Name {
			s.add(t.Name, kindOf(meant.Value), tidy(words), source, score, "%s", why)
		}
	}
}

func (s *search) inName(table, name string, kind contracts.ConceptKind, source contracts.ConceptSource) {
	term, other := spelling(s.Term), spelling(name)
	shared := func(near func(a, b string) bool) bool {
		return slices.ContainsFunc(strings.Fields(term), func(a string) bool {
			return slices.ContainsFunc(strings.Fields(other), func(b string) bool { return min(len(a), len(b)) > 2 && near(a, b) })
		})
	}
	switch {
	case 4*levenshtein.ComputeDistance(term, other) <= max(len(term), len(other)):
		s.add(table, kind, name, source, 80, "The name %q is spelled much like it.", name)
	case shared(func(a, b string) bool { return a == b }):
		s.add(table, kind, name, source, 55, "The name %q shares a word with it.", name)
	case shared(func(a, b string) bool { return english.Synonyms(english.Stem(a), english.Stem(b)) }):
		s.add(table, kind, name, source, 50, "The name %q has a word of much the same sense.", name)
	case shared(func(a, b string) bool { return strings.Contains(a, b) || strings.Contains(b, a) }):
		s.add(table, kind, name, source, 40, "A word of the name %q is a part of it, or the other way round.", name)
	}
}

// inValues offers a filter in the term's own letters, so that it shows no cell.
func (s *search) inValues(t *sheet.Table, c *sheet.Column) {
	const leastLetters = 4
	if c.Type != contracts.ColumnText || len(c.Texts) > mostTexts {
		return
	}
	words := strings.Fields(spelling(s.Term))
	for _, word := range words[:min(len(words), mostNameWords)] {
		part := word
		if stem := english.Stem(word); len(stem) >= leastLetters && strings.HasPrefix(word, stem) {
			part = stem
		}
		has, values, rows := make([]bool, len(c.Texts)), 0, 0
		for code, text := range c.Texts {
			if has[code] = len(part) >= leastLetters-1 && strings.Contains(strings.ToLower(text), part); has[code] {
				values++
			}
		}
		for _, code := range c.Codes {
			if has[code] {
				rows++
			}
		}
		if rows > 0 {
			s.add(t.Name, contracts.ConceptFilter, fmt.Sprintf("%s contains %q", c.Name, part), contracts.SourceValues, 45+20/values,
				"%d of %d rows have %q in the column %q.", rows, t.Rows(), part, c.Name)
		}
	}
}

func (s *search) inDocuments(ctx context.Context, c *client.Client) error {
	var bytes int64
	for doc, err := range client.All(ctx, c, contracts.DocumentList, contracts.ListDocuments{}) {
		if bytes += doc.Bytes; err != nil || bytes > mostDocuments {
			return err
		}
		got, err := client.Do(ctx, c, contracts.DocumentGet, contracts.GetDocument{Name: doc.Name})
		if refused(err) {
			continue
		} else if err != nil {
			return err
		}
		for _, d := range definitions.Find(got.Document.Text) {
			if hasName(append(d.Names, d.Term), s.Term) {
				s.inWords(d.Words, contracts.SourceDocument, 90, fmt.Sprintf("The document %q defines it in line %d.", doc.Name, d.Line))
			}
		}
		for i, line := range strings.Split(got.Document.Text, "\n") {
			if len(s.Passages) < mostPassages && mentions(line, s.Term) {
				s.inPassage(line, fmt.Sprintf("%s, line %d", doc.Name, i+1))
			}
		}
	}
	return nil
}

// inPassage offers the columns that a document names in one breath with the term.
func (s *search) inPassage(line, where string) {
	s.Passages = append(s.Passages, where+": "+brief(line))
	for _, t := range s.tables.Tables {
		for _, c := range t.Columns {
			if mentions(line, c.Name) {
				s.add(t.Name, contracts.ConceptColumn, c.Name, contracts.SourceDocument, 35, "It stands beside %q in %s.", c.Name, where)
			}
		}
	}
}
