//go:build faults && linux

// Package lab gives each node a machine of its own: a network namespace behind
// a router, and an ext4 disk on a loop device. All its firewall rules and mounts
// are in namespaces that it has made, and end with the test. It needs root. The
// package makes no compatibility promise.
package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/moot/moot/test/harness"
)

// programsVariable names the folder of the built programs, and marks the inner run.
const programsVariable = "FAULTS_PROGRAMS"

// isolated is set once this process is known to be in namespaces of its own.
var isolated bool

// Main builds the programs, and runs the tests again in new network and mount
// namespaces. It gives the exit status.
func Main(m *testing.M) int {
	enter := runInside
	if os.Getenv(programsVariable) != "" {
		enter = prepareInside
	}
	err := enter()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return max(exit.ExitCode(), 1)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "faults:", err)
		return 1
	}
	if isolated {
		return m.Run()
	}
	return 0
}

func runInside() error {
	if os.Geteuid() != 0 {
		return errors.New("making namespaces and mounting disks needs root: run it with sudo")
	}
	for tool, from := range map[string]string{
		"nft": "nftables", "ip": "iproute2", "mkfs.ext4": "e2fsprogs", "mount": "mount", "nsenter": "util-linux", "fsfreeze": "util-linux",
	} {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("%s is missing: install the package %s", tool, from)
		}
	}
	dir, err := os.MkdirTemp("", "moot-programs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for _, program := range []string{"cmd/moot", "test/faults/clocknode"} {
		if _, err := harness.Build(dir, program); err != nil {
			return errors.New(err.Error()) // so that it is shown, and not taken for the tests' status
		}
	}
	// An interrupt reaches the inner run too, and this one cleans up after it.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	inner := exec.Command("/proc/self/exe", os.Args[1:]...)
	inner.Env = append(os.Environ(), programsVariable+"="+dir, "NO_PROXY=*")
	inner.Stdout, inner.Stderr = os.Stdout, os.Stderr
	// Go makes all mounts private when it unshares them.
	inner.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
	return inner.Run()
}

func prepareInside() error {
	own, _ := os.Readlink("/proc/self/exe")
	parent, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", os.Getppid()))
	for _, kind := range []string{"net", "mnt"} {
		inner, _ := os.Readlink("/proc/self/ns/" + kind)
		outer, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/%s", os.Getppid(), kind))
		if err != nil || inner == outer || own != parent {
			return fmt.Errorf("this process is not in a %s namespace of its own: unset %s", kind, programsVariable)
		}
	}
	// ip keeps the names of namespaces under /run.
	if err := syscall.Mount("tmpfs", "/run", "tmpfs", 0, ""); err != nil {
		return fmt.Errorf("mount /run: %w", err)
	}
	if err := os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0); err != nil {
		return err
	}
	isolated = true
	return nil
}

func program(name string) string { return filepath.Join(os.Getenv(programsVariable), name) }
