package gossip

import (
	"bytes"
	"fmt"
	"slices"
)

// SetKeys has the pool send with one key, and accept only that and the others.
// No key that stays is refused even for a moment.
func (p *Pool) SetKeys(send []byte, others [][]byte) error {
	p.changing.Lock()
	defer p.changing.Unlock()
	wanted := append([][]byte{send}, others...)
	for _, key := range wanted {
		if err := p.keys.AddKey(key); err != nil {
			return fmt.Errorf("add a gossip key: %w", err)
		}
	}
	unwanted := func(key []byte) bool {
		return !slices.ContainsFunc(wanted, func(w []byte) bool { return bytes.Equal(w, key) })
	}
	// To remove any key but the last, memberlist writes to a list that others may
	// be reading. So a key that stays is moved from there to the front.
	for keys := p.keys.GetKeys(); ; keys = p.keys.GetKeys() {
		var err error
		switch last := keys[len(keys)-1]; {
		case !bytes.Equal(keys[0], send):
			err = p.keys.UseKey(send)
		case unwanted(last):
			err = p.keys.RemoveKey(last)
		case slices.ContainsFunc(keys, unwanted):
			err = p.keys.UseKey(last)
		default:
			return nil
		}
		if err != nil {
			return fmt.Errorf("change the gossip keys: %w", err)
		}
	}
}
