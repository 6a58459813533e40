package proc

import (
	"os"
	"syscall"
)

// A group of its own keeps Ctrl-C from the server, so that the benchmark ends
// it in order. Pdeathsig ends it if the benchmark is killed.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

func freeze(p *os.Process) error { return p.Signal(syscall.SIGSTOP) }
