package runs

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// Note sets one field in the report and the brief of a run that is kept, such as
// a person's review. The other fields stay as their agent wrote them.
func Note(tx *store.Tx, agent contracts.BuiltinAgent, id uint64, field string, value jsontext.Value) error {
	key := keyOf(string(agent), id)
	r, b := heads.Get(tx, key), bodies.Get(tx, key)
	for _, text := range []*string{&r.brief, &b.report} {
		fields := map[string]jsontext.Value{}
		if err := json.Unmarshal([]byte(*text), &fields); err != nil {
			return err
		}
		fields[field] = value
		noted, err := json.Marshal(fields, json.Deterministic(true), jsontext.PreserveRawStrings(true))
		if err != nil {
			return err
		}
		*text = string(noted)
	}
	heads.Put(tx, key, r)
	bodies.Put(tx, key, b)
	return nil
}
