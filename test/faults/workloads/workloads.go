// Package workloads is the load of the fault suite, one kind to a file. Every
// call goes into the history, and every round works on names of its own, so that
// it can be judged alone. The package makes no compatibility promise.
package workloads

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// Workload is one kind of caller.
type Workload struct {
	Name    string
	Callers int
	// Step makes a few calls. It is run again and again until the load stops.
	Step func(*Caller)
	// Settle, if there is one, finishes the work and reads how it ended, on a
	// healthy swarm. It is run until it succeeds, and only that run counts as final.
	Settle func(*Caller) error
}

var all = []Workload{
	{"submit", 2, submit, nil},
	{"work", 5, work, settleTasks},
	{"needs", 1, askForGPUs, nil},
	{"gpu", 3, useGPUs, settleGPUs},
	{"lock", 6, lock, settleLocks},
	{"state", 6, useState, settleState},
	{"probe", 1, probe, nil},
	{"keep", 1, keep, settleKeepsakes},
	{"status", 1, watch, settleHashes},
	{"publish", 2, publish, nil},
	{"listen", 2, listen, settleEvents},
	{"approve", 1, approve, settleApprovals},
	{"spend", 4, spend, nil},
	{"offer", 1, offerFire, settleFires},
	{"fire", 3, fire, nil},
}

// Load is the callers of one round.
type Load struct {
	Round    int
	Token    string
	Recorder *history.Recorder
	// URLs gives the addresses of the members, which change as they join and leave.
	URLs func() []string

	stopping context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup
	clients  []*client.Client
	plain    *plainDoor
	offered  atomic.Pointer[contracts.Approval] // the one that spenders race for
	toFire   atomic.Pointer[contracts.FireSchedule]
}

// Start runs the callers. Half of them speak plain HTTP, and the others share a
// Go client for each node, which that client tries first.
func (l *Load) Start(random *rand.Rand) error {
	l.stopping, l.stop = context.WithCancel(context.Background())
	l.plain = newPlainDoor(l.Token, l.URLs)
	urls := l.URLs()
	for range urls {
		urls = append(urls[1:], urls[0])
		c, err := client.Dial(client.Config{Addrs: urls, Token: l.Token, AllowPlainHTTP: true})
		if err != nil {
			return err
		}
		l.clients = append(l.clients, c)
	}
	callers := 0
	for _, workload := range all {
		for i := range workload.Callers {
			c := l.caller(fmt.Sprint(workload.Name, "/", i), random.Uint64())
			if callers++; callers%2 == 0 {
				c.name, c.door = c.name+"/go", goDoor(l.clients[callers/2%len(l.clients)])
			}
			l.running.Go(func() {
				for c.Rest(40 * time.Millisecond) {
					workload.Step(c)
				}
			})
		}
	}
	return nil
}

func (l *Load) caller(name string, seed uint64) *Caller {
	return &Caller{Rand: rand.New(rand.NewPCG(seed, 0)), name: name, load: l, door: l.plain.anyNode, record: l.Recorder.Add}
}

// Progress fails until every workload has had a call done that it began after since.
func (l *Load) Progress(since time.Duration) error {
	served := map[string]bool{}
	for _, call := range l.Recorder.History() {
		if call.Start > since && call.Outcome() == history.Done {
			name, _, _ := strings.Cut(call.Caller, "/")
			served[name] = true
		}
	}
	for _, workload := range all {
		if !served[workload.Name] {
			return fmt.Errorf("no call of the workload %q has been done", workload.Name)
		}
	}
	return nil
}

// Stop waits for the calls that are under way. It may be called again.
func (l *Load) Stop() {
	l.stop()
	l.running.Wait()
	for _, c := range l.clients {
		_ = c.Close()
	}
	l.clients = nil
	l.plain.http.CloseIdleConnections()
}

// Settle ends the round of every workload, once the load has stopped.
func (l *Load) Settle(patience time.Duration) error {
	defer l.plain.http.CloseIdleConnections()
	deadline := time.Now().Add(patience)
	for _, workload := range all {
		c := l.caller(workload.Name+"/end", uint64(l.Round))
		for workload.Settle != nil {
			var calls history.History
			c.record = func(call history.Call) { calls = append(calls, call) }
			err := workload.Settle(c)
			for _, call := range calls {
				call.Final = err == nil
				l.Recorder.Add(call)
			}
			if err == nil {
				break
			}
			if time.Now().After(deadline) {
				return fmt.Errorf("the workload %q does not settle: %w", workload.Name, err)
			}
			time.Sleep(25 * time.Millisecond)
		}
	}
	return nil
}
