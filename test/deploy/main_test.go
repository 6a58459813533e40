//go:build faults && linux

// Package deploy checks the files in deploy/ with their own tools, and runs the
// command lines, environments and users that it reads from them. Each node gets
// a network namespace and an empty root folder, in place of an engine.
package deploy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/test/faults/lab"
	"github.com/moot/moot/test/harness"
)

const files = "../../deploy/"

// The main thread must not be one that enters a machine's network: it cannot end.
func init() { runtime.LockOSThread() }

func TestMain(m *testing.M) { os.Exit(lab.Main(m)) }

func read(t *testing.T, path string) string { return string(harness.Must(os.ReadFile(path))(t)) }

// tool gives the standard output of a program that must succeed without a remark.
func tool(t *testing.T, line ...string) string {
	t.Helper()
	var remarks strings.Builder
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Stderr = &remarks
	out, err := cmd.Output()
	if err != nil || remarks.Len() > 0 {
		t.Fatalf("%s: %v\n%s%s", strings.Join(line, " "), err, out, &remarks)
	}
	return string(out)
}

// node is the files and the command line of one member, and the machine that it is on just now.
type node struct {
	*lab.Host
	t    *testing.T
	box  lab.Box
	name string // in the name service
	line []string
}

const binary = "/usr/bin/moot"

func newNode(t *testing.T, l *lab.Lab, name string, user uint32) *node {
	n := &node{Host: l.NewHost(), t: t, name: name}
	n.box = lab.Box{Root: filepath.Join(l.Dir, name), User: user}
	if err := n.box.Install(binary); err != nil {
		t.Fatal(err)
	}
	return n
}

func (n *node) path(inside string) string { return filepath.Join(n.box.Root, inside) }

func (n *node) folder(path string, mode fs.FileMode, user, group uint32) {
	path = n.path(path)
	if err := errors.Join(os.MkdirAll(path, 0o755), os.Chown(path, int(user), int(group)), os.Chmod(path, mode)); err != nil {
		n.t.Fatal(err)
	}
}

// file writes one that belongs to root, and to this group.
func (n *node) file(path, content string, mode fs.FileMode, group uint32) {
	path = n.path(path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), mode), os.Chown(path, 0, int(group))); err != nil {
		n.t.Fatal(err)
	}
}

func (n *node) start() { n.StartIn(n.box, n.line...) }

// moot runs a command beside the node, which must succeed.
func (n *node) moot(args ...string) string {
	n.t.Helper()
	status, output := n.RunIn(n.box, append([]string{binary}, args...)...)
	if status != 0 {
		n.t.Fatalf("moot %v on %s gave %d: %s\nThe node said: %s", args, n.name, status, output, n.LastWords())
	}
	return output
}

func (n *node) awaitLog(text string) {
	n.t.Helper()
	harness.Eventually(n.t, "a record in the log", func() error {
		if output := n.Output(); !strings.Contains(output, text) {
			n.RequireRunning()
			return fmt.Errorf("no %q in %s", text, output)
		}
		return nil
	})
}

// publish makes the nodes' names, and these further lines, resolve for all of them.
func publish(nodes []*node, more ...string) {
	for _, n := range nodes {
		more = append(more, n.Addr()+" "+n.name)
	}
	for _, n := range nodes {
		n.file("/etc/hosts", strings.Join(more, "\n")+"\n", 0o644, 0)
	}
}

// awaitSwarm waits until all three vote, and have work done through each.
func awaitSwarm(t *testing.T, nodes []*node, flags ...string) {
	t.Helper()
	for _, n := range nodes {
		n.AwaitReady()
	}
	harness.Eventually(t, "three voters", func() error {
		if status := nodes[0].moot(slices.Concat([]string{"status", "--json"}, flags)...); !strings.Contains(status, `"failures_tolerated":1`) {
			return errors.New(status)
		}
		return nil
	})
	for _, n := range nodes {
		n.moot(slices.Concat([]string{"task", "submit", "echo"}, flags)...)
	}
}

func requireNoWarning(t *testing.T, nodes []*node) {
	t.Helper()
	for _, n := range nodes {
		for line := range strings.Lines(n.Output()) {
			if !strings.Contains(line, `"level":"INFO"`) {
				t.Errorf("%s printed %s", n.name, line)
			}
		}
	}
}
