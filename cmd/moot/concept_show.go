package main

import (
	"cmp"
	"strings"

	"github.com/moot/moot/contracts"
)

const conceptHeader = "NAME TABLE KIND VERSION TIER IN_USE MEANS"

func conceptRow(c contracts.KnownConcept) []string {
	tier, inUse := string(c.Tier), yesNo(c.InUse)
	if c.Disputed {
		tier += ", disputed"
	}
	if c.Off {
		inUse = "off"
	}
	return []string{strings.Join(c.Names(), ", "), c.Table, string(c.Kind), count(c.Version), tier, inUse, c.Means}
}

func (a *app) showConceptOutcome(out contracts.ConceptOutcome) {
	if len(out.Concepts) > 0 {
		table(a, conceptHeader, conceptRow)(contracts.Page[contracts.KnownConcept]{Items: out.Concepts})
	}
}

func (a *app) showPrecheck(p contracts.Precheck) {
	for _, group := range []struct {
		what    string
		answers []contracts.AnswerChange
	}{{"would change", p.Changed}, {"would be answered", p.Answered}} {
		for _, answer := range group.answers {
			if answer.Confirmed {
				answer.Text += " (a confirmed question)"
			}
			a.screen.Line("%s: %s", group.what, answer.Text)
			a.screen.Line("  before: %s", answer.Before)
			a.screen.Line("  after:  %s", answer.After)
		}
	}
	a.screen.Line("Questions tried: %d. Would change: %d. Would be answered: %d. Nothing was changed.", p.Checked, len(p.Changed), len(p.Answered))
}

func (a *app) showConcept(d contracts.ConceptDetail) {
	c, inUse := d.Concept, "yes"
	if !c.InUse {
		inUse = "no, as " + c.WhyNot
	}
	a.screen.Fields("name", c.Name, "synonyms", strings.Join(c.Synonyms, ", "), "table", c.Table, "kind", string(c.Kind), "means", c.Means,
		"source", strings.TrimSpace(string(c.Source)+" "+c.Document), "key", c.Key, "version", count(c.Version), "tier", string(c.Tier), "in use", inUse,
		"supporters", strings.Join(d.Supporters, ", "), "uses", strings.Join(c.Uses, ", "), "used by", strings.Join(d.UsedBy, ", "), "conflict", d.ConflictID)
	if len(d.Rivals) > 0 {
		a.screen.Line("")
		table(a, "RIVAL HASH TIER SUPPORTERS", func(r contracts.RivalMeaning) []string {
			return []string{cmp.Or(r.Means, "(no concept)"), r.ValueHash[:min(len(r.ValueHash), 8)], string(r.Tier), strings.Join(r.Supporters, ", ")}
		})(contracts.Page[contracts.RivalMeaning]{Items: d.Rivals})
	}
	a.screen.Line("")
	table(a, "TIME CHANGE BY VERSION TIER MEANS REASON", func(v contracts.ConceptVersion) []string {
		if v.Off {
			v.Means += " (off)"
		}
		return []string{moment(v.Time), string(v.Change), v.Principal, count(v.Version), string(v.Tier), v.Means, v.Reason}
	})(contracts.Page[contracts.ConceptVersion]{Items: d.History})
	for _, q := range d.Questions {
		a.screen.Line("question: %s", q.Question)
	}
}
