package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Process is one run of the moot command. It ends with its test.
type Process struct {
	t    testing.TB
	cmd  *exec.Cmd
	log  string
	done chan struct{}
}

// Run starts moot with these arguments, and with no setting of the user's.
func Run(t testing.TB, env []string, args ...string) *Process {
	t.Helper()
	return run(t, Binary, env, args...)
}

func run(t testing.TB, binary string, env []string, args ...string) *Process {
	t.Helper()
	home := t.TempDir()
	p := &Process{t: t, cmd: exec.Command(binary, args...), log: filepath.Join(home, "output"), done: make(chan struct{})}
	out := Must(os.Create(p.log))(t)
	defer out.Close()
	own := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "MOOT_") || strings.HasPrefix(v, "XDG_") })
	p.cmd.Env = slices.Concat(own, []string{"HOME=" + home}, env)
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.SysProcAttr = out, out, endWithParent()
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.done)
		_ = p.cmd.Wait() // see ProcessState
	}()
	t.Cleanup(func() {
		p.Kill()
		output := p.Output()
		if strings.Contains(output, "DATA RACE") || strings.Contains(output, "\ngoroutine ") {
			t.Error("a process crashed or raced")
		}
		if t.Failed() {
			t.Logf("moot %.200s:\n%s", strings.Join(args, " "), output[max(len(output)-6000, 0):])
		}
	})
	return p
}

// Output is all that the process has printed.
func (p *Process) Output() string { return string(Must(os.ReadFile(p.log))(p.t)) }

// Running reports whether the process exists.
func (p *Process) Running() bool {
	if p == nil {
		return false
	}
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Signal sends a signal, if the process still exists.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// Kill ends the process without warning.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.done
}

// Stop asks the process to end, and requires that it ends well.
func (p *Process) Stop() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	if code := p.Wait(); code != 0 {
		p.t.Fatalf("a graceful stop ended with status %d", code)
	}
}

// Wait gives the exit status.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(Patience):
		p.t.Fatal("the process does not end")
	}
	return p.cmd.ProcessState.ExitCode()
}

// Fails requires that the process ends with an error that says this.
func (p *Process) Fails(says string) {
	p.t.Helper()
	if code := p.Wait(); code == 0 || !strings.Contains(p.Output(), says) {
		p.t.Fatalf("status %d, and no %q in:\n%s", code, says, p.Output())
	}
}
