package jetstream

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/nats-io/nats.go"
	js "github.com/nats-io/nats.go/jetstream"

	"github.com/moot/moot/bench/internal/cluster"
)

// Connect knows three ways to claim. "fetch" is the library's call for one
// message. "pull" is the same request from an inbox that the worker keeps.
// "consume" shares one standing pull, which fetches ahead, among all workers.
func (c *Cluster) Connect(ctx context.Context, plan cluster.Plan) ([]cluster.Worker, func(), error) {
	if !slices.Contains([]string{"fetch", "pull", "consume"}, plan.Style) {
		return nil, nil, fmt.Errorf("NATS has no style %q: give fetch, pull or consume", plan.Style)
	}
	var links []link
	shared := &feed{tasks: make(chan js.Msg, plan.Workers), closed: make(chan struct{})}
	closeAll := func() {
		shared.close()
		for _, l := range links {
			l.api.Conn().Close()
		}
	}
	for n := range plan.Connections {
		api, err := c.dial(plan.Server(n))
		if err == nil {
			links = append(links, link{api: api})
			links[n].consumer, err = api.Consumer(ctx, stream, consumer)
		}
		if err != nil {
			closeAll()
			return nil, nil, err
		}
	}
	// One feed: of several, one could sit on the task that another's worker waits for.
	shared.from = links[0].consumer
	workers := make([]cluster.Worker, plan.Workers)
	for i := range workers {
		l := links[i%len(links)]
		switch plan.Style {
		case "fetch":
			workers[i] = &worker{link: l, next: func(ctx context.Context) (js.Msg, error) { return l.consumer.Next(js.FetchContext(ctx)) }}
		case "pull":
			workers[i] = &puller{link: l}
		default:
			workers[i] = &worker{link: l, next: shared.next}
		}
	}
	return workers, closeAll, nil
}

type link struct {
	api      js.JetStream
	consumer js.Consumer
}

func (l link) Submit(ctx context.Context, payload []byte) error {
	_, err := l.api.Publish(ctx, subject, payload)
	return err
}

type worker struct {
	link
	next func(context.Context) (js.Msg, error)
	held js.Msg
}

func (w *worker) Claim(ctx context.Context) (payload []byte, err error) {
	if w.held, err = w.next(ctx); err != nil {
		return nil, err
	}
	return w.held.Data(), nil
}

func (w *worker) Complete(ctx context.Context) error { return w.held.DoubleAck(ctx) }

type puller struct {
	link
	inbox *nats.Subscription
	held  *nats.Msg
}

func (p *puller) Claim(ctx context.Context) (payload []byte, err error) {
	conn := p.api.Conn()
	if p.inbox == nil {
		if p.inbox, err = conn.SubscribeSync(conn.NewInbox()); err != nil {
			return nil, err
		}
	}
	if err := conn.PublishRequest("$JS.API.CONSUMER.MSG.NEXT."+stream+"."+consumer, p.inbox.Subject, nil); err != nil {
		return nil, err
	}
	if p.held, err = p.inbox.NextMsgWithContext(ctx); err != nil {
		return nil, err
	}
	if status := p.held.Header.Get("Status"); status != "" {
		return nil, fmt.Errorf("status %s: %s", status, p.held.Header.Get("Description"))
	}
	return p.held.Data, nil
}

func (p *puller) Complete(ctx context.Context) error { return p.held.AckSync(nats.Context(ctx)) }

// feed starts with the first claim, so that workers who only submit hold nothing.
type feed struct {
	from    js.Consumer
	tasks   chan js.Msg
	closed  chan struct{}
	once    sync.Once
	running js.ConsumeContext
	err     error
}

func (f *feed) next(ctx context.Context) (js.Msg, error) {
	f.once.Do(func() {
		f.running, f.err = f.from.Consume(func(task js.Msg) {
			select {
			case f.tasks <- task:
			case <-f.closed:
			}
		}, js.PullMaxMessages(4096)) // so many that delivery never waits for a new pull
	})
	if f.err != nil {
		return nil, f.err
	}
	select {
	case task := <-f.tasks:
		return task, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (f *feed) close() {
	close(f.closed)
	if f.running != nil {
		f.running.Stop()
	}
}
