package learning

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/assets"
	"github.com/moot/moot/fsm/internal/events"
	"github.com/moot/moot/fsm/internal/knowledge"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tables"
	"github.com/moot/moot/fsm/internal/tasks"
)

const changesKept = 10_000

// changes has, by table, when its structure last changed. An answer's own
// knowledge cannot tell that, since the item that changes may be a new one.
var changes = newShelf[store.Count](store.StructureChanges, changesKept)

// Concerns spares A0 a task for a change of knowledge on which no answer can rest.
func Concerns(tx *store.Tx, agent contracts.BuiltinAgent, e events.Recorded) bool {
	if agent != contracts.AgentDialogue || e.Type != contracts.EventKnowledgeChanged.Name() {
		return true
	}
	var changed struct {
		Key    string           `json:"key"`
		Change contracts.Change `json:"change"`
	}
	return tables.Any(tx) && json.Unmarshal(e.Payload(), &changed) == nil &&
		contracts.KeeperOf(changed.Key).Agent != "" && changed.Change != contracts.ChangeCreated
}

func recordChange(tx *store.Tx, c *ops.Call, in *contracts.RecordChange) (*store.Empty, error) {
	held := tasks.Held(tx, c)
	if at := in.At.UnixMicro(); in.Table != "" && at > changes.get(tx, in.Table).N {
		changes.put(tx, in.Table, &store.Count{N: at})
	}
	if f, counted := figureOfEvent[held.Type]; counted && c.Caller.Learns() && held.Note(countedNote) == "" {
		held.SetNote(tx, countedNote, "yes")
		count(tx, held.Label, f, 1)
	}
	return &store.Empty{}, nil
}

// getQuestion holds an answer against what is known now. So it is marked on every
// node from the moment of a change, and no change has to visit old answers.
func getQuestion(tx *store.Tx, c *ops.Call, in *contracts.GetQuestion) (*contracts.OneResult, error) {
	out, err := tasks.GetQuestion(tx, c, in)
	if err != nil || out.State != contracts.TaskDone {
		return out, err
	}
	q, err := tasks.Question(tx, c, in.RequestID)
	if err != nil {
		return nil, err
	}
	a := answerTo(tx, q)
	say := func(format string, args ...any) {
		if reason := fmt.Sprintf(format, args...); !slices.Contains(out.Outdated, reason) {
			out.Outdated = append(out.Outdated, reason)
		}
	}
	for _, t := range a.Tables {
		switch newest := tables.Newest(tx, &c.Caller, t.Table); {
		case newest == 0:
			say("The table %q is gone.", t.Table)
		case newest != t.Version:
			say("The table %q is at version %d now, and the answer is of version %d.", t.Table, newest, t.Version)
		case changes.get(tx, t.Table).N > q.FinishedAt:
			say("The structure of the table %q has changed.", t.Table)
		}
	}
	for _, used := range a.Knowledge {
		switch now, known := knowledge.StandingOf(tx, c, used.Key); {
		case strings.HasPrefix(used.Key, contracts.AssetPrefix):
			if name := strings.TrimPrefix(used.Key, contracts.AssetPrefix); !assets.Stands(tx, name, used.Version) {
				say("The adopted formula %q was changed or removed.", name)
			}
		case !known:
			say("The knowledge item %q is gone.", used.Key)
		case now.Tier != used.Tier:
			say("The knowledge item %q is %s now, and was %s.", used.Key, now.Tier, used.Tier)
		case now.Version != used.Version:
			say("The knowledge item %q has changed: it is at version %d now, and the answer used version %d.", used.Key, now.Version, used.Version)
		case now.Disputed && !used.Disputed:
			say("The knowledge item %q is disputed now.", used.Key)
		}
	}
	return out, nil
}
