package node

import (
	"strings"
	"testing"

	"github.com/moot/moot/consensus"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/gossip"
)

func TestANewerEntryIsRefusedWithAReleaseThatKnowsIt(t *testing.T) {
	members := []gossip.Member{
		{Digest: gossip.Digest{Release: "v1.0.0", EntryVersion: fsm.Version}},
		{Digest: gossip.Digest{Release: "v9.1.0", EntryVersion: fsm.Version + 1}},
	}
	m := &machine{releaseFor: func(version uint16) string { return releaseAmong(members, version) }}
	if _, err := m.Apply(consensus.Entry{Index: 1, Version: fsm.Version + 1}, false); err == nil || !strings.Contains(err.Error(), `upgrade this node to moot "v9.1.0"`) {
		t.Error(err)
	}
}
