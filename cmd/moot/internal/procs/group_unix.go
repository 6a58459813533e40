//go:build unix

package procs

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
)

// Watch starts groups, and has a small process that kills them if this one
// dies. The kernel would tell only the program itself, and only on Linux.
type Watch struct {
	process *exec.Cmd
	groups  io.WriteCloser
	stops   chan os.Signal
}

// NewWatch starts this program with the arguments under which it calls [Guard].
func NewWatch(guardArgs ...string) (*Watch, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find this program: %w", err)
	}
	w := &Watch{process: exec.Command(self, guardArgs...), stops: make(chan os.Signal, 1)}
	w.process.Env, w.process.Dir = []string{}, "/"
	w.process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if w.groups, err = w.process.StdinPipe(); err == nil {
		err = w.process.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start the guard process: %w", err)
	}
	// Ctrl-Z would stop this process, and leave its groups running unwatched.
	signal.Notify(w.stops, syscall.SIGTSTP)
	return w, nil
}

// Close ends the watch, and any group that still runs.
func (w *Watch) Close() {
	signal.Stop(w.stops)
	w.groups.Close()
	_ = w.process.Wait() // it has nothing to report
}

// Guard reads "+ID" as a group starts and "-ID" as it ends. When the input
// ends, it kills the groups that are left.
func Guard(input io.Reader) {
	running := map[int]bool{}
	for lines := bufio.NewScanner(input); lines.Scan(); {
		if id, err := strconv.Atoi(lines.Text()); err == nil && id > 1 {
			running[id] = true
		} else {
			delete(running, -id)
		}
	}
	for id := range running {
		_ = syscall.Kill(-id, syscall.SIGKILL) // it may have ended
	}
}

type handle struct {
	watch    *Watch
	id       int
	terminal *loan
}

func (w *Watch) start(cmd *exec.Cmd) (*handle, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	h := &handle{watch: w, terminal: lendTerminal(cmd)}
	if err := cmd.Start(); err != nil {
		h.terminal.end()
		return nil, err
	}
	h.id = cmd.Process.Pid
	// If the guard was killed, the work is still worth more than the guard.
	fmt.Fprintf(w.groups, "+%d\n", h.id)
	h.terminal.keepRunning(h)
	return h, nil
}

func (h *handle) signal(s os.Signal) {
	if number, ok := s.(syscall.Signal); ok {
		_ = syscall.Kill(-h.id, number) // the group may be empty
	}
}

func (h *handle) terminate() {
	h.signal(syscall.SIGTERM)
	h.signal(syscall.SIGCONT)
}

func (h *handle) populated() bool { return syscall.Kill(-h.id, 0) == nil }

func (h *handle) release() {
	h.terminal.end()
	fmt.Fprintf(h.watch.groups, "-%d\n", h.id)
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
