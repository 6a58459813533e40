// Package jetstream runs NATS for the benchmark: its own server, without TLS or
// authentication, with a work queue and a consumer that both have three replicas
// on disk. The package makes no compatibility promise.
package jetstream

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	js "github.com/nats-io/nats.go/jetstream"

	"github.com/moot/moot/bench/internal/cluster"
	"github.com/moot/moot/bench/internal/proc"
)

const (
	size                      = 3
	stream, subject, consumer = "TASKS", "tasks", "workers"

	configuration = `server_name: %s
listen: %q
jetstream { store_dir: %q %s }
cluster { name: bench, listen: %q, routes: ["nats://%s", "nats://%s"] }
`
)

// Cluster is a [cluster.Cluster] of three NATS servers.
type Cluster struct {
	servers proc.Group
	addrs   []string
}

// Start makes the queue. With sync, the servers sync every write.
func Start(ctx context.Context, binary, dir string, sync bool) (*Cluster, error) {
	addrs, err := proc.FreeAddrs(2 * size)
	if err != nil {
		return nil, err
	}
	c, routes, syncing := &Cluster{addrs: addrs[:size]}, addrs[size:], ""
	if sync {
		syncing = ", sync_interval: always"
	}
	for i := range size {
		name := fmt.Sprint("n", i+1)
		file := filepath.Join(dir, name+".conf")
		text := fmt.Appendf(nil, configuration, name, addrs[i], filepath.Join(dir, name), syncing, routes[i], routes[(i+1)%size], routes[(i+2)%size])
		server := &proc.Process{Name: name, Binary: binary, Dir: dir, Args: []string{"--config", file}}
		c.servers = append(c.servers, server)
		err = errors.Join(err, os.WriteFile(file, text, 0o600), server.Start())
	}
	if err == nil {
		err = c.servers.Await(ctx, "the work queue", func(ctx context.Context) error { return c.ask(ctx, create) })
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func create(ctx context.Context, api js.JetStream) error {
	// Until the servers have elected a leader, a request is dropped and not refused.
	quick, stop := context.WithTimeout(ctx, 200*time.Millisecond)
	defer stop()
	if _, err := api.AccountInfo(quick); err != nil {
		return err
	}
	_, err := api.CreateStream(ctx, js.StreamConfig{Name: stream, Subjects: []string{subject}, Retention: js.WorkQueuePolicy, Storage: js.FileStorage, Replicas: size})
	if err == nil {
		_, err = api.CreateConsumer(ctx, stream, js.ConsumerConfig{Durable: consumer, AckPolicy: js.AckExplicitPolicy, MaxAckPending: -1, MaxWaiting: 4096})
	}
	return err
}

func (c *Cluster) dial(server int) (js.JetStream, error) {
	// Without reconnection, a client stays on the server that the plan gave it.
	conn, err := nats.Connect("nats://"+c.addrs[server], nats.NoReconnect())
	if err != nil {
		return nil, err
	}
	api, err := js.New(conn, js.WithDefaultTimeout(time.Minute))
	if err != nil {
		conn.Close()
	}
	return api, err
}

// ask runs requests at a server that runs.
func (c *Cluster) ask(ctx context.Context, requests func(context.Context, js.JetStream) error) error {
	api, err := c.dial(max(slices.IndexFunc(c.servers, func(p *proc.Process) bool { return p.Ended() == nil }), 0))
	if err != nil {
		return err
	}
	defer api.Conn().Close()
	return requests(ctx, api)
}

func (c *Cluster) describe(ctx context.Context) (queue *js.StreamInfo, workers *js.ConsumerInfo, err error) {
	err = c.ask(ctx, func(ctx context.Context, api js.JetStream) error {
		s, err := api.Stream(ctx, stream)
		if err != nil {
			return err
		}
		w, err := s.Consumer(ctx, consumer)
		if err == nil {
			queue, workers = s.CachedInfo(), w.CachedInfo()
		}
		return err
	})
	return queue, workers, err
}

// Servers are the three servers.
func (c *Cluster) Servers() proc.Group { return c.servers }

// Leader gives the stream's leader, once the consumer's is on the same server,
// which saves a hop in each cycle.
func (c *Cluster) Leader(ctx context.Context) (leader int, err error) {
	err = c.servers.Await(ctx, "one leader of stream and consumer", func(ctx context.Context) error {
		queue, workers, err := c.describe(ctx)
		if err != nil {
			return err
		}
		if !settled(queue.Cluster) || !settled(workers.Cluster) {
			return errors.New("not all replicas are current")
		}
		name := queue.Cluster.Leader
		leader = slices.IndexFunc(c.servers, func(p *proc.Process) bool { return p.Name == name })
		if workers.Cluster.Leader == name {
			return nil
		}
		return c.ask(ctx, func(ctx context.Context, api js.JetStream) error {
			_, err := api.Conn().RequestWithContext(ctx, "$JS.API.CONSUMER.LEADER.STEPDOWN."+stream+"."+consumer, fmt.Appendf(nil, `{"placement":{"preferred":%q}}`, name))
			return errors.Join(errors.New("they are on two servers"), err)
		})
	})
	return leader, err
}

func settled(group *js.ClusterInfo) bool {
	return group != nil && group.Leader != "" && len(group.Replicas) == size-1 &&
		!slices.ContainsFunc(group.Replicas, func(peer *js.PeerInfo) bool { return !peer.Current })
}

// Count reads the stream, from which a task goes when it is acknowledged.
func (c *Cluster) Count(ctx context.Context) (cluster.Counts, error) {
	queue, workers, err := c.describe(ctx)
	if err != nil {
		return cluster.Counts{}, err
	}
	state := queue.State
	return cluster.Counts{Submitted: int64(state.LastSeq), Held: int64(workers.NumAckPending), Finished: int64(state.LastSeq - state.Msgs)}, nil
}

// Close kills the servers.
func (c *Cluster) Close() { c.servers.Kill() }
