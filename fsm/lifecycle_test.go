package fsm

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/lifecycle"
	"github.com/moot/moot/fsm/internal/store"
)

// pinLifecycle gives each table of a domain's life cycle a row.
func (s *swarm) pinLifecycle() {
	s.do("owner", "domain.create", `{"name": "again", "admin": "owner"}`)
	s.do("owner@again", "knowledge.assert", `{"key": "k", "value": 1}`)
	s.do("owner@again", "knowledge.transition", `{"key": "k", "version": 1, "to": "approved"}`)
	s.do("owner@again", "domain.reset", "")
	s.do("owner@again", "domain.choose_carryover", `{"source": "latest"}`)
	for {
		task := s.do("moot:structure@*", "task.claim", `{"types": ["carryover_ready"]}`).(*contracts.Claimed).Tasks[0]
		if task.Request.DomainID == "again" {
			settle := s.command("moot:structure@again", "carryover.settle", `{"source": "reset-1", "key": "k", "misfit": "m"}`)
			if settle.Fence = task.Fence; s.call(settle).Err != nil {
				s.t.Fatalf("the misfit was refused")
			}
			break
		}
	}
	s.do("owner", "domain.begin_import", `{"name": "arriving", "admin": "lee"}`)
	s.do("owner", "asset.adopt", `{"kind": "prompt", "name": "p", "text": "t"}`)
}

func TestEveryTableIsResetOrKept(t *testing.T) {
	removed, kept, shared := lifecycle.Fates()
	times := map[store.TableID]int{}
	for _, id := range slices.Concat(removed, kept, shared) {
		times[id]++
	}
	for id := store.TableID(1); id < store.EndOfTables; id++ {
		if times[id] != 1 {
			t.Errorf("table %d is in %d lists of lifecycle/fates.go: put it in one, and think of an export too", id, times[id])
		}
	}

	s := everyTableFilled(t)
	rows := func() map[store.TableID]int {
		all := map[store.TableID]int{}
		for id := store.TableID(1); id < store.EndOfTables; id++ {
			all[id] = s.rowsOf(id)
		}
		return all
	}
	for _, sub := range s.do("owner", "subscription.list", "").(*contracts.Page[contracts.Subscription]).Items {
		s.do("owner", "subscription.delete", `{"name": %q}`, sub.Name) // or the reset's own events would make tasks
	}
	before, spending := rows(), fmt.Sprint(s.do("owner", "llm.get_policy", "").(*contracts.LLMStatus).Spending)
	s.do("owner", "domain.reset", "")
	s.advance(time.Millisecond)
	must(t, s.m.Audit())
	own := map[store.TableID]int{store.Events: 2, store.EventsByType: 2, store.RetentionDues: 1}
	for id, n := range rows() {
		switch {
		case slices.Contains(removed, id) && n != own[id]:
			t.Errorf("table %d has %d rows after a reset", id, n)
		case slices.Contains(kept, id) && n == 0 && before[id] > 0:
			t.Errorf("table %d has lost its rows", id)
		case slices.Contains(shared, id) && before[id] > 0:
			t.Errorf("table %d has rows under a domain", id)
		}
	}
	if now := fmt.Sprint(s.do("owner", "llm.get_policy", "").(*contracts.LLMStatus).Spending); now != spending {
		t.Errorf("the model's spending was %s, and is %s", spending, now)
	}
	s.advance(30 * 24 * time.Hour) // a timer that failed would keep firing
	must(t, s.m.Audit())
}

func TestALargeResetTakesBoundedSteps(t *testing.T) {
	const tasks, items = 900, 2500
	s := startSwarm(t)
	var work []Command
	for i := range items {
		work = append(work, s.command("ann", "knowledge.assert", fmt.Sprintf(`{"key": "k%04d", "value": 1}`, i)))
	}
	for range tasks {
		work = append(work, s.command("ann", "task.submit", `{"request_type": "a", "deadline": "1h"}`))
	}
	s.apply(work...)
	for _, key := range []string{"k0000", "k2499"} {
		s.do("lee", "knowledge.transition", `{"key": %q, "version": 1, "to": "confirmed"}`, key)
	}
	s.do("owner", "domain.reset", "")
	steps := 1
	for ; errors.Is(s.call(s.command("ann", "task.list", "")).Err, contracts.ErrOverloaded); steps++ {
		must(t, s.m.Audit())
		s.advance(time.Microsecond)
		if s.rowsOf(store.KnowledgeItems) == 0 {
			break
		}
	}
	sources := s.do("owner", "domain.list_carryover", "").(*contracts.CarryoverSources).Sources
	if steps < 2 || len(sources) != 1 || sources[0].Items != 2 || s.rowsOf(store.Tasks) != 0 {
		t.Errorf("after %d steps there are %d tasks and the sources %v", steps, s.rowsOf(store.Tasks), sources)
	}
	s.windDown("owner")
}

func TestOnlyTheLastSourcesAreKept(t *testing.T) {
	s := startSwarm(t)
	for range contracts.MaxCarryoverSources + 1 {
		item := s.do("ann", "knowledge.assert", `{"key": "k", "value": 1}`).(*contracts.OneKnowledgeItem).Item
		s.do("lee", "knowledge.transition", `{"key": "k", "version": %d, "to": "confirmed"}`, item.Version)
		s.do("owner", "domain.reset", "")
	}
	sources := s.do("owner", "domain.list_carryover", "").(*contracts.CarryoverSources).Sources
	if len(sources) != contracts.MaxCarryoverSources || sources[0].Name != "reset-2" || s.rowsOf(store.CarriedItems) != len(sources) {
		t.Errorf("%d items are kept, in %v", s.rowsOf(store.CarriedItems), sources)
	}
}

func TestAnImportThatIsLeftAloneLeavesNoRow(t *testing.T) {
	s := startSwarm(t)
	id := s.do("owner", "domain.begin_import", `{"name": "new", "admin": "lee"}`).(*contracts.Import).ID
	s.do("owner", "domain.put_import", `{"id": %q, "records": [{"contract": {"kind": "request", "name": "c"}}]}`, id)
	s.do("owner", "domain.put_import", `{"id": %q, "offset": 1, "records": [{"value": {"key": "k", "value": 1}}]}`, id)
	rows := func() (n int) {
		must(t, s.m.store.Dump(func(key, _ []byte) {
			if key[3] == 2 || store.TableID(key[4]) == store.Imports {
				n++
			}
		}))
		return n
	}
	s.advance(4 * time.Minute)
	before := rows()
	if s.advance(time.Minute); before < 3 || rows() != 0 {
		t.Errorf("the import had %d rows, and has left %d", before, rows())
	}
}
