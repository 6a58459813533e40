//go:build browser

package browser

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

const backlog = 100_000

// inParallel gives the client calls that it can merge.
func inParallel(b *testing.B, calls int, call func(i int) error) {
	const callers = 500
	var all sync.WaitGroup
	for first := range callers {
		all.Go(func() {
			for i := first; i < calls; i += callers {
				if err := call(i); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	if all.Wait(); b.Failed() {
		b.FailNow()
	}
}

// fillBacklog leaves half of the tasks done. What is rare is also oldest, so that
// pages have furthest to look: one task that failed, and the root of a full tree.
func fillBacklog(b *testing.B, c *client.Client) {
	ctx, hour := b.Context(), contracts.Duration(time.Hour)
	must(c.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "rare"}))(b)
	first := must(c.TaskClaim(ctx, contracts.ClaimTasks{Types: []string{"rare"}}))(b).Tasks[0]
	must(c.TaskComplete(ctx, contracts.CompleteTask{Fence: first.Fence, ResultStatus: contracts.ResultFailed}))(b)
	must(c.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "plan", RequestID: "root"}))(b)
	inParallel(b, backlog, func(i int) error {
		in := contracts.SubmitTask{RequestType: fmt.Sprint("type", i%10), RequestPayload: json.RawMessage(fmt.Sprintf(`{"order": %d}`, i))}
		if i%101 == 0 {
			in.CauseRef = "root"
		}
		_, err := c.TaskSubmit(ctx, in)
		return err
	})
	for range backlog / 2 / 1000 {
		in := contracts.ClaimTasks{Types: strings.Fields("type0 type1 type2 type3 type4"), Max: 1000, Lease: hour}
		held := must(c.TaskClaim(ctx, in))(b).Tasks
		inParallel(b, len(held), func(i int) error {
			_, err := c.TaskComplete(ctx, contracts.CompleteTask{Fence: held[i].Fence})
			return err
		})
	}
}

// BenchmarkPagesWithABacklog times whole pages, over HTTP, in a domain of 100,000 tasks.
func BenchmarkPagesWithABacklog(b *testing.B) {
	s := harness.Start(b, 1)
	fillBacklog(b, s.Client())
	visitor, console := &http.Client{Jar: must(cookiejar.New(nil))(b)}, s.Nodes[0].URL()+"/console/"
	read := func(answer *http.Response, err error) string {
		if err != nil {
			b.Fatal(err)
		}
		defer answer.Body.Close()
		if answer.StatusCode != http.StatusOK {
			b.Fatalf("%s gives %s", answer.Request.URL, answer.Status)
		}
		return string(must(io.ReadAll(answer.Body))(b))
	}
	read(visitor.PostForm(console+"_signin", url.Values{"secret": {s.Token}})) //nolint:bodyclose // read does
	for _, page := range []struct{ name, path, shows string }{
		{"inbox", "inbox", "Inbox"},
		{"tasks", "tasks", "100,002"},
		{"queued", "tasks?state=queued", "order: "},
		{"done", "tasks?state=done", "order: "},
		{"failed", "tasks?state=failed", `id="tasks"`},
		{"type", "tasks?type=type3", "order: "},
		{"rare type", "tasks?type=rare", `id="tasks"`},
		{"late page", "tasks?after=100", "order: "},
		{"tree", "task?id=root", "992 tasks"},
		{"events", "events", "task.done"},
		{"rare event", "events?types=task.failed", `id="events"`},
		{"ledger", "ledger", "Ledger"},
	} {
		b.Run(page.name, func(b *testing.B) {
			for b.Loop() {
				if !strings.Contains(read(visitor.Get(console+"default/"+page.path)), page.shows) { //nolint:bodyclose // read does
					b.Fatalf("%s lacks %q", page.path, page.shows)
				}
			}
		})
	}
}
