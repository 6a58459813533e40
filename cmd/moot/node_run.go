package main

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync"

	"github.com/moot/moot"
	"github.com/moot/moot/cmd/moot/internal/headroom"
	"github.com/moot/moot/cmd/moot/internal/service"
	"github.com/moot/moot/contracts"
)

// nodeRun is one run of a node, from its start to its last words.
type nodeRun struct {
	*app
	log *slog.Logger
	// unattended says that programs read the output, so that all of it must be records of the log.
	unattended bool
}

func (a *app) runNode(flags *nodeFlags) error {
	run := nodeRun{a, flags.log.logger(a.screen.Err), flags.log.json() || service.LogsToJournal()}
	err := run.serve(flags)
	if err == nil || !run.unattended || a.stoppedBy.Load() != nil {
		return err
	}
	run.log.Error("the node cannot run", "error", err)
	return exitError{code: exitCodeOf(err)}
}

func (r nodeRun) serve(flags *nodeFlags) (err error) {
	systemd := &service.Reporter{Logger: r.log}
	defer func() { systemd.Ended(err) }()
	cfg, err := flags.config()
	if err != nil {
		return err
	}
	cfg.Logger = r.log
	reload, stopReloading := hangUps()
	defer stopReloading()
	ctx, stop := r.interruptibleBy(notifyTerminate(), true)
	defer stop()
	defer headroom.Keep()()
	node, err := moot.Start(ctx, cfg)
	if err != nil {
		return err
	}
	r.sayRunning(node)

	var watchers sync.WaitGroup
	watching, stopWatching := context.WithCancel(ctx)
	watchers.Go(func() { systemd.Follow(watching, node) })
	watchers.Go(func() {
		if node.Ready(watching) == nil {
			r.sayReady(watching, node, cfg.DataDir)
		}
	})
	for running := true; running; {
		select {
		case <-reload:
			systemd.Reloading(func() { reloadPolicy(node, r.log) })
		case <-ctx.Done():
			running = false
		case <-node.Done():
			running = false
		}
	}
	stopWatching()
	watchers.Wait()
	systemd.Stopping()
	if err := errors.Join(node.Close(), node.Err()); err != nil {
		r.stoppedBy.Store(nil) // the fault matters more than the signal
		return err
	}
	r.sayStopped(ctx.Err() == nil)
	return nil
}

func (r nodeRun) sayRunning(node *moot.Node) {
	if r.unattended {
		r.log.Info("the node is running", "name", node.Name(), "id", node.ID(), "version", moot.Version(),
			"url", node.URL(), "cluster", node.ClusterAddr(), "data", node.DataDir())
		return
	}
	r.screen.Line("moot %s: the node %s is running", moot.Version(), node.Name())
	r.screen.Fields("  API", node.URL(), "  cluster", node.ClusterAddr(), "  data", node.DataDir())
}

func (r nodeRun) sayReady(ctx context.Context, node *moot.Node, givenDir string) {
	var data string
	if givenDir != "" {
		data = " --data " + shellWord(node.DataDir())
	}
	switch {
	case r.unattended:
		r.log.Info("the node is ready")
	case !hasOwnerToken(ctx, node):
		r.screen.Line(`Ready. To call it from this machine, give a token to "moot login%s".`, data)
	default:
		r.screen.Line(`Ready. The owner's token is in %s. Try "moot status%s".`, filepath.Join(node.DataDir(), "owner.token"), data)
	}
}

// hasOwnerToken is false also if the token in the folder was replaced on another member.
func hasOwnerToken(ctx context.Context, node *moot.Node) bool {
	token, err := node.OwnerToken()
	if err != nil {
		return false
	}
	_, err = node.As(token).Call(ctx, contracts.Call{Op: contracts.SwarmCA.Name()})
	return !errors.Is(err, contracts.ErrUnauthenticated)
}

func (r nodeRun) sayStopped(left bool) {
	switch {
	case r.unattended && left:
		r.log.Info("the node has left the swarm, and its data folder is of no more use")
	case r.unattended:
		r.log.Info("the node has stopped")
	case left:
		r.screen.Line("The node has left the swarm. Its data folder is of no more use.")
	}
}
