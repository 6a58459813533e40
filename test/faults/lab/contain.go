//go:build faults && linux

package lab

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/moot/moot/test/harness"
)

// Box is what a container engine or a service manager gives a process: files of
// its own, a user that is not root, and nothing of the test's environment.
type Box struct {
	Root string
	// User is the id of the user, and of its group.
	User uint32
	Env  []string
}

// Install puts the moot command at a path in the box.
func (b Box) Install(path string) error {
	path = filepath.Join(b.Root, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.Link(program("moot"), path)
}

// Addr is the machine's IP address.
func (h *Host) Addr() string { return h.addr() }

// PID is the id of the node's process.
func (h *Host) PID() int { return h.cmd.Process.Pid }

// StartIn runs a command line in a box, as the machine's node.
func (h *Host) StartIn(box Box, line ...string) {
	h.lab.Note("start %v on %s", line, h)
	out := h.openLog()
	defer out.Close()
	cmd := box.command(context.Background(), line)
	cmd.Stdout, cmd.Stderr = out, out
	done := h.enter(cmd)
	h.cmd, h.done = cmd, done
}

// RunIn runs a command line in a box beside the node, to its end.
func (h *Host) RunIn(box Box, line ...string) (status int, output string) {
	ctx, stop := context.WithTimeout(context.Background(), harness.Patience)
	defer stop()
	var out bytes.Buffer
	cmd := box.command(ctx, line)
	cmd.Stdout, cmd.Stderr = &out, &out
	<-h.enter(cmd)
	return cmd.ProcessState.ExitCode(), out.String()
}

func (b Box) command(ctx context.Context, line []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir, cmd.Env = "/", append([]string{}, b.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: b.Root, Credential: &syscall.Credential{Uid: b.User, Gid: b.User}, Pdeathsig: syscall.SIGKILL}
	return cmd
}

// enter starts cmd from a thread in the machine's network. The thread stays
// locked, so that it ends with the process and no other goroutine inherits it.
func (h *Host) enter(cmd *exec.Cmd) (done chan struct{}) {
	network := harness.Must(os.Open("/run/netns/" + h.Name))(h.lab.t)
	started, done := make(chan error), make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		err := unix.Setns(int(network.Fd()), unix.CLONE_NEWNET)
		if err == nil {
			err = cmd.Start()
		}
		if started <- err; err == nil {
			_ = cmd.Wait() // see ProcessState
		}
	}()
	if err := errors.Join(<-started, network.Close()); err != nil {
		h.lab.t.Fatal(err)
	}
	return done
}
