package dialogue

import (
	"container/list"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

const (
	cacheBytes = 32 << 20
	entryBytes = 4 << 10 // at least, which also bounds their number
)

// cache is the derived data: one node's results of calculations. A key covers all
// that its result follows from, and is made of what the asker has just been shown.
// So an entry is never stale and opens nothing, and dropping one only frees room.
type cache struct {
	mu      sync.Mutex
	entries map[cacheKey]*list.Element
	recent  list.List // of *derived, the last used first
	used    int
}

type cacheKey [sha256.Size]byte

type derived struct {
	key       cacheKey
	domain    string
	tables    []contracts.TableReading
	knowledge []contracts.KnowledgeUsed
	made      time.Time
	bytes     int

	// result refers to no table, so that it keeps none in memory. Its columns are in used.
	result calculator.Result
	used   [][2]string
}

// cacheKey is false for a replay and for a built-in agent's check, whose purpose
// is to calculate again, and for versions that were asked for by number.
func (t *turn) cacheKey() (_ cacheKey, cacheable bool) {
	if t.query.ReplayOf != "" || len(t.query.Tables) > 0 || t.byAgent() {
		return cacheKey{}, false
	}
	// A version's number can come again after a restore, and an upload's id cannot.
	var uploads []string
	for _, reading := range t.answer.Tables {
		uploads = append(uploads, t.view.Table(reading.Table).Upload)
	}
	named := func(table string) bool {
		return slices.ContainsFunc(t.answer.Tables, func(r contracts.TableReading) bool { return r.Table == table })
	}
	all, err := json.Marshal(struct {
		Domain   string
		Uploads  []string
		Readings []contracts.TableReading
		Links    []sheet.Link
		Plan     *contracts.QueryPlan
		Moved    []contracts.MarkedRow
	}{
		t.job.Request.DomainID, uploads, t.answer.Tables,
		slices.DeleteFunc(slices.Clone(t.loaded.Links), func(l sheet.Link) bool { return !named(l.Table) || !named(l.ToTable) }), t.reading.Plan, t.moved,
	})
	return sha256.Sum256(all), err == nil
}

// get gives a result on tables that are at hand, or nil.
func (c *cache) get(key cacheKey, tables *sheet.Catalog) *calculator.Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	place := c.entries[key]
	if place == nil {
		return nil
	}
	c.recent.MoveToFront(place)
	d := place.Value.(*derived)
	result := d.result
	for _, name := range d.used {
		column := tables.Table(name[0]).Column(name[1])
		if column == nil {
			return nil
		}
		result.Used = append(result.Used, column)
	}
	return &result
}

func derive(key cacheKey, domain string, answer *contracts.QueryAnswer, result *calculator.Result, tables *sheet.Catalog) *derived {
	d := &derived{key: key, domain: domain, tables: answer.Tables, knowledge: answer.Knowledge, made: time.Now(), bytes: entryBytes}
	d.result = calculator.Result{Columns: result.Columns, Total: result.Total, Matched: result.Matched, Notes: result.Notes, Sources: result.Sources}
	for _, values := range result.Rows {
		row := make([]calculator.Value, len(values))
		for i, v := range values {
			row[i] = calculator.Value{Kind: v.Kind, Text: strings.Clone(v.Text), Written: strings.Clone(v.Written)}
			d.bytes += 64 + len(v.Text) + len(v.Written)
		}
		d.result.Rows = append(d.result.Rows, row)
	}
	for _, source := range result.Sources {
		d.bytes += tables.Table(source.Table).Rows() / 8
	}
	for _, column := range result.Used {
		for _, table := range tables.Tables {
			if slices.Contains(table.Columns, column) {
				d.used = append(d.used, [2]string{table.Name, column.Name})
				break
			}
		}
	}
	return d
}

func (c *cache) put(d *derived) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[cacheKey]*list.Element{}
	}
	if old := c.entries[d.key]; old != nil {
		c.remove(old)
	}
	c.entries[d.key], c.used = c.recent.PushFront(d), c.used+d.bytes
	for c.used > cacheBytes {
		c.remove(c.recent.Back())
	}
}

func (c *cache) remove(place *list.Element) {
	d := c.recent.Remove(place).(*derived)
	delete(c.entries, d.key)
	c.used -= d.bytes
}

// drop removes some of a domain's entries, and counts them.
func (c *cache) drop(domain string, outdated func(*derived) bool) (dropped int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, place := range c.entries {
		if d := place.Value.(*derived); d.domain == domain && outdated(d) {
			c.remove(place)
			dropped++
		}
	}
	return dropped
}
