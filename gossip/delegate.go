package gossip

import (
	"strings"
	"time"

	"github.com/hashicorp/memberlist"
)

// delegate is memberlist's way into the pool. Some of its methods run under
// memberlist's lock, so none blocks or calls back into memberlist.
type delegate struct{ pool *Pool }

func (d delegate) NodeMeta(int) []byte { return d.pool.meta.Load().encode() }

func (d delegate) NotifyJoin(node *memberlist.Node) { d.NotifyUpdate(node) }

func (d delegate) NotifyUpdate(node *memberlist.Node) {
	meta, err := decodeMeta(node.Meta)
	if err != nil {
		d.pool.cfg.Logger.Debug("member ignored", "addr", node.Address(), "error", err)
		return
	}
	d.pool.table.arrive(node.FullAddress(), meta)
	nudge(d.pool.newcomer)
}

func (d delegate) NotifyLeave(node *memberlist.Node) { d.pool.table.depart(node.Name) }

func (d delegate) AckPayload() []byte { return d.pool.answer(0).encode() }

func (d delegate) NotifyPingComplete(_ *memberlist.Node, trip time.Duration, payload []byte) {
	// An acknowledgement that another member passed on has no payload.
	if m, err := decodeMessage(payload); err == nil && m.Report != nil {
		d.pool.receive(m, trip)
	}
}

func (d delegate) NotifyMsg(encoded []byte) {
	m, err := decodeMessage(encoded)
	switch {
	case err != nil:
		d.pool.cfg.Logger.Debug("gossip message ignored", "error", err)
	case m.Report != nil:
		d.pool.receive(m, time.Since(d.pool.started)-m.Asked)
	case m.ReplyTo != "":
		select {
		case d.pool.asked <- m:
		default: // The asker will ask again.
		}
	}
}

// The pool has no broadcasts and no state of its own to merge.

func (delegate) GetBroadcasts(int, int) [][]byte { return nil }
func (delegate) LocalState(bool) []byte          { return nil }
func (delegate) MergeRemoteState([]byte, bool)   {}

// libraryLog passes memberlist's lines to slog at debug level: what it calls an
// error is a stranger's packet or a peer that is down. One line is the exception,
// because the operator has to act on it.
type libraryLog struct{ pool *Pool }

func (l libraryLog) Write(line []byte) (int, error) {
	l.pool.logLibraryLine(strings.TrimSpace(string(line)))
	return len(line), nil
}

func (p *Pool) logLibraryLine(line string) {
	switch {
	case p.life.Err() != nil: // memberlist's timers outlive Close.
	case strings.Contains(line, "over TCP but UDP probes failed") && p.network.seemsDeaf():
		p.cfg.Logger.Warn("members answer over TCP but not over UDP: open the cluster port for UDP too")
	default:
		p.cfg.Logger.Debug("memberlist", "line", line)
	}
}
