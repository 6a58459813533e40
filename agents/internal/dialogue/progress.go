package dialogue

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// gather is how long events wait for others. A quick question so publishes all
// of its own in one log entry, and a slow one is still followed live.
const gather = 50 * time.Millisecond

// StartSpan begins a span under parent. Its end takes a code, which is empty for success.
type StartSpan func(name, domain string, parent contracts.TraceParent) (own contracts.TraceParent, end func(contracts.Code))

// progress tells of one attempt as it goes: in spans, in events, and on the task.
// None of that is worth failing the answer for, so its errors are dropped.
type progress struct {
	job       *agents.Job
	startSpan StartSpan
	news      chan struct{}
	over      chan struct{}
	sender    sync.WaitGroup

	mu     sync.Mutex
	events []contracts.Call
	sofar  *contracts.QueryAnswer // not yet reported
}

func follow(ctx context.Context, job *agents.Job, startSpan StartSpan) *progress {
	p := &progress{job: job, startSpan: startSpan, news: make(chan struct{}, 1), over: make(chan struct{})}
	p.sender.Go(func() {
		for {
			select {
			case <-p.news:
			case <-p.over:
			}
			select {
			case <-time.After(gather):
				p.publish(ctx)
				p.report(ctx)
			case <-p.over:
				p.publish(ctx)
				return
			}
		}
	})
	return p
}

// close returns once the last events are published.
func (p *progress) close() {
	close(p.over)
	p.sender.Wait()
}

// span begins a span, under which the calls with the new context fall.
func (p *progress) span(ctx context.Context, name string) (_ context.Context, end func(contracts.Code)) {
	own, endSpan := p.startSpan(name, p.job.Request.DomainID, contracts.TraceParent(client.TraceParent(ctx)))
	began := time.Now()
	event := contracts.Progress{RequestID: p.job.Request.RequestID, Attempt: p.job.Attempt, Span: name, Phase: contracts.SpanStarted, At: began.UTC()}
	p.add(event, own)
	return client.WithTraceParent(ctx, string(own)), func(code contracts.Code) {
		endSpan(code)
		event.Phase, event.At, event.Took, event.Error = contracts.SpanEnded, time.Now().UTC(), contracts.Duration(time.Since(began)), code
		p.add(event, own)
	}
}

func (p *progress) add(event contracts.Progress, span contracts.TraceParent) {
	if p.job.Request.Probes() {
		return
	}
	payload, _ := json.Marshal(event) // both hold only text, numbers and times
	input, _ := json.Marshal(contracts.PublishEvent{EventType: contracts.EventProgress.Name(), Payload: payload})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.events = append(p.events, contracts.Call{
		Domain: p.job.Request.DomainID, Op: contracts.EventPublish.Name(), Input: input, Fence: p.job.Fence, TraceParent: string(span),
	})
	select {
	case p.news <- struct{}{}:
	default:
	}
}

// reach keeps what the swarm gives as the answer if this node is gone at the deadline.
func (p *progress) reach(sofar contracts.QueryAnswer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sofar = &sofar
}

func (p *progress) publish(ctx context.Context) {
	p.mu.Lock()
	events := p.events
	p.events = nil
	p.mu.Unlock()
	if len(events) > 0 {
		_, _ = p.job.Client().Caller().CallAll(ctx, events)
	}
}

func (p *progress) report(ctx context.Context) {
	p.mu.Lock()
	sofar := p.sofar
	p.sofar = nil
	p.mu.Unlock()
	if sofar != nil {
		_ = p.job.Report(ctx, sofar)
	}
}
