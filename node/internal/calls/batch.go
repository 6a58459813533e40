package calls

import (
	"context"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/forward"
	"github.com/moot/moot/node/internal/leader"
)

// undeliverTimeout bounds an effort whose failure only means that the leases
// run out by themselves.
const undeliverTimeout = 2 * time.Second

// batch is one use of CallAll.
type batch struct {
	*Caller
	replies  []contracts.Reply
	run      []prepared // gathered, and not yet sent
	runBytes int
	answered int      // bytes of output so far
	granted  [][]byte // commands that took leases
	// lost is set once the leader could not be reached. The calls after that
	// fail at once, and so keep their order when the caller tries again.
	lost bool
}

func (b *batch) add(ctx context.Context, call contracts.Call, reply *contracts.Reply) {
	p, err := b.prepare(call)
	if err == nil && p.op.Streams() {
		err = contracts.ErrInvalid.Errorf("%s answers with a stream, and so fits no batch: give it a request or a command of its own", p.op.Name())
	}
	if p.reply = reply; err != nil {
		if reply.Error = contracts.AsError(err); p.op != nil {
			b.finish(&p, 0)
		}
		return
	}
	local := p.op.ServedByNode() || p.op.Stale(p.command.Input)
	alone := local || p.parks()
	if len(b.run) > 0 && (alone || b.run[0].op.Writes() != p.op.Writes() || b.runBytes > contracts.MaxBatchBytes) {
		b.flush(ctx)
	}
	if local && b.serveHere(ctx, &p) {
		return
	}
	b.run, b.runBytes = append(b.run, p), b.runBytes+len(p.encoded)
	if alone {
		b.flush(ctx)
	}
}

func (p *prepared) parks() bool { return p.wait > 0 && !p.noWait }

// flush has the leader do the run.
func (b *batch) flush(ctx context.Context) {
	run := b.run
	if b.run, b.runBytes = b.run[:0], 0; len(run) == 0 {
		return
	}
	began := time.Now()
	if run[0].parks() {
		b.pinNow(ctx, &run[0])
	}
	req := forward.Request{Write: run[0].op.Writes(), Calls: make([]forward.Call, len(run))}
	for i := range run {
		op := run[i].op
		req.Calls[i] = forward.Call{Command: run[i].encoded, Blocks: op.Waits() && op != contracts.TaskComplete.Operation, Grows: !op.Shrinks()}
	}
	if run[0].parks() && req.Calls[0].Blocks && !run[0].op.Lingers() {
		req.Wait = run[0].wait
	}
	resp, problem := b.send(ctx, req)
	for i := range run {
		p := &run[i]
		if problem != nil {
			p.reply.Error = problem
		} else {
			b.accept(ctx, p, resp.Outcomes[i])
		}
		b.finish(p, time.Since(began))
	}
}

func (b *batch) send(ctx context.Context, req forward.Request) (forward.Response, *contracts.Error) {
	if b.lost || ctx.Err() != nil {
		return forward.Response{}, failure(forward.NotDone)
	}
	if b.answered > forward.MaxAnswerBytes {
		return forward.Response{}, leader.TooMuchOutput(false)
	}
	if req.Wait > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithCancel(ctx)
		defer stop()
		defer context.AfterFunc(b.door.Open, stop)()
	}
	resp := b.door.Router.Send(ctx, req)
	if b.lost = resp.Status != forward.Done; !b.lost {
		return resp, nil
	}
	if resp.Status == forward.NotDone && b.door.Open.Err() != nil {
		return resp, contracts.ErrNoQuorum.Errorf("this node is stopping, and nothing was done: call another node")
	}
	return resp, failure(resp.Status)
}

func (b *batch) accept(ctx context.Context, p *prepared, outcome forward.Outcome) {
	*p.reply = toReply(outcome)
	if outcome.Granted {
		b.granted = append(b.granted, p.encoded)
	}
	switch {
	case outcome.Blocked && p.wait > 0 && p.noWait:
		p.reply.WouldWait = true
	case outcome.Blocked && p.wait > 0 && p.op == contracts.TaskComplete.Operation:
		b.awaitNext(ctx, p)
	case outcome.Blocked && p.wait > 0 && p.op.Lingers():
		b.linger(ctx, p)
	case !outcome.Failed && (p.op.MintsSecret() || p.op.Signed()):
		b.reveal(p)
	}
}

func (b *batch) finish(p *prepared, took time.Duration) {
	var code contracts.Code
	if p.reply.Error != nil {
		code = p.reply.Error.Code
	}
	if p.parks() {
		took = 0
	}
	b.answered += len(p.reply.Output)
	// A built-in agent waits and claims all the time, also while nobody uses the swarm.
	if !b.builtin || !p.parks() && p.op != contracts.TaskClaim.Operation {
		b.door.Metrics.Call(p.op, code, took)
		p.reply.TraceParent = p.span.ID
		p.span.End(code)
	}
}

// undeliver hands back what was granted to a caller that has gone.
func (b *batch) undeliver() {
	if commands := leader.Undeliveries(b.granted); len(commands) > 0 {
		ctx, stop := context.WithTimeout(context.Background(), undeliverTimeout)
		defer stop()
		req := forward.Request{Write: true}
		for _, command := range commands {
			req.Calls = append(req.Calls, forward.Call{Command: command})
		}
		b.door.Router.Send(ctx, req)
	}
}

// serveHere answers from this node, unless that has to be left to the leader.
func (b *batch) serveHere(ctx context.Context, p *prepared) bool {
	began, door := time.Now(), b.door
	var result fsm.Result
	switch {
	case b.answered > forward.MaxAnswerBytes:
		result.Err = leader.TooMuchOutput(false)
	case p.op.ServedByNode():
		result = b.handle(ctx, p)
	case !door.CaughtUp():
		return false
	default:
		result, _ = door.State.Read(p.command, door.now())
		// A token may be too new to be known here, and waiting is the leader's work.
		if result.Err != nil && result.Err.Code == contracts.ErrUnauthenticated || p.wait > 0 && len(result.WaitOn) > 0 && door.Router.Leader() != "" {
			return false
		}
	}
	if result.Err == nil && p.op.Signed() {
		door.Dress(result.Output)
	}
	*p.reply = toReply(leader.Render(result))
	b.finish(p, time.Since(began))
	return true
}

func (b *batch) handle(ctx context.Context, p *prepared) fsm.Result {
	if _, refused := b.door.State.Authorize(p.command, b.door.now()); refused != nil || p.op.Writes() {
		if err := b.door.ask(ctx, p.command); err != nil {
			return fsm.Result{Err: contracts.AsError(err)}
		}
	}
	out, err := b.door.Handlers[p.op](context.WithValue(ctx, behalfKey{}, behalf{b.Caller, p.command.Domain}), p.command.Input)
	return fsm.Result{Output: out, Err: contracts.AsError(err)}
}
