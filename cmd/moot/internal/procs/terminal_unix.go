//go:build unix

package procs

import (
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// loan is our terminal in the hands of a group, which otherwise would be
// stopped as soon as it read from it. It is nil if there is none.
type loan struct {
	terminal int
	changes  chan os.Signal
	watcher  sync.WaitGroup
}

func lendTerminal(cmd *exec.Cmd) *loan {
	input, ok := cmd.Stdin.(*os.File)
	if !ok || input != os.Stdin {
		return nil
	}
	if front, err := unix.IoctlGetInt(syscall.Stdin, unix.TIOCGPGRP); err != nil || front != syscall.Getpgrp() {
		return nil
	}
	cmd.SysProcAttr.Foreground, cmd.SysProcAttr.Ctty = true, syscall.Stdin
	l := &loan{terminal: syscall.Stdin, changes: make(chan os.Signal, 1)}
	signal.Notify(l.changes, syscall.SIGCHLD)
	return l
}

// keepRunning undoes Ctrl-Z: the shell waits for us and not for the group, so
// a stopped group would keep the terminal and the lease for ever.
func (l *loan) keepRunning(h *handle) {
	if l == nil {
		return
	}
	l.watcher.Go(func() {
		for range l.changes {
			h.signal(syscall.SIGCONT)
		}
	})
}

func (l *loan) end() {
	if l == nil {
		return
	}
	signal.Stop(l.changes)
	close(l.changes)
	l.watcher.Wait()
	// Taking the terminal from the background would stop us.
	signal.Ignore(syscall.SIGTTOU)
	defer signal.Reset(syscall.SIGTTOU)
	_ = unix.IoctlSetPointerInt(l.terminal, unix.TIOCSPGRP, syscall.Getpgrp()) // it may have hung up
}
