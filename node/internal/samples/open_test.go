package samples

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
)

func TestEverySampleStillOpens(t *testing.T) {
	current := currentSample(t)
	if *update {
		t.Run("write", func(t *testing.T) { writeSample(t, current) })
	}
	if _, err := os.Stat(current); err != nil {
		t.Fatalf("%v: run go test ./node/internal/samples -update", err)
	}
	for _, path := range must(filepath.Glob("testdata/*.zip"))(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			content := must(os.ReadFile(path))(t)
			sample := must(zip.NewReader(bytes.NewReader(content), int64(len(content))))(t)
			var stored values
			check(t, json.Unmarshal(must(fs.ReadFile(sample, valuesPart))(t), &stored))
			if filepath.ToSlash(path) == current {
				t.Run("has every kind of record", func(t *testing.T) { hasEveryRecord(t, sample) })
			}
			for name, open := range map[string]func(*testing.T, fs.FS, values){"folder": openFolder, "backup": openBackup, "bundle": openBundle} {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					open(t, sample, stored)
				})
			}
		})
	}
}

// startThen sets the clock to the sample's time, at which nothing has run out.
func startThen(t *testing.T, dir string, stored values) user {
	return start(t, moot.Config{DataDir: dir, Name: "sample", Capacity: map[string]int{"gpu": 2}, Clock: clockAt(stored.Time).now, NoAgents: true})
}

func openFolder(t *testing.T, sample fs.FS, stored values) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, must(fs.Sub(sample, folderPart))(t)))
	u := startThen(t, dir, stored)
	for _, r := range stored.Reads {
		u.in(r.Domain).readBack(r)
	}

	late := u.in("late")
	bot := late.as(stored.Token)
	bot.do("lease.release", `{"fence": %s}`, bot.do("lock.list", `{}`).at("items.0.holders.0.fence"))
	asked := late.do("approval.list", `{}`)
	late.do("approval.decide", `{"id": %s, "plan_hash": %s, "approve": true}`, asked.at("items.0.id"), asked.at("items.0.plan_hash"))
	bot.do("approval.use", `{"id": %s, "action": "deploy", "plan": {"tag": "v1"}}`, asked.at("items.0.id"))
	bot.expect(bot.do("proposal.vote", `{"id": %s, "vote": "yes"}`, bot.do("proposal.list", `{}`).at("items.0.id")), "accepted", "true")
	carryOn(u, stored, bot.do("task.get", `{"request_id": "first"}`).at("task.fence"))
}

func openBackup(t *testing.T, sample fs.FS, stored values) {
	dir := t.TempDir()
	must(moot.Restore(t.Context(), bytes.NewReader(must(fs.ReadFile(sample, backupPart))(t)), dir))(t)
	u := startThen(t, dir, stored)
	ended := []string{"approval", "lock", "task", "proposal"} // by the restore, which also drops the invites and the members
	for _, r := range stored.Reads {
		if noun, _, _ := strings.Cut(r.Op, "."); noun != "invite" && noun != "reputation" && (r.Domain != "late" || !slices.Contains(ended, noun)) {
			u.in(r.Domain).readBack(r)
		}
	}

	bot := u.in("late").as(stored.Token)
	bot.expect(bot.do("approval.list", `{}`), "items.0.status", `"revoked"`)
	bot.do("lock.acquire", `{"name": "main", "wait": "1m"}`)
	claimed := bot.do("task.claim", `{"types": ["job"], "wait": "1m"}`)
	bot.expect(claimed, "tasks.0.request.request_payload", "[1]")
	carryOn(u, stored, claimed.at("tasks.0.fence"))
}

// carryOn finishes the work that was under way, and then lets ten years pass.
func carryOn(u user, stored values, fence string) {
	late := u.in("late")
	bot := late.as(stored.Token)
	bot.do("task.complete", `{"fence": %s}`, fence)
	bot.expect(bot.do("task.claim", `{"types": ["job"], "wait": "1m"}`), "tasks.0.request.request_id", `"second"`)
	if _, err := late.try("proposal.propose", `{"value": "red", "topic": "colour"}`); !errors.Is(err, contracts.ErrTopicDecided) {
		u.t.Errorf("a rival for a decided topic gives %v", err)
	}
	busy := u.in("busy")
	busy.expect(busy.do("task.get", `{"request_id": "part-999", "wait": "1m"}`), "task.state", `"canceled"`)
	busy.until("all findings are resolved", func() bool { return busy.do("finding.list", `{"open": true}`).at("items") == "[]" })
	busy.until("all traces are in the graph", func() bool { return busy.do("graph.get", `{"kinds": ["mcp_tool"]}`).at("relations.0.count") == "1000" })
	u.expect(u.in("resetting").do("domain.reset", `{"wait": "1m"}`), "done", "true")
	stop(u)

	u = start(u.t, moot.Config{DataDir: u.node.DataDir(), Name: "sample", Clock: clockAt(time.Now().AddDate(10, 0, 0)).now})
	late = u.in("late")
	if _, err := late.as(stored.Token).try("account.whoami", `{}`); !errors.Is(err, contracts.ErrUnauthenticated) {
		u.t.Errorf("a token that has run out gives %v", err)
	}
	u.until("the finished tasks are removed", func() bool {
		_, err := late.try("task.get", `{"request_id": "first"}`)
		return errors.Is(err, contracts.ErrNotFound)
	})
	u.expect(u.do("question.ask", question), "result.result_payload.rows", string(stored.Answer))
	u.expect(u.do("state.get", `{"key": "early"}`), "value", `{"z":1.50,"a":"é"}`)
	stop(u)
}

// stop also checks that the tables agree with each other.
func stop(u user) {
	u.t.Helper()
	check(u.t, u.node.Close())
	state := must(fsm.Open(fsm.Config{Dir: filepath.Join(u.node.DataDir(), "state")}))(u.t)
	check(u.t, errors.Join(state.Audit(), state.Close()))
}

func openBundle(t *testing.T, sample fs.FS, stored values) {
	u := start(t, moot.Config{DataDir: t.TempDir(), OwnerToken: ownerToken}).in("imported")
	bundle := bytes.NewReader(must(fs.ReadFile(sample, bundlePart))(t))
	must(u.DomainImport(t.Context(), contracts.ImportDomain{Name: "imported", Admin: "owner"}, bundle))(t)
	for _, r := range stored.Reads {
		if r.Domain == "default" && slices.Contains([]string{"document.get", "knowledge.tiers", "question_set.get"}, r.Op) {
			u.readBack(r)
		}
	}
	u.expect(u.do("question.ask", question), "result.result_payload.rows", string(stored.Answer))
}
