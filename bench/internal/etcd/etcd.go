// Package etcd runs etcd for the benchmark: its own server with its defaults,
// without TLS or authentication. The package makes no compatibility promise.
package etcd

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/moot/moot/bench/internal/cluster"
	"github.com/moot/moot/bench/internal/proc"
)

const size = 3

// Cluster is a [cluster.Cluster] of three etcd members.
type Cluster struct {
	members proc.Group
	addrs   []string
}

// Start waits until each member serves a linearizable read.
func Start(ctx context.Context, binary, dir string) (*Cluster, error) {
	addrs, err := proc.FreeAddrs(2 * size)
	if err != nil {
		return nil, err
	}
	c := &Cluster{addrs: addrs[:size]}
	var founders []string
	for i, addr := range addrs[size:] {
		founders = append(founders, fmt.Sprintf("n%d=http://%s", i+1, addr))
	}
	for i := range size {
		name, clients, peers := fmt.Sprint("n", i+1), "http://"+addrs[i], "http://"+addrs[size+i]
		member := &proc.Process{Name: name, Binary: binary, Dir: dir, Args: []string{
			"--name", name, "--data-dir", filepath.Join(dir, name), "--initial-cluster", strings.Join(founders, ","),
			"--listen-client-urls", clients, "--advertise-client-urls", clients,
			"--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers,
			"--log-level", "error", // or it spends time on a warning for each slow request
		}}
		c.members = append(c.members, member)
		err = errors.Join(err, member.Start())
	}
	for i := 0; i < size && err == nil; i++ {
		err = c.members.Await(ctx, "etcd", func(ctx context.Context) error {
			_, err := c.countAt(ctx, i)
			return err
		})
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) dial(member int) (*clientv3.Client, error) {
	return clientv3.New(clientv3.Config{Endpoints: c.addrs[member : member+1], Logger: zap.NewNop()})
}

// Servers are the members.
func (c *Cluster) Servers() proc.Group { return c.members }

// Leader finds the member that says that it leads.
func (c *Cluster) Leader(ctx context.Context) (leader int, err error) {
	err = c.members.Await(ctx, "a leader", func(ctx context.Context) error {
		for leader = range size {
			client, err := c.dial(leader)
			if err != nil {
				return err
			}
			status, err := client.Status(ctx, c.addrs[leader])
			_ = client.Close()
			if err != nil || status.Leader == status.Header.MemberId {
				return err
			}
		}
		return errors.New("there is none")
	})
	return leader, err
}

// Count asks a member that runs.
func (c *Cluster) Count(ctx context.Context) (cluster.Counts, error) {
	if c.members[0].Ended() != nil {
		return c.countAt(ctx, 1)
	}
	return c.countAt(ctx, 0)
}

// countAt works the counts out from the store. The revision starts at 1, and
// rises by one for each submit, claim and complete. A key is an unfinished task,
// and one in its second version is held.
func (c *Cluster) countAt(ctx context.Context, member int) (cluster.Counts, error) {
	client, err := c.dial(member)
	if err != nil {
		return cluster.Counts{}, err
	}
	defer client.Close()
	got, err := client.Get(ctx, prefix, clientv3.WithPrefix())
	if err != nil {
		return cluster.Counts{}, err
	}
	var held int64
	for _, kv := range got.Kvs {
		held += kv.Version - 1
	}
	writes := got.Header.Revision - 1 - got.Count - held
	if writes%3 != 0 {
		return cluster.Counts{}, fmt.Errorf("finished tasks took %d writes, which is not three for each", writes)
	}
	return cluster.Counts{Submitted: got.Count + writes/3, Held: held, Finished: writes / 3}, nil
}

// Close kills the members.
func (c *Cluster) Close() { c.members.Kill() }
