// Command moot runs a node of a swarm, and is its command-line client.
//
// The files here hold flags and printing, one for each noun. The package makes
// no compatibility promise as Go code; its commands, flags and exit codes do.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/moot/moot/cmd/moot/internal/screen"
)

func main() {
	a := &app{screen: &screen.Screen{Out: os.Stdout, Err: os.Stderr}}
	command, err := a.root().ExecuteC()
	os.Exit(a.report(command, err))
}

// interruption is the cause of a context that a signal ended.
type interruption struct{ signal os.Signal }

func (i interruption) Error() string { return "stopped by a signal (" + i.signal.String() + ")" }

func notifyTerminate() chan os.Signal {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	return signals
}

func notifyStop() chan os.Signal {
	signals := notifyTerminate()
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	return signals
}

// interruptible gives a context that the first signal ends, for a command that
// has something to tidy. Before that a signal ends the process, as it should
// while input is read. If impatient, so does a second one.
func (a *app) interruptible(impatient bool) (context.Context, func()) {
	return a.interruptibleBy(notifyStop(), impatient)
}

func (a *app) interruptibleBy(signals chan os.Signal, impatient bool) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		select {
		case s := <-signals:
			a.stoppedBy.Store(&interruption{s})
			cancel(interruption{s})
			if impatient {
				signal.Stop(signals)
			}
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		cancel(nil)
		<-done
		signal.Stop(signals)
	}
}
