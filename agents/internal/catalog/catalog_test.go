package catalog_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const file = "x,y\n1,2\n"

// shelf answers the catalog's reads, and counts them. Each of its tables has the same file.
type shelf struct {
	contracts.Caller
	tables        []contracts.TableSummary
	items         []contracts.KnowledgeItem
	calls, chunks atomic.Int64
}

func (s *shelf) add(name string, bytes int64, columns ...string) {
	t := contracts.TableSummary{Name: name, Version: 1, Upload: name, Bytes: bytes}
	for _, column := range columns {
		t.Columns = append(t.Columns, contracts.TableColumn{Name: column})
	}
	s.tables = append(s.tables, t)
	s.know(contracts.TableKey(name), contracts.TableStructure{Table: name})
}

func (s *shelf) know(key string, value any) {
	data, _ := json.Marshal(value)
	s.items = append(s.items, contracts.KnowledgeItem{Key: key, Value: data, Version: 1, Tier: contracts.TierCandidate, Usable: true})
}

func (s *shelf) Call(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
	if s.calls.Add(1); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	switch call.Op {
	case "table.list":
		return json.Marshal(contracts.Page[contracts.TableSummary]{Items: s.tables})
	case "knowledge.list":
		return json.Marshal(contracts.Page[contracts.KnowledgeItem]{Items: s.items})
	case "table.get":
		var in contracts.GetTable
		if err := json.Unmarshal(call.Input, &in); err != nil {
			return nil, err
		}
		return json.Marshal(contracts.OneTable{Table: contracts.Table{Name: in.Name, Version: 1, Bytes: int64(len(file)), Chunks: 1}})
	}
	s.chunks.Add(1)
	return json.Marshal(contracts.Chunk{Data: []byte(file)})
}

func (s *shelf) load(ctx context.Context, c *catalog.Catalog, name string) (*catalog.Loaded, error) {
	v, err := c.Open(ctx, client.New(s, "d"))
	if err != nil {
		return nil, err
	}
	return v.Load(ctx, []string{name})
}

func TestAFileIsParsedOnceAndAWarmQuestionMakesTwoCalls(t *testing.T) {
	s, c := &shelf{}, catalog.New(catalog.DefaultBytes)
	defer c.Close()
	s.add("a", 1)
	gone, leave := context.WithCancel(t.Context())
	leave()
	var askers sync.WaitGroup
	for range 20 {
		askers.Go(func() { _, _ = c.Read(gone, client.New(s, "d"), "a", "a", catalog.Reading{}) })
		askers.Go(func() {
			if l, err := s.load(t.Context(), c, "a"); err != nil || l.Table("a").Rows() != 1 {
				t.Errorf("an asker who stays gets %v", err)
			}
		})
	}
	askers.Wait()
	s.calls.Store(0)
	if _, err := s.load(t.Context(), c, "a"); err != nil || s.calls.Load() != 2 || s.chunks.Load() != 1 {
		t.Errorf("%d calls, and the file was fetched %d times: %v", s.calls.Load(), s.chunks.Load(), err)
	}
}

func TestAFullCatalogDropsTheTableThatWasUsedLongestAgo(t *testing.T) {
	const roomForTwo = 3000
	s, c := &shelf{}, catalog.New(roomForTwo)
	defer c.Close()
	for _, name := range []string{"a", "b", "c"} {
		s.add(name, 1)
	}
	fetched := ""
	for name := range strings.SplitSeq("abacab", "") {
		before := s.chunks.Load()
		if _, err := s.load(t.Context(), c, name); err != nil {
			t.Fatal(err)
		}
		fetched += strings.Repeat(name, int(s.chunks.Load()-before))
	}
	if fetched != "abcb" {
		t.Errorf("fetched %s", fetched)
	}
}

func TestALargeTableIsPickedOnlyByNames(t *testing.T) {
	const large = 100 << 20
	s, c := &shelf{}, catalog.New(0)
	defer c.Close()
	s.add("customers", large, "id", "city")
	s.add("flights", large, "origin", "depDelay")
	s.add("notes", 1, "text")
	s.add("orders", large, "customer_id", "unit_price")
	join := contracts.Join{Table: "orders", Column: "customer_id", ToTable: "customers", ToColumn: "id"}
	s.know(join.Key(), join)
	c.Meanings = func(context.Context, *client.Client, *catalog.View) ([]catalog.Meaning, error) {
		return []catalog.Meaning{{Concept: sheet.Concept{Names: []string{"lateness"}, Table: "flights", Key: "meaning/lateness"}}}, nil
	}
	v, err := c.Open(t.Context(), client.New(s, "d"))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"mean delay by origin": "[flights notes]",
		"mean lateness":        "[flights notes]",
		"total price in Oslo":  "[customers notes orders]",
		"how many cities?":     "[customers notes]",
		"who is Ada?":          "[notes]",
	} {
		if got := fmt.Sprint(v.Pick(text)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
