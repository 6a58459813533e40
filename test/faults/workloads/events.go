package workloads

import (
	"bufio"
	"context"
	"encoding/json"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// catchUpLimit is how long a listener may take for the rest, once the load has stopped.
const catchUpLimit = 30 * time.Second

func publish(c *Caller) {
	_, _ = Do(c, contracts.EventPublish, contracts.PublishEvent{EventType: "ping", Payload: c.Payload()})
}

// listener records what it hears as calls of event.stream whose output is a page.
type listener struct {
	*Caller
	after contracts.EventCursor
}

// listen lasts for the whole round. It notes where the events end before it
// begins and after the load has stopped, and has to hear all that is between.
func listen(c *Caller) {
	first, problem := Do(c, contracts.EventList, contracts.ListEvents{After: contracts.AfterNow})
	if problem != nil {
		return
	}
	l := &listener{c, contracts.AfterSeq(first.Position)}
	hear := l.moveAround
	if strings.HasSuffix(c.name, "/go") {
		hear = l.stayWithClient
	}
	hear(c.load.stopping, math.MaxUint64)

	ctx, stop := context.WithTimeout(context.Background(), catchUpLimit)
	defer stop()
	for ctx.Err() == nil {
		if last, problem := Do(c, contracts.EventList, contracts.ListEvents{After: contracts.AfterNow}); problem == nil {
			hear(ctx, last.Position)
			return
		}
	}
}

func (l *listener) wants(ctx context.Context, goal uint64) bool {
	at, _ := l.after.Seq()
	return ctx.Err() == nil && at < goal
}

func (l *listener) note(start time.Duration, events []contracts.Event, problem *contracts.Error) {
	call := history.Call{Caller: l.name, Op: contracts.EventStream.Name(), Start: start, End: l.load.Recorder.Now(), Err: problem}
	call.Input, _ = json.Marshal(contracts.StreamEvents{After: l.after}) // it has only a string
	if len(events) > 0 {
		call.Output, _ = json.Marshal(contracts.EventPage{Items: events}) // they came as JSON
		l.after = contracts.AfterSeq(events[len(events)-1].Seq)
	}
	if len(events) > 0 || problem != nil {
		l.record(call)
	}
}

// stayWithClient leaves it to the Go client to find another node and resume.
func (l *listener) stayWithClient(ctx context.Context, goal uint64) {
	for l.wants(ctx, goal) {
		start := l.load.Recorder.Now()
		for event, err := range l.load.clients[l.IntN(len(l.load.clients))].Listen(ctx, contracts.StreamEvents{After: l.after}) {
			if err == nil {
				l.note(start, []contracts.Event{event}, nil)
			} else if ctx.Err() == nil {
				l.note(start, nil, contracts.AsError(err))
			}
			if start = l.load.Recorder.Now(); !l.wants(ctx, goal) {
				return
			}
		}
	}
}

// moveAround goes to a random node several times a second, with Last-Event-ID.
func (l *listener) moveAround(ctx context.Context, goal uint64) {
	for l.wants(ctx, goal) {
		start, urls := l.load.Recorder.Now(), l.load.URLs()
		visit, leave := context.WithTimeout(ctx, time.Duration(50+l.IntN(500))*time.Millisecond)
		events, problem := l.visit(visit, urls[l.IntN(len(urls))])
		l.note(start, events, problem)
		if len(events) == 0 {
			<-visit.Done()
		}
		leave()
	}
}

func (l *listener) visit(ctx context.Context, url string) (events []contracts.Event, problem *contracts.Error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url+"/v1/"+contracts.DefaultDomain+"/event.stream", nil)
	if err != nil {
		return nil, contracts.AsError(err)
	}
	req.Header.Set("Authorization", "Bearer "+l.load.Token)
	req.Header.Set("Last-Event-ID", string(l.after))
	resp, err := l.load.plain.http.Do(req)
	if err != nil {
		return nil, contracts.ErrNoQuorum.Errorf("%v", err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		if err := json.NewDecoder(resp.Body).Decode(&problem); err != nil {
			return nil, contracts.ErrNoQuorum.Errorf("status %d, and then %v", resp.StatusCode, err)
		}
		return nil, problem
	}
	var data string
	for lines := bufio.NewScanner(resp.Body); lines.Scan(); {
		if lines.Text() == "" && data != "" {
			var event contracts.Event
			if err := json.Unmarshal([]byte(data), &event); err != nil {
				return nil, contracts.ErrInternal.Errorf("the event %q cannot be read: %v", data, err)
			}
			events, data = append(events, event), ""
		} else if text, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			data = text
		}
	}
	return events, nil
}

// settleEvents lists the round's events.
func settleEvents(c *Caller) error {
	h, from := c.load.Recorder.History(), uint64(math.MaxUint64)
	for _, call := range history.Of(h, contracts.EventList) {
		if call.Err == nil && call.In.After == contracts.AfterNow {
			from = min(from, call.Out.Position)
		}
	}
	for _, call := range history.Of(h, contracts.EventPublish) {
		if call.Err == nil {
			from = min(from, call.Out.Event.Seq-1)
		}
	}
	for after := contracts.AfterSeq(from); after != ""; {
		page, problem := Do(c, contracts.EventList, contracts.ListEvents{After: after, Limit: contracts.MaxPageItems})
		if problem != nil {
			return problem
		}
		after = contracts.EventCursor(page.Next)
	}
	return nil
}
