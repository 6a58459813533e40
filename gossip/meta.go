package gossip

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hashicorp/memberlist"
)

// Meta is what a member says about itself that seldom changes. It travels as
// JSON, so a release ignores the fields that a later one adds.
type Meta struct {
	ID          string `json:"id"`
	Name        string `json:"n"`
	ClusterAddr string `json:"c"` // host:port, as the others reach it
	URL         string `json:"u"` // of its HTTP API
	Replica     bool   `json:"r,omitempty"`
}

// Check reports whether m can be gossiped. memberlist panics on one that is too long.
func (m Meta) Check() error {
	if m.ID == "" || m.ClusterAddr == "" {
		return errors.New("a member needs an id and a cluster address")
	}
	if over := len(m.encode()) - memberlist.MetaMaxSize; over > 0 {
		return fmt.Errorf("the node's name and addresses are %d bytes too long for gossip: shorten --name or --advertise", over)
	}
	return nil
}

func (m Meta) encode() []byte {
	encoded, _ := json.Marshal(m) // Strings and booleans always encode.
	return encoded
}

func decodeMeta(encoded []byte) (Meta, error) {
	var m Meta
	if len(encoded) > memberlist.MetaMaxSize {
		return Meta{}, errors.New("metadata too long")
	}
	if err := json.Unmarshal(encoded, &m); err != nil {
		return Meta{}, fmt.Errorf("decode metadata: %w", err)
	}
	if m.ID == "" || m.ClusterAddr == "" {
		return Meta{}, errors.New("metadata without an id or a cluster address")
	}
	return m, nil
}
