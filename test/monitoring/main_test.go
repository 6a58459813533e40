//go:build prometheus && linux

// Package monitoring runs a real Prometheus, with the files in deploy, against a
// swarm. It all happens in a network namespace of its own, in which the members
// have addresses that are not loopback's, and so insist on TLS.
package monitoring

import (
	"log"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/moot/moot/test/harness"
)

const insideVariable = "MOOT_TEST_IN_NAMESPACE"

func TestMain(m *testing.M) {
	if os.Getenv(insideVariable) == "" {
		os.Exit(runInside())
	}
	for _, args := range [][]string{{"link", "set", "lo", "up"}, {"address", "add", "192.0.2.1/24", "dev", "lo"}} {
		if out, err := exec.Command("ip", args...).CombinedOutput(); err != nil {
			log.Fatalf("ip %v: %v\n%s", args, err, out)
		}
	}
	harness.Main(m)
}

func runInside() int {
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), insideVariable+"=1"), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	if err := cmd.Run(); err != nil {
		log.Printf("run the tests in a network namespace, which needs root or user namespaces: %v", err)
		return 1
	}
	return 0
}
