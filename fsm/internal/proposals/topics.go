package proposals

import (
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// topics outlive their proposals. Only its timer frees one, since a leader fires
// none while its clock is in doubt.
var topics = store.DomainTable[hold](store.ProposalTopics) // by topic

type hold struct {
	id, valueHash string
	until         int64 // zero for ever
}

func (h *hold) Fields(c *store.Codec) {
	store.String(c, 1, &h.id)
	store.String(c, 2, &h.valueHash)
	store.Int(c, 3, &h.until)
}

func (h *hold) timer(topic string) timers.Timer {
	return timers.Timer{Due: h.until, Kind: timers.TopicExpiry, ID: topic}
}

// admitOnTopic lets the value that holds a topic be put to a vote again. Its
// first acceptance would be no answer: that may have had another roster or rule.
func (p *proposal) admitOnTopic(tx *store.Tx) error {
	if p.topic == "" {
		return nil
	}
	if h := topics.Get(tx, store.K().Tail(p.topic)); h != nil && h.valueHash != p.valueHash {
		until := "for ever"
		if h.until != 0 {
			until = "until " + ops.Time(h.until).Format(time.RFC3339)
		}
		return contracts.ErrTopicDecided.Errorf("proposal %s has decided the topic %q for another value, %s: read it with proposal.get, or use another topic", h.id, p.topic, until)
	}
	open := 0
	for range index.Scan(tx, indexKey(p.topic, string(contracts.OutcomeOpen))) {
		open++
	}
	if open >= contracts.MaxTopicProposals {
		return contracts.ErrOverloaded.Errorf("the topic %q has %d proposals open: wait until some close", p.topic, open)
	}
	return nil
}

// takeTopic never shortens a hold, and rejects the rivals that are still open.
func (p *proposal) takeTopic(tx *store.Tx) {
	key, h := store.K().Tail(p.topic), &hold{id: p.id, valueHash: p.valueHash}
	if p.topicTTL != 0 {
		h.until = tx.Now + p.topicTTL
	}
	if old := topics.Get(tx, key); old != nil {
		if old.until == 0 || h.until != 0 && h.until <= old.until {
			return
		}
		old.timer(p.topic).Cancel(tx)
	}
	if topics.Put(tx, key, h); h.until != 0 {
		h.timer(p.topic).Set(tx)
	}
	for other := range openOn(tx, p.topic) {
		if other.valueHash != p.valueHash {
			other.close(tx, contracts.OutcomeRejected, contracts.ClosedTopicDecided)
		}
	}
}

// FreeTopic is the callback of timers.TopicExpiry.
func FreeTopic(tx *store.Tx, topic string) {
	key := store.K().Tail(topic)
	if h := topics.Get(tx, key); h != nil && h.until != 0 && h.until <= tx.Now {
		topics.Delete(tx, key)
	}
}
