package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Loaded is some tables with their rows.
type Loaded struct {
	*sheet.Catalog
	// Readings has, for each table, what [Catalog.Recall] needs to give it again.
	Readings []contracts.TableReading
	// Doubts are the guesses that a person could settle. Their columns are Unsure.
	Doubts []Doubt
}

// Doubt is what a file leaves open about a column, or with no column about its rows.
type Doubt struct {
	Table, Column string
	// Question is a clause, such as "its dates may have the day or the month first, and ...".
	Question string
	// Field is the one of structure.edit that settles it.
	Field string
	// Options start with the one that was guessed. Some doubts have none.
	Options []Option
}

// Option is an answer to a doubt. Its edit is for [View.Load], or for structure_edit.
type Option struct {
	Label, Value string
	Edit         contracts.EditStructure
}

// Load gives the newest versions of tables of the view, and the links among them.
// The edits hold for this call alone. A name that the view lacks is not_found.
func (v *View) Load(ctx context.Context, names []string, edits ...contracts.EditStructure) (*Loaded, error) {
	l := &Loaded{Catalog: &sheet.Catalog{}}
	for _, name := range names {
		t := v.Table(name)
		if t == nil {
			return nil, contracts.ErrNotFound.Errorf(`there is no usable table %q: "moot table list" shows the tables`, name)
		}
		how := v.items.Reading(name, t.Version, func(item contracts.KnowledgeItem) bool { return item.Usable })
		for i := range edits {
			if edits[i].Table == name {
				how = how.With(&edits[i])
			}
		}
		file, err := v.catalog.Read(ctx, v.client, name, t.Upload, how)
		if _, unreadable := errors.AsType[*Unreadable](err); unreadable && len(names) > 1 {
			continue // one bad item must not stop the questions about other tables
		} else if err != nil {
			return nil, err
		}
		l.add(file, how, func(column string) bool { return v.hides(name, column) })
	}
	for _, link := range v.Links {
		// People can bring back or assert a join that the data does not bear out, and it would count rows twice.
		if from, to := l.Table(link.Table), l.Table(link.ToTable); from != nil && to != nil && from.Column(link.Column) != nil && Unique(to.Column(link.ToColumn)) {
			l.Links = append(l.Links, link)
		}
	}
	l.Concepts = slices.DeleteFunc(slices.Clone(v.Concepts), func(c sheet.Concept) bool { return l.Table(c.Table) == nil })
	return l, nil
}

// Recall gives tables exactly as an earlier answer read them, whatever is known
// now. A version that is gone, or that the client may not see, is not_found.
func (c *Catalog) Recall(ctx context.Context, cl *client.Client, readings []contracts.TableReading) (*Loaded, error) {
	l := &Loaded{Catalog: &sheet.Catalog{}}
	for _, r := range readings {
		var how Reading
		if len(r.ReadAs) > 0 && json.Unmarshal(r.ReadAs, &how) != nil {
			return nil, contracts.ErrInvalid.Errorf("read_as of table %q is not that of an answer: pass it unchanged", r.Table)
		}
		got, err := client.Do(ctx, cl, contracts.TableGet, contracts.GetTable{Name: r.Table, Version: r.Version})
		if err != nil {
			return nil, err
		}
		file, err := c.Read(ctx, cl, r.Table, got.Table.Upload, how)
		if err != nil {
			return nil, err
		}
		l.add(file, how, func(string) bool { return false })
	}
	return l, nil
}

// add shares the file's rows, and copies what it changes.
func (l *Loaded) add(file *File, how Reading, hidden func(column string) bool) {
	t := *file.Table
	t.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(c *sheet.Column) bool { return hidden(c.Name) })
	for _, warning := range how.Warnings {
		if i := slices.IndexFunc(t.Columns, func(c *sheet.Column) bool { return c.Name == warning.Column }); i >= 0 {
			warned := *t.Columns[i]
			warned.Unsure = strings.TrimSpace(warned.Unsure + " " + warning.Text)
			t.Columns[i] = &warned
		}
	}
	l.Tables, l.Doubts = append(l.Tables, &t), append(l.Doubts, file.Doubts...)
	l.Readings = append(l.Readings, contracts.TableReading{Table: t.Name, Version: t.Version, ReadAs: how.stored()})
}

// Unique reports a column in which no cell stands twice, but for empty ones. It is false for nil.
func Unique(c *sheet.Column) bool {
	if c == nil {
		return false
	}
	seen := make([]bool, len(c.Texts))
	for _, code := range c.Codes {
		if seen[code] && c.Cells[code] != sheet.Empty {
			return false
		}
		seen[code] = true
	}
	return true
}
