package cases

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/moot/moot/bench/internal/etcd"
	"github.com/moot/moot/bench/internal/jetstream"
	"github.com/moot/moot/bench/internal/swarm"
)

// Systems gives the names of the systems.
func Systems() []string { return []string{"moot", "etcd", "nats-sync", "nats"} }

// build compiles a system's own main package.
func (r *Run) build(ctx context.Context, system string) error {
	if system == "moot" && r.MootBinary != "" {
		r.binaries[system] = r.MootBinary
	}
	if r.binaries[system] != "" {
		return nil
	}
	// moot is built in its own module, so that no peer raises a version that it uses.
	name, dir, source := "moot", "..", "./cmd/moot"
	switch system {
	case "etcd":
		name, dir, source = "etcd", ".", "go.etcd.io/etcd/server/v3"
	case "nats", "nats-sync":
		name, dir, source = "nats-server", ".", "github.com/nats-io/nats-server/v2"
	}
	binary := filepath.Join(r.Dir, name)
	r.binaries[system] = binary
	if _, err := os.Stat(binary); err == nil {
		return nil
	}
	fmt.Fprintln(r.Progress, "building", name)
	cmd := exec.CommandContext(ctx, "go", "build", "-o", binary, source)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s (the benchmark must run in the folder bench): %w\n%s", name, err, out)
	}
	return nil
}

func (t *trial) start(ctx context.Context, dir string) (err error) {
	binary := t.run.binaries[t.system]
	switch t.system {
	case "etcd":
		t.cluster, err = etcd.Start(ctx, binary, dir)
	case "nats", "nats-sync":
		t.cluster, err = jetstream.Start(ctx, binary, dir, t.system == "nats-sync")
	default:
		t.swarm, err = swarm.Start(ctx, swarm.Config{Binary: binary, Dir: dir, Voters: 3 + t.moreVoters, Replicas: t.replicas, Pprof: t.run.Profile != ""})
		t.cluster = t.swarm
	}
	return err
}
