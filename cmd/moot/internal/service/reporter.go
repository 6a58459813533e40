// Package service speaks to systemd: it reports how a node fares, and gives the
// journal each record's priority. Outside a unit it does nothing.
//
// The package makes no compatibility promise.
package service

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"

	"github.com/moot/moot/contracts"
)

const (
	// grace is how long a start waits for the swarm. A restart that returns
	// should leave a node that serves, but the first of three machines cannot
	// serve before the others start, and must not hold up its boot or its operator.
	grace     = 10 * time.Second
	lookFor   = 1500 * time.Millisecond
	lookEvery = 2 * time.Second
)

// Node is what a [Reporter] follows.
type Node interface {
	// Ready waits until the node can serve a write.
	Ready(context.Context) error
	URL() string
}

// Reporter tells systemd of one node.
type Reporter struct {
	Logger *slog.Logger

	mu              sync.Mutex
	started, warned bool
}

// Follow keeps the unit's status current until ctx ends. It reports the start
// once the node serves, or has waited for its swarm in vain.
func (r *Reporter) Follow(ctx context.Context, node Node) {
	if os.Getenv("NOTIFY_SOCKET") == "" {
		return
	}
	began, said := time.Now(), ""
	for {
		look, stop := context.WithTimeout(ctx, lookFor)
		err := node.Ready(look)
		stop()
		if ctx.Err() != nil {
			return
		}
		now := "Serving at " + node.URL()
		if problem, ok := errors.AsType[*contracts.Error](err); ok {
			now = "Not serving: " + problem.Detail
		} else if err != nil {
			now = "Not serving: no leader answers"
		}
		r.mu.Lock()
		if !r.started && (err == nil || time.Since(began) >= grace) {
			r.started = true
			r.send(daemon.SdNotifyReady, status(now))
		} else if now != said {
			r.send(status(now))
		}
		started := r.started
		r.mu.Unlock()
		if said = now; started {
			select {
			case <-time.After(lookEvery):
			case <-ctx.Done():
				return
			}
		}
	}
}

// Reloading runs reload, and brackets it for systemd unless that would pass
// for the end of the start.
func (r *Reporter) Reloading(reload func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.started {
		r.send(daemon.SdNotifyReloading)
		defer r.send(daemon.SdNotifyReady)
	}
	reload()
}

// Stopping reports that the node has begun to stop.
func (r *Reporter) Stopping() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.send(daemon.SdNotifyStopping, status("Stopping"))
}

// Ended leaves the fault, if there was one, where "systemctl status" shows it.
func (r *Reporter) Ended(fault error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if fault != nil {
		r.send(status(fault.Error()))
	} else {
		r.send(status("Stopped"))
	}
}

// send needs mu.
func (r *Reporter) send(lines ...string) {
	if _, err := daemon.SdNotify(false, strings.Join(lines, "\n")); err != nil && !r.warned {
		r.warned = true
		r.Logger.Warn("systemd cannot be told how the node fares: check NOTIFY_SOCKET", "error", err)
	}
}

// status keeps text on one line, as a second would be taken for an order.
func status(text string) string { return "STATUS=" + strings.Join(strings.Fields(text), " ") }
