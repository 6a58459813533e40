package contracts

import (
	"cmp"
	"encoding/json"
)

// The operations on storage that is private to one account in one domain. A key
// that is not there is not_found, and a failed if_version is conflict.
var (
	StateGet = declare[GetState, StateItem]("state.get", read, MayCoordinate,
		"Read a value from the caller's private state.")
	StatePut = declare[PutState, StateVersion]("state.put", write, MayCoordinate,
		"Store a value in the caller's private state.")
	StateList = declare[ListState, Page[StateItem]]("state.list", read, MayCoordinate,
		"List the caller's private state, by key.")
	StateDelete = declare[DeleteState, StateDeleted]("state.delete", write|shrinks, MayCoordinate,
		"Delete a value from the caller's private state.")
)

// StateItem is one stored value.
type StateItem struct {
	Key     string          `json:"key" help:"The key."`
	Value   json.RawMessage `json:"value" help:"Any JSON."`
	Version uint64          `json:"version" help:"It rises with each put, and never repeats for a key, even after a delete."`
}

// StateVersion is the output of state.put.
type StateVersion struct {
	Key     string `json:"key" help:"The key."`
	Version uint64 `json:"version" help:"The value's new version."`
}

// StateDeleted is the output of state.delete.
type StateDeleted struct {
	Deleted bool `json:"deleted" help:"False if there was no such key."`
}

// GetState is the input of state.get.
type GetState struct {
	Key   string `json:"key" help:"The key."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetState) prepare() error { return CheckName("key", in.Key) }

// PutState is the input of state.put.
type PutState struct {
	Key       string          `json:"key" help:"The key."`
	Value     json.RawMessage `json:"value" help:"Any JSON, up to 1 MiB."`
	IfVersion *uint64         `json:"if_version,omitzero" help:"Only if the stored value has this version; 0 means only if there is none."`
}

func (in *PutState) prepare() error {
	if len(in.Value) == 0 {
		return ErrInvalid.Errorf("value is missing: give any JSON, or use state.delete")
	}
	return cmp.Or(CheckName("key", in.Key), checkPayload("value", &in.Value))
}

// ListState is the input of state.list.
type ListState struct {
	Prefix string `json:"prefix,omitzero" help:"Only keys that start with this."`
	After  string `json:"after,omitzero" help:"The next of the page before."`
	Limit  int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale  bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListState) prepare() error {
	return cmp.Or(optionalName("prefix", in.Prefix), checkPage(in.After, &in.Limit))
}

// DeleteState is the input of state.delete.
type DeleteState struct {
	Key       string  `json:"key" help:"The key."`
	IfVersion *uint64 `json:"if_version,omitzero" help:"Only if the stored value has this version."`
}

func (in *DeleteState) prepare() error { return CheckName("key", in.Key) }
