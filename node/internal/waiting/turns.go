package waiting

import "slices"

// round is a wake that goes through several keys in order, one call at a time.
// A key leaves it when no call sleeps there, or one has tried in vain.
type round struct {
	keys []Key
	at   Key // on which the call whose turn it is was woken
}

// WakeInTurn wakes one call on the first of keys that has any, and the next when
// that is through. A later order for the same topic replaces what is left of this.
func (r *Room) WakeInTurn(index uint64, topic Key, keys []Key) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range keys {
		r.lastWake[key%Key(len(r.lastWake))] = index
	}
	if going := r.rounds[topic]; going != nil {
		going.keys = keys
		return
	}
	r.rounds[topic] = &round{keys: keys}
	r.nextTurn(topic)
}

func (r *Room) nextTurn(topic Key) {
	going := r.rounds[topic]
	for ; len(going.keys) > 0; going.keys = going.keys[1:] {
		for _, t := range r.queues[going.keys[0]] {
			if t.asleep {
				going.at = going.keys[0]
				t.asleep, t.topics = false, append(t.topics, topic)
				t.signal <- struct{}{}
				return
			}
		}
	}
	delete(r.rounds, topic)
}

// endTurns passes on the rounds that are with the call.
func (t *Ticket) endTurns(inVain bool) {
	topics := t.topics
	t.topics = nil
	for _, topic := range topics {
		if going := t.room.rounds[topic]; inVain {
			going.keys = slices.DeleteFunc(going.keys, func(key Key) bool { return key == going.at })
		}
		t.room.nextTurn(topic)
	}
}
