// Package procs runs a program together with all that it starts, so that none
// of it outlives its right to run: not the program's own end, and not the death
// of this process, even by SIGKILL.
//
// The package makes no compatibility promise.
package procs

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	// How long what the program left behind gets to finish its output, and then to end.
	leftoverGrace = time.Second
	// How long to read on from a pipe that a process outside the group holds open.
	drainLimit = 3 * time.Second
)

// Command is a program to run. A stream that is an *os.File is passed on as it is.
type Command struct {
	Args           []string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Exit is how a program ended.
type Exit struct {
	Code int    // as a shell gives it: 128 + N for signal N
	Text string // such as "exit status 3" or "signal: killed"
}

// Group is a running program and its descendants.
type Group struct {
	cmd    *exec.Cmd
	handle *handle
	pipes  []*os.File // our ends
	copies sync.WaitGroup
	feeder sync.WaitGroup
	exited chan struct{}
}

// StartError says why a program could not be started.
type StartError struct {
	Program string
	Err     error
}

func (e *StartError) Error() string { return fmt.Sprintf("cannot run %q: %v", e.Program, e.Err) }

// Unwrap gives the cause.
func (e *StartError) Unwrap() error { return e.Err }

// Find reports why a program could not be started, without starting it.
func Find(name string) error {
	_, err := exec.LookPath(name)
	if lookup, ok := errors.AsType[*exec.Error](err); ok {
		return &StartError{name, lookup.Err}
	}
	return err
}

// Start runs a command in a group of its own. Call [Group.Wait] once for it.
func (w *Watch) Start(command Command) (*Group, error) {
	g := &Group{cmd: exec.Command(command.Args[0], command.Args[1:]...), exited: make(chan struct{})}
	g.cmd.Env = command.Env
	theirs, err := g.connect(command)
	if err == nil {
		g.handle, err = w.start(g.cmd)
	}
	for _, end := range theirs {
		end.Close()
	}
	if err != nil {
		g.disconnect()
		return nil, &StartError{command.Args[0], err}
	}
	go func() {
		defer close(g.exited)
		_ = g.cmd.Wait() // ProcessState tells the same
	}()
	return g, nil
}

// connect makes the pipes here, since with its own os/exec would not tell of
// the program's end while a descendant holds one open.
func (g *Group) connect(command Command) (theirs []*os.File, err error) {
	g.cmd.Stdin, g.cmd.Stdout, g.cmd.Stderr = command.Stdin, command.Stdout, command.Stderr
	if _, isFile := command.Stdin.(*os.File); !isFile && command.Stdin != nil {
		r, w, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		g.cmd.Stdin, g.pipes, theirs = r, append(g.pipes, w), append(theirs, r)
		g.feeder.Go(func() {
			defer w.Close()
			_, _ = io.Copy(w, command.Stdin) // a program need not read its input
		})
	}
	for _, stream := range []*io.Writer{&g.cmd.Stdout, &g.cmd.Stderr} {
		sink := *stream
		if _, isFile := sink.(*os.File); isFile || sink == nil {
			continue
		}
		r, w, err := os.Pipe()
		if err != nil {
			return theirs, err
		}
		*stream, g.pipes, theirs = w, append(g.pipes, r), append(theirs, w)
		g.copies.Go(func() { _, _ = io.Copy(sink, r) }) // ends when either end is closed
	}
	return theirs, nil
}

func (g *Group) disconnect() {
	for _, pipe := range g.pipes {
		pipe.Close()
	}
	g.copies.Wait()
	g.feeder.Wait()
}

// PID is the program's process id.
func (g *Group) PID() int { return g.cmd.Process.Pid }

// Exited is closed when the program itself has ended.
func (g *Group) Exited() <-chan struct{} { return g.exited }

// Signal passes a signal to the whole group. Where there are none, it kills it.
func (g *Group) Signal(signal os.Signal) { g.handle.signal(signal) }

// Kill ends the whole group at once.
func (g *Group) Kill() { g.handle.signal(os.Kill) }

// End asks the whole group to stop, and kills what is left of it after grace.
func (g *Group) End(grace time.Duration) {
	g.handle.terminate()
	for limit := time.Now().Add(grace); g.handle.populated() && time.Now().Before(limit); {
		time.Sleep(5 * time.Millisecond) // nothing tells when a group is empty
	}
	g.Kill()
}

// Wait returns when the program has ended, its output is read, and whatever it
// left running in its group is ended.
func (g *Group) Wait() Exit {
	<-g.exited
	read := make(chan struct{})
	go func() {
		defer close(read)
		g.copies.Wait()
	}()
	within(read, leftoverGrace)
	if g.handle.populated() {
		g.End(leftoverGrace)
	}
	within(read, drainLimit)
	g.disconnect()
	<-read
	g.handle.release()
	return Exit{Code: exitCode(g.cmd.ProcessState), Text: g.cmd.ProcessState.String()}
}

func within(done <-chan struct{}, limit time.Duration) {
	select {
	case <-done:
	case <-time.After(limit):
	}
}
