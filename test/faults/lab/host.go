//go:build faults && linux

package lab

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// Host is one machine, and the node that last ran on it.
type Host struct {
	Name, Data string
	Disk       *Disk
	// Clocked says that the node heeds SetClock.
	Clocked bool

	lab      *Lab
	subnet   string
	cmd      *exec.Cmd
	done     chan struct{}
	logStart int64
}

func (h *Host) String() string { return h.Name }

// URL is the address of the API.
func (h *Host) URL() string { return "http://" + h.addr() + ":7400" }

func (h *Host) logPath() string   { return filepath.Join(h.lab.Dir, h.Name+".log") }
func (h *Host) clockPath() string { return filepath.Join(h.lab.Dir, h.Name+".clock") }

// Start runs moot node.
func (h *Host) Start() { h.launch("moot", "node") }

// Join runs moot join, with a new invite.
func (h *Host) Join() *Host {
	h.launch("moot", "join", Do(h.lab, contracts.InviteCreate, contracts.CreateInvite{}).Invite)
	return h
}

// StartClocked runs the node with a clock that SetClock moves.
func (h *Host) StartClocked() { h.launch("clocknode", "--offset-file", h.clockPath()) }

// SetClock puts the node's wall clock so far ahead of the true time.
func (h *Host) SetClock(ahead time.Duration) {
	h.lab.Note("set the clock of %s to %v", h, ahead)
	if err := os.WriteFile(h.clockPath(), []byte(ahead.String()), 0o600); err != nil {
		h.lab.t.Fatal(err)
	}
}

func (h *Host) openLog() *os.File {
	out := harness.Must(os.OpenFile(h.logPath(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))(h.lab.t)
	h.logStart = harness.Must(out.Stat())(h.lab.t).Size()
	return out
}

func (h *Host) launch(name string, args ...string) {
	t := h.lab.t
	h.lab.Note("start %s %s on %s", name, args[0], h)
	out := h.openLog()
	defer out.Close()
	cmd := exec.Command("nsenter", slices.Concat([]string{"--net=/run/netns/" + h.Name, program(name)}, args,
		[]string{"--data", h.Data, "--name", h.Name, "--http", h.addr() + ":7400", "--http-plain", "--capacity", "gpu=2", "--cluster", h.addr() + ":7401"})...)
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"HOME=" + h.lab.Dir}, out, out
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	done := make(chan struct{})
	h.cmd, h.done, h.Clocked = cmd, done, name == "clocknode"
	go func() {
		defer close(done)
		_ = cmd.Wait() // see ProcessState
	}()
}

// Running reports whether the node's process exists.
func (h *Host) Running() bool {
	select {
	case <-h.done:
		return false
	default:
		return h.cmd != nil
	}
}

// RequireRunning fails the test if the node has ended.
func (h *Host) RequireRunning() {
	if !h.Running() {
		h.lab.t.Fatalf("%s has ended by itself: %s", h, h.LastWords())
	}
}

// Signal sends a signal, if the process exists.
func (h *Host) Signal(signal syscall.Signal) {
	if h.Running() {
		h.lab.Note("signal %s: %v", h, signal)
		_ = h.cmd.Process.Signal(signal)
	}
}

// Kill ends the nodes at one moment, without warning.
func Kill(hosts ...*Host) {
	for _, h := range hosts {
		h.Signal(syscall.SIGKILL)
	}
	for _, h := range hosts {
		if h.cmd != nil {
			h.Wait()
		}
	}
}

// Stop asks the node to end, and requires that it ends well.
func (h *Host) Stop() {
	h.Signal(syscall.SIGTERM)
	if status := h.Wait(); status != 0 {
		h.lab.t.Fatalf("a graceful stop of %s ended with status %d: %s", h, status, h.LastWords())
	}
}

// Wait gives the exit status. However a node ends, it must not have crashed.
func (h *Host) Wait() int {
	select {
	case <-h.done:
	case <-time.After(harness.Patience):
		h.lab.t.Fatalf("%s does not end: %s", h, h.LastWords())
	}
	if output := h.Output(); strings.Contains(output, "\ngoroutine ") || strings.Contains(output, "DATA RACE") {
		h.lab.t.Errorf("%s crashed or raced: see %s", h, h.logPath())
	}
	return h.cmd.ProcessState.ExitCode()
}

// Output is what the node has printed since it was last started.
func (h *Host) Output() string {
	return string(harness.Must(os.ReadFile(h.logPath()))(h.lab.t)[h.logStart:])
}

// LastWords is the end of Output.
func (h *Host) LastWords() string {
	output := h.Output()
	return output[max(len(output)-800, 0):]
}

// Ready asks /readyz.
func (h *Host) Ready() error {
	if status, body := h.get("/readyz"); status != http.StatusOK {
		return fmt.Errorf("%s: %d %s", h, status, body)
	}
	return nil
}

// AwaitReady waits until Ready, and requires that the node keeps running.
func (h *Host) AwaitReady() {
	harness.Eventually(h.lab.t, "readiness", func() error {
		h.RequireRunning()
		return h.Ready()
	})
}

// Metric reads one series. It is NaN if the node does not answer.
func (h *Host) Metric(series string) float64 {
	_, body := h.get("/metrics")
	return harness.MetricIn(body, series)
}

func (h *Host) get(path string) (status int, body string) {
	resp, err := (&http.Client{Timeout: 2 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}).Get(h.URL() + path)
	if err != nil {
		return 0, err.Error()
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return 0, err.Error()
	}
	return resp.StatusCode, string(data)
}
