package gossip

import (
	"context"
	"time"

	"github.com/hashicorp/memberlist"
)

// slowestTrip is the longest round trip from which skew is taken. The error is
// up to half the trip, and a paused process must not look like a wrong clock.
const slowestTrip = time.Second

// Refresh asks every live member for its digest. It returns when all have
// answered or died, when ctx ends, or after two probe intervals; Member.Heard
// shows who answered.
//
// It sends messages of its own, as memberlist's Ping throws the payload away.
func (p *Pool) Refresh(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*p.cfg.ProbeInterval)
	defer cancel()
	since := time.Since(p.started)
	silent := func(b *boot) bool { return !b.superseded && b.answered < since }
	p.ask(silent)
	p.takeSample()
	again := time.NewTicker(p.cfg.ProbeInterval / 2)
	defer again.Stop()
	for {
		heard, changed := p.table.heard.next(), p.table.changed.next()
		if len(p.table.live(silent)) == 0 {
			return
		}
		select {
		case <-heard:
		case <-changed:
		case <-again.C:
			p.ask(silent)
		case <-ctx.Done():
			return
		case <-p.life.Done():
			return
		}
	}
}

// exchangeDigests does all that memberlist's goroutines must not wait for: a
// Config.Digest that is stuck behind a slow disk would look like a death there.
func (p *Pool) exchangeDigests() {
	tick := time.NewTicker(p.cfg.ProbeInterval)
	defer tick.Stop()
	unconfirmed := func(b *boot) bool { return b.unconfirmed }
	for {
		select {
		case question := <-p.asked:
			p.takeSample()
			p.send(memberlist.Address{Addr: question.ReplyTo, Name: question.From}, p.answer(question.Asked))
		case <-p.newcomer:
			p.ask(unconfirmed)
		case <-tick.C:
			p.takeSample()
			p.ask(unconfirmed)
		case <-p.life.Done():
			return
		}
	}
}

func (p *Pool) takeSample() {
	p.sampling.Lock()
	defer p.sampling.Unlock()
	next := &report{Digest: p.cfg.Digest().sendable(), Serial: 1, taken: time.Now()}
	if last := p.sample.Load(); last != nil {
		next.Serial = last.Serial + 1
	}
	p.sample.Store(next)
}

func (p *Pool) answer(asked time.Duration) message {
	sample := *p.sample.Load()
	sample.Clock = p.cfg.Clock().UnixMicro()
	return message{From: p.boot, Asked: asked, Report: &sample}
}

func (p *Pool) ask(whom func(*boot) bool) {
	for _, to := range p.table.live(whom) {
		p.send(to, message{From: p.boot, Asked: time.Since(p.started), ReplyTo: p.network.advertised.String()})
	}
}

func (p *Pool) send(to memberlist.Address, m message) {
	if err := p.list.SendToAddress(to, m.encode()); err != nil {
		p.cfg.Logger.Debug("gossip message not sent", "to", to.Addr, "error", err)
	}
}

// receive takes in a report that needed trip to go there and back.
func (p *Pool) receive(m message, trip time.Duration) {
	halfWay := p.cfg.Clock().Add(-trip / 2)
	p.table.hear(m, time.UnixMicro(m.Report.Clock).Sub(halfWay), trip >= 0 && trip <= slowestTrip)
}
