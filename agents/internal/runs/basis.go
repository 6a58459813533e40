package runs

import (
	"cmp"
	"context"
	"slices"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Basis has the versions of all that answers rest on, as far as a task may know of it.
type Basis struct {
	Tables    map[string]uint64 `json:"tables"`
	Knowledge map[string]Mark   `json:"knowledge"`
	// DataTypes has that of each table.
	DataTypes map[string]string `json:"-"`
}

// Mark is how a knowledge item stands.
type Mark struct {
	Version uint64         `json:"v"`
	Tier    contracts.Tier `json:"t"`
	Usable  bool           `json:"u,omitzero"`
}

// ReadBasis lists the tables, and the items of structure and meaning.
func ReadBasis(ctx context.Context, c *client.Client) (Basis, error) {
	b := Basis{map[string]uint64{}, map[string]Mark{}, map[string]string{}}
	for t, err := range client.All(ctx, c, contracts.TableList, contracts.ListTables{Limit: contracts.MaxPageItems}) {
		if err != nil {
			return b, err
		}
		b.Tables[t.Name], b.DataTypes[t.Name] = t.Version, t.DataType
	}
	for _, prefix := range []string{contracts.StructurePrefix, contracts.MeaningPrefix} {
		for item, err := range client.All(ctx, c, contracts.KnowledgeList, contracts.ListKnowledge{Prefix: prefix, Limit: contracts.MaxPageItems}) {
			if err != nil {
				return b, err
			}
			b.Knowledge[item.Key] = Mark{item.Version, item.Tier, item.Usable}
		}
	}
	return b, nil
}

// Since lists what differs from an earlier basis: tables first, and then items, each by name.
func (b Basis) Since(old Basis) (changes []contracts.BasisChange) {
	for _, name := range differing(old.Tables, b.Tables) {
		changes = append(changes, contracts.BasisChange{Table: name, From: old.Tables[name], To: b.Tables[name]})
	}
	for _, key := range differing(old.Knowledge, b.Knowledge) {
		was, is := old.Knowledge[key], b.Knowledge[key]
		changes = append(changes, contracts.BasisChange{Key: key, From: was.Version, To: is.Version, FromTier: was.Tier, ToTier: is.Tier})
	}
	return changes
}

func differing[V comparable](a, b map[string]V) (keys []string) {
	for _, side := range []map[string]V{a, b} {
		for key := range side {
			if a[key] != b[key] {
				keys = append(keys, key)
			}
		}
	}
	slices.SortFunc(keys, cmp.Compare)
	return slices.Compact(keys)
}
