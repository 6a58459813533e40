// Package moot runs a whole node of a swarm inside any Go program.
//
// A swarm gives each task or lock to one agent at a time, and loses nothing
// that it has acknowledged while a majority of its voters lives. Call it with
// the package client, in process through [Node.As] or over HTTP; the package
// agents has a worker loop. A node handles no signal and never exits the process.
package moot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/moot/moot/agents/builtin"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/api"
	"github.com/moot/moot/internal/listener"
	"github.com/moot/moot/node"
)

// answerGrace is how long calls that are under way may take once a node stops.
const answerGrace = 3 * time.Second

// Node is one running member of a swarm.
type Node struct {
	member *node.Node
	tables *builtin.Tables
	server *http.Server
	served sync.WaitGroup
	// stopAgents returns once the built-in agents have handed back their tasks.
	stopAgents func()

	closing  chan struct{}
	close    sync.Once
	done     chan struct{}
	closeErr error
}

// Start runs a node. It returns once the node listens and, with an invite, was
// let in; see [Node.Ready] for when it can serve. ctx bounds only the start.
func Start(ctx context.Context, cfg Config) (_ *Node, err error) {
	logger := cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	if cfg.DataDir == "" {
		if cfg.DataDir, err = DefaultDataDir(); err != nil {
			return nil, err
		}
	}
	if err := checkPublicURL(cfg.PublicURL); err != nil {
		return nil, err
	}
	var certificate *listener.Files
	if cfg.TLSCertFile != "" || cfg.TLSKeyFile != "" {
		if certificate, err = listener.LoadFiles(cfg.TLSCertFile, cfg.TLSKeyFile); err != nil {
			return nil, err
		}
	}
	port, err := listen(ctx, cfg)
	if err != nil {
		return nil, err
	}
	bound, _ := port.Addr().(*net.TCPAddr)
	tables := builtin.NewTables()
	member, err := node.Start(ctx, node.Config{
		DataDir: cfg.DataDir, Name: cfg.Name, ClusterAddr: cfg.ClusterAddr, AdvertiseAddr: cfg.AdvertiseAddr,
		Invite: cfg.Invite, Peers: cfg.Peers, Secret: cfg.Secret, OwnerToken: cfg.OwnerToken,
		Replica: cfg.Replica, NoAgents: cfg.NoAgents, Labels: cfg.Labels, Capacity: cfg.Capacity, TLSNames: cfg.TLSNames, VotePolicy: cfg.VotePolicy,
		API: bound.AddrPort(), APIPlain: cfg.HTTPPlain, PublicURL: cfg.PublicURL, LibraryMetrics: cfg.LibraryMetrics, Tracing: cfg.Tracing,
		Release: Version(), Logger: logger, Clock: cfg.Clock, DiskReserve: cfg.DiskReserve, Tables: tables,
	})
	if err != nil {
		return nil, errors.Join(err, port.Close())
	}
	swarmCertificate, err := member.ServerCertificate()
	if err != nil {
		return nil, errors.Join(err, port.Close(), member.Close())
	}

	handler := api.New(api.Config{
		As: member.As, Ready: member.Ready, Ping: member.Ping, Metrics: member.Metrics, Discovery: member.Discovery, Version: Version(), Pprof: cfg.Pprof, Logger: logger,
	})
	stopping := make(chan struct{})
	handler = withConsole(handler, member, cfg, swarmCertificate, certificate, stopping, logger)
	if !cfg.HTTPPlain {
		handler = listener.RequireTLS(handler)
	}
	n := &Node{member: member, tables: tables, closing: make(chan struct{}), done: make(chan struct{}), server: &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 32 << 10,
		ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelDebug), ConnContext: api.ConnContext,
	}}
	n.server.RegisterOnShutdown(func() { close(stopping) })
	// Serve ends only by Close: the listener rides out every other error.
	n.served.Go(func() { _ = n.server.Serve(listener.Mixed(port, listener.TLSConfig(swarmCertificate, certificate))) })
	n.stopAgents = startAgents(member, cfg, tables, logger)
	go n.stopWhenDue()
	return n, nil
}

func listen(ctx context.Context, cfg Config) (net.Listener, error) {
	addr := cmp.Or(cfg.HTTPAddr, DefaultHTTPAddr)
	port, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err == nil {
		return port, nil
	}
	// A second start with the same flags meets the port first, but the folder is the cause.
	if inUse := node.CheckFree(cfg.DataDir); inUse != nil {
		return nil, inUse
	}
	return nil, fmt.Errorf("the API cannot listen on %s: give --http another HOST:PORT, or stop what uses it: %w", addr, err)
}

func (n *Node) stopWhenDue() {
	defer close(n.done)
	select {
	case <-n.closing:
	case <-n.member.Done():
	}
	n.stopAgents()
	n.member.Drain()
	ctx, stop := context.WithTimeout(context.Background(), answerGrace)
	defer stop()
	if n.server.Shutdown(ctx) != nil {
		_ = n.server.Close() // those callers retry elsewhere, under their keys
	}
	n.served.Wait()
	n.tables.Close()
	n.closeErr = n.member.Close()
}

// Close stops the node gracefully: a leader hands over first. The node stays a
// member. Close may be called more than once.
func (n *Node) Close() error {
	n.close.Do(func() { close(n.closing) })
	<-n.done
	return n.closeErr
}

// Done is closed when the node has stopped, by [Node.Close] or by itself.
func (n *Node) Done() <-chan struct{} { return n.done }

// Err is the fault for which the node stopped by itself. It is nil while the
// node runs, and after it was closed or has left the swarm.
func (n *Node) Err() error { return n.member.Err() }

// Ready waits until the node can serve a write.
func (n *Node) Ready(ctx context.Context) error { return n.member.AwaitReady(ctx) }

// As gives a caller that acts with token, in process.
func (n *Node) As(token string) contracts.Caller { return n.member.As(token) }

// ReloadVotePolicy reads [Config.VotePolicy] again, for the votes that the member
// has yet to make. After an error the old policy holds.
func (n *Node) ReloadVotePolicy() error { return n.member.ReloadVotePolicy() }

// OwnerToken reads the swarm's first token from the data folder. A node that
// joined by an invite has none, and the error wraps [io/fs.ErrNotExist].
func (n *Node) OwnerToken() (string, error) { return node.ReadOwnerToken(n.DataDir()) }

// Name is the member's name.
func (n *Node) Name() string { return n.member.Name() }

// ID is the member's id.
func (n *Node) ID() string { return n.member.ID() }

// URL is the address of the API.
func (n *Node) URL() string { return n.member.URL() }

// ClusterAddr is where the other members reach this one.
func (n *Node) ClusterAddr() string { return n.member.ClusterAddr() }

// DataDir is the data folder, as an absolute path.
func (n *Node) DataDir() string { return n.member.DataDir() }
