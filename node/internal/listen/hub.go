// Package listen serves event.stream from the node's own state. A listener is a
// position and no queue: a commit only wakes it, and it reads what it lacks when
// its caller is ready for more. So one that does not read costs no work, and no
// more memory than one piece. The package makes no compatibility promise.
package listen

import (
	"context"
	"io"
	"runtime"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/waiting"
)

const (
	// patience outlasts an election. A node that has been behind the leader or
	// without one for longer sends its listeners away.
	patience = 5 * time.Second
	// restEach is how long a listener that has all events rests, for each other
	// listener of the node. A crowd thus takes many commits' events in one look.
	restEach = 200 * time.Microsecond

	anyCommit waiting.Key = 0
)

// State is the part of the state machine that listeners read.
type State interface {
	Applied() uint64
	Follow(c fsm.Command, after contracts.EventCursor, maxBytes int, now int64) (fsm.Feed, *contracts.Error)
}

// Config is what listeners need of their node.
type Config struct {
	State State
	Clock func() time.Time
	// CaughtUpAt gives when the node was last known to be level with a leader.
	CaughtUpAt func() *time.Time
	// Open ends when the node begins to stop.
	Open context.Context
	// Limit is the most listeners.
	Limit int
}

// Hub is the listeners of one node.
type Hub struct {
	Config
	room *waiting.Room
	// turns keeps half of the processors for the node's other work.
	turns chan struct{}
}

// NewHub makes a hub without listeners.
func NewHub(cfg Config) *Hub {
	return &Hub{Config: cfg, room: waiting.NewRoom(cfg.Limit), turns: make(chan struct{}, max(runtime.GOMAXPROCS(0)/2, 1))}
}

// Len is the number of listeners.
func (h *Hub) Len() int { return h.room.Len() }

// Committed takes the wakes of an entry that the state has just applied.
func (h *Hub) Committed(index uint64, woken []fsm.Wake) {
	// One that enters after this look finds the entry in the state.
	if h.room.Len() == 0 {
		return
	}
	h.room.Wake(index, anyCommit, true)
	for _, wake := range woken {
		if wake.All {
			h.room.Wake(index, wake.Key, true)
		}
	}
}

// Replaced is for a state that a snapshot has brought forward, with no wakes.
func (h *Hub) Replaced() { h.room.WakeEveryone(h.State.Applied()) }

// Listen starts a stream of server-sent events, once the state has the entry at
// which the leader authorized the command. From there on this node knows the
// token, and every event that the caller can have got from another.
func (h *Hub) Listen(ctx context.Context, command fsm.Command, authorizedAt uint64) (io.ReadCloser, error) {
	ticket := h.room.Enter()
	if ticket == nil {
		return nil, contracts.ErrOverloaded.Errorf("this node has %d listeners, which is its limit: call another node, or try again later", h.Limit)
	}
	in, _ := command.Input.(*contracts.StreamEvents) // as declared
	s := &stream{hub: h, command: command, ticket: ticket, after: in.After, quietLimit: time.Duration(in.Wait)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.unhook = context.AfterFunc(h.Open, s.cancel)
	if err := s.start(authorizedAt); err != nil {
		_ = s.Close() // it cannot fail
		return nil, err
	}
	return s, nil
}
