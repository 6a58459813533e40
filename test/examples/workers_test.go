//go:build examples && unix

// Package examples runs the workers in the folder examples against a swarm. It
// needs jq, Python, Node, and "npm ci --prefix test/npm".
package examples

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

const checkout = "../.."

func TestMain(m *testing.M) { harness.Main(m) }

// worker is an example. It is started by line, where $BUILT has what was compiled.
type worker struct{ kind, line, payload, result string }

var workers = []worker{
	{"sort", "moot work sort -- examples/shell/sort.sh", `{"text": "pear\napple\npear"}`, `{"lines":["apple","pear"]}`},
	{"checksum", `"$BUILT/checksum"`, `{"text": "hello"}`, `{"sha256":"2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"}`},
	{"wordcount", "python3 examples/python/wordcount.py", `{"text": "to be or not to be"}`, `{"words":6,"most_common":{"to":2,"be":2,"or":1}}`},
	{"slug", `node "$BUILT/slug.mjs"`, `{"text": "Crème brûlée, 2 ways!"}`, `{"slug":"creme-brulee-2-ways"}`},
}

// ask gives the finished task.
func (w worker) ask(t *testing.T, c *client.Client, payload string) contracts.Task {
	t.Helper()
	id := harness.Must(c.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: w.kind, RequestPayload: []byte(payload)}))(t).Task.Request.RequestID
	task := harness.Must(c.TaskGet(t.Context(), contracts.GetTask{RequestID: id, Wait: contracts.Duration(harness.Patience)}))(t).Task
	if task.State != contracts.TaskDone {
		t.Fatalf("the task of %s is %s", w.kind, task.State)
	}
	return task
}

func (w worker) works(t *testing.T, c *client.Client) {
	t.Helper()
	got := w.ask(t, c, w.payload).Result
	if strings.Join(strings.Fields(string(got.ResultPayload)), "") != w.result || got.ResultStatus != contracts.ResultOK {
		t.Errorf("%s gives %s %s %s", w.kind, got.ResultStatus, got.ResultPayload, got.Reason)
	}
}

func TestTheWorkers(t *testing.T) {
	built := t.TempDir()
	harness.Must(harness.Build(built, "examples/checksum"))(t)
	// tsc fails on any fault in the types.
	if out, err := exec.Command("../npm/node_modules/.bin/tsc", "-p", checkout+"/examples/typescript", "--outDir", built).CombinedOutput(); err != nil {
		t.Fatalf("tsc: %v\n%s", err, out)
	}

	s := harness.Start(t, 3)
	leader, others := s.Leader()
	c := s.Client(others...).In("shop")
	harness.Must(c.DomainCreate(t.Context(), contracts.CreateDomain{Name: "shop", Admin: "owner"}))(t)
	token := harness.Must(c.AgentCreate(t.Context(), contracts.CreateAgent{Name: "example"}))(t).Token
	ca := filepath.Join(built, "ca.pem")
	if status := harness.Shell(t, built, []string{"MOOT_ADDR=" + leader.URL(), "MOOT_TOKEN=" + s.Token}, "moot ca >ca.pem").Wait(); status != 0 {
		t.Fatalf("moot ca exits with %d", status)
	}
	start := func(w worker, token string) *harness.Process {
		return harness.Shell(t, checkout, []string{
			"BUILT=" + built, "MOOT_TOKEN=" + token, "MOOT_DOMAIN=shop", "MOOT_CA=" + ca, "NODE_EXTRA_CA_CERTS=" + ca,
			fmt.Sprintf("MOOT_ADDR=https://%s,https://%s,https://%s", leader.HTTP, others[0].HTTP, others[1].HTTP),
		}, w.line)
	}

	var running []*harness.Process
	for _, w := range workers {
		running = append(running, start(w, token))
	}
	readme := string(harness.Must(os.ReadFile(checkout + "/examples/README.md"))(t))
	for _, w := range workers {
		if !strings.Contains(readme, fmt.Sprintf("moot task submit %s '%s' --wait", w.kind, w.payload)) {
			t.Errorf("the README shows another task for %s", w.kind)
		}
		start(w, "moot_mistyped").Fails("token")
		w.works(t, c)
		for _, bad := range []string{`{"txt": "a"}`, `null`} {
			if task := w.ask(t, c, bad); task.Result.ResultStatus != contracts.ResultFailed || task.Attempt != 1 || !strings.Contains(task.Result.Reason, "has no text") {
				t.Errorf("%s gives %+v for %s, at attempt %d", w.kind, task.Result, bad, task.Attempt)
			}
		}
	}

	leader.Kill()
	for i, w := range workers {
		w.works(t, c)
		running[i].Stop()
	}
}
