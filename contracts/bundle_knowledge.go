package contracts

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

// ChangeImported starts the history of an item that came in a bundle.
const ChangeImported Change = "imported"

// BundleValue is a value or a piece of evidence. It has a record of its own, since
// an item may be larger than a call.
type BundleValue struct {
	Key   string          `json:"key" help:"The item's key."`
	Value json.RawMessage `json:"value" help:"Any JSON. The item names it by the hash of its canonical form."`
}

func (v *BundleValue) check() error {
	if len(v.Value) == 0 {
		return ErrInvalid.Errorf("value is missing: give any JSON")
	}
	return cmp.Or(CheckName("key", v.Key), checkPayload("value", &v.Value))
}

// BundleItem is a knowledge item as it stands, without its history.
type BundleItem struct {
	Key       string       `json:"key" help:"The key."`
	Version   uint64       `json:"version" help:"Its version."`
	DataTypes DataTypes    `json:"data_types,omitzero" help:"Those of the tables that it is about."`
	Shown     string       `json:"shown" help:"The value_hash of the side that it shows."`
	Sides     []BundleSide `json:"sides" help:"Its values, oldest first."`
	PickedBy  ConflictRule `json:"picked_by,omitzero" help:"admin or vote, if one of those chose the side that it shows."`
	UpdatedAt time.Time    `json:"updated_at" help:"When it last changed."`
}

// BundleSide is one of an item's values.
type BundleSide struct {
	ValueHash  string   `json:"value_hash" help:"The hash of the value."`
	Tier       Tier     `json:"tier" help:"candidate, confirmed, approved, stale or rejected."`
	Supporters []string `json:"supporters,omitzero" help:"The accounts whose last assertion it was."`
	Evidence   []string `json:"evidence,omitzero" help:"The hashes of its pieces of evidence."`
	Overruled  bool     `json:"overruled,omitzero" help:"An admin or a vote decided against it."`
	Challenges bool     `json:"challenges,omitzero" help:"It gained support against a value that is approved or was picked."`
}

func (it *BundleItem) check() error {
	err := cmp.Or(CheckName("key", it.Key), checkVersion(it.Version), it.DataTypes.check(), checkChoice("picked_by", cmp.Or(it.PickedBy, ByAdmin), ByAdmin, ByVote))
	var values, supporters []string
	for _, s := range it.Sides {
		if values, supporters = append(values, s.ValueHash), append(supporters, s.Supporters...); len(s.Evidence) > MaxEvidence || repeats(s.Evidence) {
			return ErrInvalid.Errorf("a side of %s has over %d pieces of evidence, or one twice: export the domain again", quote(it.Key), MaxEvidence)
		}
		err = cmp.Or(err, checkTier("tier", s.Tier))
	}
	if len(values) > MaxSides || len(supporters) > MaxSupporters || repeats(values) || repeats(supporters) || !slices.Contains(values, it.Shown) {
		return ErrInvalid.Errorf("%s has too many sides or supporters, has one twice, or shows none of its sides: export the domain again", quote(it.Key))
	}
	for _, name := range supporters {
		err = cmp.Or(err, CheckName("a supporter", name))
	}
	return err
}

func repeats(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) != len(names)
}
