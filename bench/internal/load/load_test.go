package load

import (
	"bytes"
	"compress/flate"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moot/moot/bench/internal/cluster"
)

// queue is a system in memory, with a fault that a test can switch on.
type queue struct {
	mu     sync.Mutex
	tasks  [][]byte
	counts cluster.Counts
	fault  string
}

func (q *queue) Submit(_ context.Context, payload []byte) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.counts.Submitted++
	q.tasks = append(q.tasks, payload)
	return nil
}

func (q *queue) Claim(context.Context) ([]byte, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	task := q.tasks[0]
	if q.fault != "repeat" {
		q.tasks = q.tasks[1:]
	}
	if q.fault == "garble" {
		task[200] ^= 1
	}
	q.counts.Held++
	return task, nil
}

func (q *queue) Complete(context.Context) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.fault == "refuse" {
		return errors.New("refused")
	}
	q.counts.Held--
	q.counts.Finished++
	return nil
}

func (q *queue) workers(count int) []cluster.Worker { return slices.Repeat([]cluster.Worker{q}, count) }

func untilFinished(tally *Tally, more int64) func(context.Context) error {
	return func(ctx context.Context) error {
		for goal := tally.finished.Load() + more; tally.finished.Load() < goal && ctx.Err() == nil; {
			time.Sleep(time.Millisecond)
		}
		return ctx.Err()
	}
}

func TestPayloadsAreJSONThatHardlyCompresses(t *testing.T) {
	var packed bytes.Buffer
	packer, _ := flate.NewWriter(&packed, flate.BestCompression)
	for serial := range uint64(1000) {
		text := payload(serial)
		if got, intact := serialOf(text); got != serial || !intact || len(text) != 256 || !json.Valid(text) {
			t.Fatalf("payload %d is %s", serial, text)
		}
		_, _ = packer.Write(text)
	}
	if err := packer.Close(); err != nil || packed.Len() < 1000*PayloadBytes*70/100 {
		t.Errorf("1,000 payloads pack into %d bytes (%v)", packed.Len(), err)
	}
}

func TestCyclesOverABacklogLeaveCountsThatAgree(t *testing.T) {
	q, tally := &queue{}, &Tally{}
	if err := tally.Repeat(t.Context(), q.workers(8), 500, tally.Submit); err != nil {
		t.Fatal(err)
	}
	timing, err := tally.Cycles(t.Context(), q.workers(8), 0, untilFinished(tally, 1000))
	if err != nil || len(timing.Cycles) < 1000-8 || int64(len(timing.Cycles)) > q.counts.Finished || len(q.tasks) != 500 {
		t.Fatalf("%d cycles timed of %d, %d tasks left: %v", len(timing.Cycles), q.counts.Finished, len(q.tasks), err)
	}
	if err := errors.Join(tally.Repeat(t.Context(), q.workers(8), 500, tally.Finish), tally.Agrees(q.counts)); err != nil {
		t.Fatal(err)
	}
	all := q.counts.Submitted
	for _, wrong := range []cluster.Counts{
		{Submitted: all - 1, Finished: all}, {Submitted: all + 1, Finished: all},
		{Submitted: all, Finished: all - 1}, {Submitted: all, Finished: all, Held: 1},
	} {
		if tally.Agrees(wrong) == nil {
			t.Errorf("%+v passes for %d tasks", wrong, all)
		}
	}
}

func TestAFaultySystemGetsNoFigure(t *testing.T) {
	for fault, says := range map[string]string{"repeat": "handed out twice", "garble": "nobody submitted", "refuse": "complete: refused"} {
		q, tally := &queue{fault: fault}, &Tally{}
		if _, err := tally.Cycles(t.Context(), q.workers(4), 0, untilFinished(tally, 1000)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: %v", fault, err)
		}
	}
}

func TestQuantilesAndRate(t *testing.T) {
	timing := Timing{Span: 2 * time.Second}
	for i := range time.Duration(200) {
		timing.Cycles = append(timing.Cycles, i+1)
	}
	if timing.Rate() != 100 || timing.Quantile(0.5) != 100 || timing.Quantile(0.99) != 198 {
		t.Errorf("rate %v, p50 %v, p99 %v", timing.Rate(), timing.Quantile(0.5), timing.Quantile(0.99))
	}
}

// outage refuses so many submits.
type outage struct {
	queue
	left atomic.Int64
}

func (o *outage) Submit(ctx context.Context, payload []byte) error {
	if o.left.Add(-1) >= 0 {
		return errors.New("no leader")
	}
	return o.queue.Submit(ctx, payload)
}

func TestAPauseSpansTheOutage(t *testing.T) {
	o, tally, faults := &outage{}, &Tally{}, 0
	pause, err := tally.Pause(t.Context(), slices.Repeat([]cluster.Worker{o}, ProbeWorkers), func() error {
		faults++
		o.left.Store(50)
		return nil
	})
	if err = errors.Join(err, tally.Agrees(o.counts)); err != nil || faults != 1 || pause < 10*probeEvery {
		t.Errorf("a pause of %s after %d faults: %v", pause, faults, err)
	}
}
