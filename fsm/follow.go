package fsm

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/events"
	"github.com/moot/moot/fsm/internal/store"
)

// Feed is what one look at the state gives to a listener.
type Feed struct {
	*contracts.EventPage
	// WaitOn has the keys of which one is woken when there may be more, or when
	// the listener may have lost its access. The last is shared by its account.
	WaitOn []WaitKey
	// Applied is the index of the last entry that the look saw.
	Applied uint64
}

// Follow authorizes a command of event.stream, and gives its events behind a
// place: at most maxBytes of JSON, unless the first alone has more.
func (m *Machine) Follow(c Command, after contracts.EventCursor, maxBytes int, now int64) (feed Feed, refused *contracts.Error) {
	in, _ := c.Input.(*contracts.StreamEvents)
	refused = m.view(now, func(tx *store.Tx) error {
		p, err := access.Authorize(tx, c.Token, contracts.EventStream.Operation, c.Domain, c.Input)
		if err != nil {
			return err
		}
		feed.Applied, feed.WaitOn = tx.Applied(), append(events.WaitKeys(tx, in.Types), access.WaitKey(p.Account))
		feed.EventPage, err = events.Page(tx, &p, &contracts.ListEvents{Types: in.Types, After: after, Limit: contracts.MaxPageItems}, maxBytes)
		return err
	})
	return feed, refused
}
