package structure

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// work is one attempt at a task about one table. It gathers its writes and sends
// them together, so that they reach the log in one entry and questions see all or none.
type work struct {
	catalog *catalog.Catalog
	job     *agents.Job
	client  *client.Client

	table  contracts.Table
	others map[string]contracts.TableSummary
	// items are as they will be once the writes are done.
	items *catalog.Items
	batch writes.Batch
	notes []string
	// judged has the keys of the items that a person's request is about.
	judged []string
}

// open finds a version of the table, and what is known.
func (w *work) open(ctx context.Context, which contracts.GetTable) error {
	got, err := client.Do(ctx, w.client, contracts.TableGet, which)
	if err != nil {
		return err
	}
	w.table = got.Table
	w.items, err = catalog.ReadItems(ctx, w.client)
	return err
}

func (w *work) read(ctx context.Context, how catalog.Reading) (*catalog.File, error) {
	return w.catalog.Read(ctx, w.client, w.table.Name, w.table.Upload, how)
}

// decided is the reading that people and their documents have given the table.
func (w *work) decided() catalog.Reading {
	return w.items.Reading(w.table.Name, w.table.Version, byPeople)
}

func (w *work) label() contracts.DataTypes { return contracts.DataTypes{w.table.DataType} }

func (w *work) note(format string, args ...any) {
	w.notes = append(w.notes, fmt.Sprintf(format, args...))
}

func sameJSON(a, b json.RawMessage) bool {
	x, y := jsontext.Value(bytes.Clone(a)), jsontext.Value(bytes.Clone(b))
	return x.Canonicalize() == nil && y.Canonicalize() == nil && bytes.Equal(x, y)
}

// assert makes a value the item's, as a candidate, unless it stands already.
func (w *work) assert(key string, value json.RawMessage, label contracts.DataTypes) {
	item := w.items.All[key]
	if catalog.Stands(item) && sameJSON(item.Value, value) {
		return
	}
	writes.Add(&w.batch, contracts.KnowledgeAssert, contracts.AssertKnowledge{Key: key, Value: value, BaseVersion: item.Version, DataTypes: label})
	w.items.Put(contracts.KnowledgeItem{Key: key, Value: value, Version: item.Version + 1, Tier: contracts.TierCandidate})
}

// move gives an item another tier.
func (w *work) move(key string, to contracts.Tier, reason string) {
	if item := w.items.All[key]; item.Tier != to {
		writes.Add(&w.batch, contracts.KnowledgeTransition, contracts.TransitionKnowledge{Key: key, Version: item.Version, To: to, Reason: reason})
		item.Tier = to
		w.items.Put(item)
	}
}

// retire marks an item stale, if it stands. A rejection lasts.
func (w *work) retire(key, reason string) {
	if catalog.Stands(w.items.All[key]) {
		w.move(key, contracts.TierStale, reason)
	}
}

// publish sends an event once, however often the task is tried. about tells it
// from the task's other events of its type.
func publish[T any](w *work, kind *contracts.EventType, about string, payload T, label contracts.DataTypes) {
	writes.Publish(&w.batch, kind, w.table.Name+"\x00"+about, payload, label)
}

func (w *work) event() contracts.TableEvent {
	return contracts.TableEvent{Table: w.table.Name, Version: w.table.Version}
}

// flush sends the writes, and gives the first refusal.
func (w *work) flush(ctx context.Context) error {
	return w.batch.Send(ctx, func(op string, output json.RawMessage) {
		var out contracts.OneKnowledgeItem
		if op != contracts.EventPublish.Name() && json.Unmarshal(output, &out) == nil && out.Item.Key != "" {
			w.items.Put(out.Item)
		}
	})
}

func (w *work) outcome() agents.Result {
	out := contracts.StructureOutcome{Table: w.table.Name, Version: w.table.Version, Items: []contracts.KnowledgeTier{}}
	for _, key := range w.judged {
		out.Items = append(out.Items, tierOf(w.items.All[key]))
	}
	if slices.ContainsFunc(w.judged, func(key string) bool { return catalog.Stands(w.items.All[key]) && !w.items.All[key].Usable }) {
		w.note(`This is below the tier that the domain uses, so answers do not follow it yet: raise it with "moot knowledge transition".`)
	}
	return agents.Result{Payload: out, Notes: w.notes}
}

func tierOf(item contracts.KnowledgeItem) contracts.KnowledgeTier {
	return contracts.KnowledgeTier{Key: item.Key, Version: item.Version, Tier: item.Tier, Usable: item.Usable, Disputed: item.Disputed}
}
