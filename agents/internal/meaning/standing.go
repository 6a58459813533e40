package meaning

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Meanings is [catalog.Catalog.Meanings]. It reads the items anew for each task,
// so a change holds for the next question on every node.
func Meanings(ctx context.Context, c *client.Client, v *catalog.View) ([]catalog.Meaning, error) {
	if len(v.Tables) == 0 {
		return nil, nil
	}
	b, err := readBook(ctx, c)
	return b.meanings(v), err
}

func (b book) meanings(v *catalog.View) (all []catalog.Meaning) {
	x := b.expander()
	for _, e := range b.concepts() {
		out := x.expand(e.Key)
		all = append(all, catalog.Meaning{
			Item: e.KnowledgeItem, Concept: sheet.Concept{Names: e.Says.Names(), Table: e.Says.Table, Value: out.value, Key: e.Key},
			Uses: out.uses, WhyNot: b.whyNot(v, e, out),
		})
	}
	return all
}

// whyNot is a clause, or "" for a concept that answers may use.
func (b book) whyNot(v *catalog.View, e entry, out expansion) string {
	if why := hindrance(v, e); why != "" {
		return "it " + why
	}
	if out.err != nil {
		return out.err.Error()
	}
	for _, key := range out.uses {
		if why := hindrance(v, b[key]); why != "" {
			return fmt.Sprintf("it is built on %q, which %s", b[key].Says.Name, why)
		}
	}
	return ""
}

// hindrance looks at a concept by itself. It does not wait for A7 to have marked it stale.
func hindrance(v *catalog.View, e entry) string {
	switch lost := lacks(v, e.Says); {
	case e.Tier == contracts.TierRejected:
		return "was rejected"
	case e.Says.Off:
		return "is switched off"
	case lost != "":
		return "needs " + lost
	case e.Tier == contracts.TierStale:
		return "is stale"
	case !e.Usable:
		return fmt.Sprintf("has the tier %s, below the one that this domain uses", e.Tier)
	}
	return ""
}

// lacks names a table, a column or a join that a concept needs, and the view has not.
func lacks(v *catalog.View, c contracts.Concept) (lost string) {
	if v.Table(c.Table) == nil {
		return fmt.Sprintf("the table %q, which is gone or not usable", c.Table)
	}
	walk(&c.Value, c.Table, func(e *contracts.Expression, own string) {
		if e.Op != contracts.OpColumn || lost != "" {
			return
		}
		name := cmp.Or(e.Table, own)
		if t := v.Table(name); t == nil || !slices.ContainsFunc(t.Columns, func(c contracts.TableColumn) bool { return c.Name == e.Column }) {
			lost = fmt.Sprintf("the column %q of %q, which is gone or not usable", e.Column, name)
		} else if name != own && own == c.Table && !slices.ContainsFunc(reach(v.Links, own), func(l sheet.Link) bool { return l.ToTable == name }) {
			lost = fmt.Sprintf("a join from %q to %q, which is gone or not usable", own, name)
		}
	})
	return lost
}

// reach gives a link to each table that one refers to, also through others.
func reach(links []sheet.Link, from string) (taken []sheet.Link) {
	tables := []string{from}
	for i := 0; i < len(tables); i++ {
		for _, link := range links {
			if link.Table == tables[i] && !slices.Contains(tables, link.ToTable) {
				tables, taken = append(tables, link.ToTable), append(taken, link)
			}
		}
	}
	return taken
}

func (b book) known(v *catalog.View, x *expander, e entry) contracts.KnownConcept {
	out := x.expand(e.Key)
	why := b.whyNot(v, e, out)
	return contracts.KnownConcept{Concept: e.Says, Key: e.Key, Version: e.Version, Tier: e.Tier, Disputed: e.Disputed, InUse: why == "", WhyNot: why, Uses: out.uses}
}

// List serves concept.list with what a client may read.
func List(ctx context.Context, tables *catalog.Catalog, c *client.Client, in contracts.ListConcepts) (*contracts.Page[contracts.KnownConcept], error) {
	const mostBytes = 1 << 20
	v, err := tables.Open(ctx, c)
	if err != nil {
		return nil, err
	}
	b, err := readBook(ctx, c)
	if err != nil {
		return nil, err
	}
	page, x, size := &contracts.Page[contracts.KnownConcept]{Items: []contracts.KnownConcept{}}, b.expander(), 0
	for _, e := range b.concepts() {
		if e.Key <= in.After || in.Table != "" && e.Says.Table != in.Table {
			continue
		}
		if n := len(page.Items); n > 0 && (n == in.Limit || size > mostBytes) {
			page.Next = page.Items[n-1].Key
			break
		}
		page.Items, size = append(page.Items, b.known(v, x, e)), size+len(e.Value)
	}
	return page, nil
}
