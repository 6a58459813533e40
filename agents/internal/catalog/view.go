package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// View is what one task may use, without any rows.
type View struct {
	// Tables are usable, and sorted by name. Their columns are those that are usable.
	Tables []contracts.TableSummary
	// Withheld are the tables that the task could use if people trusted their structure.
	Withheld []Withheld
	Links    []sheet.Link
	Concepts []sheet.Concept

	catalog *Catalog
	client  *client.Client
	items   *Items
	meant   []Meaning
}

// Withheld is a table whose structure is below the domain's usable tier.
type Withheld struct {
	contracts.TableSummary
	// Reason is a sentence for the person who asks.
	Reason string
}

// Open makes three calls, and loads no table.
func (c *Catalog) Open(ctx context.Context, cl *client.Client) (*View, error) {
	v, err := c.openTables(ctx, cl, func(item contracts.KnowledgeItem) bool { return item.Usable })
	if err != nil || c.Meanings == nil {
		return v, err
	}
	meant, err := c.Meanings(ctx, cl, v)
	return v.With(meant), err
}

// Survey gives a view of the tables as if candidates were usable, without concepts.
func (c *Catalog) Survey(ctx context.Context, cl *client.Client) (*View, error) {
	return c.openTables(ctx, cl, Stands)
}

func (c *Catalog) openTables(ctx context.Context, cl *client.Client, usable func(contracts.KnowledgeItem) bool) (*View, error) {
	// A table's items are written before it is listed, so they are read after.
	tables, err := ListTables(ctx, cl)
	if err != nil {
		return nil, err
	}
	v := &View{catalog: c, client: cl}
	if v.items, err = ReadItems(ctx, cl); err != nil {
		return nil, err
	}
	for _, item := range v.items.All {
		if usable(item) && !item.Usable {
			item.Usable = true
			v.items.Put(item)
		}
	}
	for _, t := range tables {
		if item := v.items.All[contracts.TableKey(t.Name)]; item.Usable {
			t.Columns = slices.DeleteFunc(t.Columns, func(c contracts.TableColumn) bool { return v.hides(t.Name, c.Name) })
			v.Tables = append(v.Tables, t)
		} else {
			v.Withheld = append(v.Withheld, Withheld{t, fmt.Sprintf(
				`The structure of table %q is %s, which is below the tier that this domain uses. A learner or an admin can raise it with "moot structure confirm".`,
				t.Name, cmp.Or(item.Tier, "unknown"))})
		}
	}
	for _, join := range v.items.Joins {
		if j := join.Says; join.Usable && j.Table != j.ToTable && v.Table(j.Table) != nil && v.Table(j.ToTable) != nil {
			v.Links = append(v.Links, sheet.Link{Table: j.Table, Column: j.Column, ToTable: j.ToTable, ToColumn: j.ToColumn, Key: join.Key})
		}
	}
	return v, nil
}

// ListTables gives the newest version of each table that the client may see, by name.
func ListTables(ctx context.Context, cl *client.Client) (tables []contracts.TableSummary, _ error) {
	for t, err := range client.All(ctx, cl, contracts.TableList, contracts.ListTables{Limit: contracts.MaxPageItems}) {
		if err != nil {
			return nil, err
		}
		tables = append(tables, t)
	}
	return tables, nil
}

// Table finds a usable table by its exact name, or gives nil.
func (v *View) Table(name string) *contracts.TableSummary {
	if i, found := slices.BinarySearchFunc(v.Tables, name, func(t contracts.TableSummary, name string) int { return cmp.Compare(t.Name, name) }); found {
		return &v.Tables[i]
	}
	return nil
}

// hides reports a column that came after its table was confirmed, and is not usable itself.
func (v *View) hides(table, column string) bool {
	if len(v.items.Columns(table)) == 0 {
		return false
	}
	if own, has := v.items.All[contracts.ColumnKey(table, column)]; !has || own.Usable {
		return false
	}
	item := v.items.Table(table)
	return Confirmed(item.KnowledgeItem) && !slices.ContainsFunc(item.Says.Columns, func(c contracts.ColumnReading) bool { return c.Name == column })
}

// Knowledge gives the items that a plan rests on: those of its tables, columns
// and joins, and any others by key.
func (v *View) Knowledge(plan *contracts.QueryPlan, keys ...string) []contracts.KnowledgeUsed {
	used := []contracts.KnowledgeUsed{}
	keys = append(v.keysOf(plan), v.withUses(keys)...)
	for i, key := range keys {
		if item := v.item(key); item.Usable && !slices.Contains(keys[:i], key) {
			m, _ := v.meaning(key)
			used = append(used, contracts.KnowledgeUsed{Key: key, Version: item.Version, Tier: item.Tier, Disputed: item.Disputed, Source: m.Source})
		}
	}
	return used
}

func (v *View) keysOf(plan *contracts.QueryPlan) (keys []string) {
	if plan == nil {
		return nil
	}
	keys = []string{contracts.TableKey(plan.Table)}
	var visit func(*contracts.Expression)
	visit = func(e *contracts.Expression) {
		if e == nil {
			return
		}
		if e.Op == contracts.OpColumn {
			keys = append(keys, contracts.ColumnKey(cmp.Or(e.Table, plan.Table), e.Column))
		}
		keys = append(keys, v.keysOf(e.Query)...)
		visit(e.Where)
		for i := range e.Args {
			visit(&e.Args[i])
		}
	}
	for _, j := range plan.Joins {
		on := cmp.Or(j.On.Table, plan.Table)
		keys = append(keys, contracts.TableKey(j.Table), contracts.ColumnKey(j.Table, j.Column),
			contracts.Join{Table: on, Column: j.On.Column, ToTable: j.Table, ToColumn: j.Column}.Key(),
			contracts.Join{Table: j.Table, Column: j.Column, ToTable: on, ToColumn: j.On.Column}.Key())
		visit(&j.On)
	}
	visit(plan.Where)
	visit(plan.Having)
	visit(&contracts.Expression{Args: plan.GroupBy})
	for _, output := range plan.Select {
		visit(&output.Value)
	}
	for _, key := range plan.OrderBy {
		visit(&key.Value)
	}
	return keys
}
