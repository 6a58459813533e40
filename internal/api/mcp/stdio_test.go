package mcp_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func renewals(d domain) {
	var tries atomic.Int64
	ann := d.spiedOn(3*time.Second, func(call contracts.Call) error {
		if call.Op == "lease.renew" && tries.Add(1) <= 2 {
			return contracts.ErrNoQuorum.Errorf("an election")
		}
		return nil
	})
	d.admin("task.submit", `{"request_type":"a","request_id":"t"}`)
	lock := ann.call("lock_acquire", `{"name":"main"}`).is("leases_held.0.locks", `["main"]`).text("fence")
	task := ann.call("task_claim", `{"types":["a"],"lease":"1h"}`).is("leases_held.1.request_id", "t", "tasks.0.worker", "here")
	end := harness.Must(time.Parse(time.RFC3339, task.text("tasks.0.lease_expires_at")))(d)
	if time.Until(end) > 3*time.Second {
		d.Fatalf("the lease ends at %v", end)
	}
	harness.Eventually(d, "a renewal after those that failed", func() error {
		if now := d.admin("task.get", `{"request_id":"t"}`).text("task.lease_expires_at"); now == task.text("tasks.0.lease_expires_at") {
			return fmt.Errorf("the lease still ends at %s", now)
		}
		return nil
	})

	d.admin("lock.break", `{"name":"main"}`)
	var told result
	harness.Eventually(d, "word of the loss", func() error {
		if told = ann.call("knowledge_search", `{}`); told.raw("leases_lost") == "" {
			return fmt.Errorf("the result is %s", told.json)
		}
		return nil
	})
	told.is("leases_lost.0.fence", lock, "leases_lost.1", "", "leases_held.0.request_id", "t").says("leases_lost.0.why", "has ended")
	ann.call("task_complete", `{"fence":%s}`, task.text("tasks.0.fence")).is("leases_lost", "", "leases_held", "")
}

func parting(d domain) {
	token := d.agent("ann")
	d.admin("task.submit", `{"request_type":"a","request_id":"t"}`)
	for _, bySignal := range []bool{false, true} {
		ctx, signal := context.WithCancel(d.Context())
		waiting := make(chan struct{})
		r, w, wait := d.serve(ctx, spy{d.node.As(token), func(call contracts.Call) error {
			if call.Op == "task.get" {
				close(waiting)
			}
			return nil
		}}, time.Hour)
		ann := d.connect(&sdk.IOTransport{Reader: r, Writer: w})
		ann.call("task_claim", `{"types":["a"]}`).is("tasks.0.attempt", "1")
		ann.call("lock_acquire", `{"name":"main"}`)
		var calling sync.WaitGroup
		calling.Go(func() {
			_, _ = ann.session.CallTool(d.Context(), toolCall("task_submit", `{"request_id":"t","wait":"50s"}`))
		})
		if <-waiting; bySignal {
			signal()
		} else {
			w.Close()
		}
		began := time.Now()
		if err := wait(); err != nil || time.Since(began) > 45*time.Second {
			d.Errorf("the server ended with %v, or sat out the wait", err)
		}
		signal()
		calling.Wait()
		d.admin("task.get", `{"request_id":"t"}`).is("task.state", "queued")
		d.admin("lock.list", `{}`).is("items", "[]")
	}
}

func namesakes(d domain) {
	token := d.agent("ann")
	d.overStdio(token).call("lock_acquire", `{"name":"main"}`)
	d.overStdio(token).refused(contracts.ErrLockHeld, "lock_acquire", `{"name":"main"}`).is("error.fence", "")
}

// slowGrant holds back a lock that was granted until its call is cancelled.
type slowGrant struct {
	contracts.Caller
	granted func()
}

func (s slowGrant) Call(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
	output, err := s.Caller.Call(ctx, call)
	if call.Op == "lock.acquire" {
		s.granted()
		<-ctx.Done()
	}
	return output, err
}

func cancelling(d domain) {
	ctx, cancel := context.WithCancel(d.Context())
	r, w, _ := d.serve(d.Context(), slowGrant{d.node.As(d.agent("ann")), cancel}, time.Hour)
	if _, err := d.connect(&sdk.IOTransport{Reader: r, Writer: w}).session.CallTool(ctx, toolCall("lock_acquire", `{"name":"main"}`)); err == nil {
		d.Fatal("the call was not cancelled")
	}
	d.admin("lock.acquire", `{"name":"main","wait":"1m"}`)
}

func fault(d domain) {
	ann := d.spiedOn(time.Minute, func(call contracts.Call) error {
		if call.Op == "lock.acquire" {
			panic("a fault")
		}
		return nil
	})
	ann.refused(contracts.ErrOutcomeUnknown, "lock_acquire", `{"name":"main"}`)
	ann.call("knowledge_search", `{}`)
}

func badLines(d domain) {
	r, w, _ := d.serve(d.Context(), d.node.As(d.agent("ann")), time.Minute)
	lines := bufio.NewReader(r)
	for _, c := range [][3]string{
		{"hello", "error.code", "-32700"},
		{`{"a":1}`, "error.code", "-32600"},
		{`"` + strings.Repeat("x", 9<<20) + `"`, "error.code", "-32600"},
		{"\r\n\ufeff" + initialize("2024-11-05") + "\r", "result.protocolVersion", "2024-11-05"},
	} {
		harness.Must(io.WriteString(w, c[0]+"\n"))(d)
		result{d.T, harness.Must(lines.ReadString('\n'))(d)}.is(c[1], c[2])
	}
}
