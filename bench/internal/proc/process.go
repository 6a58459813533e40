// Package proc starts servers as child processes, and reads what they use. It
// signals only processes that it started. The package makes no compatibility promise.
package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Process is one server. It can be started again after it has ended.
type Process struct {
	Name   string
	Binary string
	Args   []string
	// Dir gets the file of its output.
	Dir string

	cmd  *exec.Cmd
	done chan struct{}
}

// Start runs the server with none of the user's settings for it or for Go's runtime.
func (p *Process) Start() error {
	out, err := os.OpenFile(p.logFile(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()
	cmd, done := exec.Command(p.Binary, p.Args...), make(chan struct{})
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return slices.ContainsFunc([]string{"MOOT_", "ETCD_", "NATS_", "GO"}, func(prefix string) bool { return strings.HasPrefix(setting, prefix) })
	})
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = p.Dir, out, out, childAttributes()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start %s: %w", p.Name, err)
	}
	p.cmd, p.done = cmd, done
	go func() {
		defer close(done)
		_ = cmd.Wait() // Ended reads ProcessState
	}()
	return nil
}

func (p *Process) logFile() string { return filepath.Join(p.Dir, p.Name+".log") }

// Ended is nil while the process exists. After that it tells how it ended.
func (p *Process) Ended() error {
	select {
	case <-p.done:
		output, _ := os.ReadFile(p.logFile())
		return fmt.Errorf("%s has ended (%s); its last output:\n%s", p.Name, p.cmd.ProcessState, output[max(len(output)-2000, 0):])
	default:
		return nil
	}
}

// Kill sends SIGKILL, and waits for the end.
func (p *Process) Kill() {
	if p.cmd != nil {
		_ = p.cmd.Process.Kill() // it may have ended already
		<-p.done
	}
}

// Freeze sends SIGSTOP.
func (p *Process) Freeze() error { return freeze(p.cmd.Process) }

// Stop sends SIGTERM, and requires a good end.
func (p *Process) Stop(ctx context.Context) error {
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return fmt.Errorf("stop %s: %w", p.Name, err)
	}
	select {
	case <-p.done:
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(patience):
		return fmt.Errorf("%s still runs %s after SIGTERM", p.Name, patience)
	}
	if !p.cmd.ProcessState.Success() {
		return p.Ended()
	}
	return nil
}

// Group is the servers of one cluster.
type Group []*Process

// Kill ends them all.
func (g Group) Kill() {
	for _, p := range g {
		if p.cmd != nil {
			_ = p.cmd.Process.Kill() // all at once, so that none sees another go
		}
	}
	for _, p := range g {
		p.Kill()
	}
}

// Ended is nil while all exist.
func (g Group) Ended() (err error) {
	for _, p := range g {
		err = errors.Join(err, p.Ended())
	}
	return err
}

const patience = 90 * time.Second

// Await repeats check until it passes, a server ends, or far too much time has gone by.
func (g Group) Await(ctx context.Context, what string, check func(context.Context) error) error {
	for deadline := time.Now().Add(patience); ; {
		try, stop := context.WithTimeout(ctx, 3*time.Second)
		err := check(try)
		stop()
		if err == nil {
			return nil
		}
		if ended := g.Ended(); ended != nil || time.Now().After(deadline) {
			return fmt.Errorf("wait for %s: %w", what, errors.Join(err, ended))
		}
		if err := Sleep(ctx, 20*time.Millisecond); err != nil {
			return err
		}
	}
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, span time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(span):
		return nil
	}
}
