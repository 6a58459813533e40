package structure

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/contracts"
)

// The bounds on one search for joins, however many tables the domain has.
const (
	mostNamed   = 1000     // tables that a column's name points to, or that point to this one
	mostUnnamed = 32       // other tables
	onTheChance = 32 << 20 // bytes of files that are loaded although no names agree
)

// partners picks, by names alone, the tables whose profiles are worth reading.
func (w *work) partners(own *outline, joined map[string][]catalog.Item[contracts.Join]) (picked []contracts.TableSummary) {
	spelled := map[string]bool{}
	for _, e := range own.columns {
		spelled[strings.Join(e.words.stem, "")] = !e.words.vague()
	}
	var named, others []contracts.TableSummary
	shared := map[string]int{}
	for _, t := range w.others {
		words := tableName(t.Name)
		points := slices.ContainsFunc(own.columns, func(e end) bool { return e.words.pointsTo(words) })
		for _, c := range t.Columns {
			n := columnName(c.Name)
			if points = points || n.pointsTo(own.words); spelled[strings.Join(n.stem, "")] {
				shared[t.Name] = 1
			}
		}
		switch {
		case len(joined[t.Name]) > 0:
			picked = append(picked, t)
		case slices.EqualFunc(t.Columns, own.columns, func(c contracts.TableColumn, e end) bool { return c.Name == e.Name }):
		case points:
			named = append(named, t)
		default:
			others = append(others, t)
		}
	}
	first := func(tables []contracts.TableSummary, most int) []contracts.TableSummary {
		slices.SortFunc(tables, func(a, b contracts.TableSummary) int {
			return cmp.Or(cmp.Compare(shared[b.Name], shared[a.Name]), b.UploadedAt.Compare(a.UploadedAt), cmp.Compare(a.Name, b.Name))
		})
		return tables[:min(len(tables), most)]
	}
	return slices.Concat(first(picked, len(picked)), first(named, mostNamed), first(others, mostUnnamed))
}

func (n name) pointsTo(table []string) bool { return n.names(table) || n.glued().names(table) }

// outlines reads the profiles of tables, and leaves out those that have gone.
func (w *work) outlines(ctx context.Context, tables []contracts.TableSummary) (outlines []*outline, _ error) {
	const atOnce = 8 // so many reports fit one answer, however wide their tables are
	for some := range slices.Chunk(tables, atOnce) {
		var calls []contracts.Call
		for _, t := range some {
			calls = append(calls, contracts.Call{
				Domain: w.client.Domain(), Op: contracts.TableGet.Name(), Input: writes.Encode(contracts.GetTable{Name: t.Name, Upload: t.Upload}), Fence: w.job.Fence,
			})
		}
		replies, err := w.client.Caller().CallAll(ctx, calls)
		if err != nil {
			return nil, err
		}
		for _, reply := range replies {
			var out struct {
				Table struct {
					Name   string
					Report contracts.TableProfile
				}
			}
			if reply.Error != nil && errors.Is(reply.Error, contracts.ErrNotFound) {
				continue
			} else if reply.Error != nil {
				return nil, reply.Error
			}
			if err := json.Unmarshal(reply.Output, &out); err != nil {
				return nil, err
			}
			outlines = append(outlines, w.outline(out.Table.Name, out.Table.Report.Columns))
		}
	}
	return outlines, nil
}

// outline heeds a person's word that a column is no key.
func (w *work) outline(table string, columns []contracts.ColumnProfile) *outline {
	o := outlineOf(table, columns)
	for _, item := range w.items.Columns(table) {
		if r := item.Says.Column; catalog.Confirmed(item.KnowledgeItem) && r.Key != nil && !*r.Key && o.end(r.Name) != nil {
			o.end(r.Name).Unique = false
		}
	}
	return o
}
