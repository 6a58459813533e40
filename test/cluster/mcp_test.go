package cluster

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestMCPOnStdioKeepsItsLeasesThroughTheLossOfItsNode(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	leader, others := s.Leader()
	owner := s.Client(others...)
	id := submit(t, owner, "review")

	server := exec.Command(harness.Binary, "mcp", "--as", "coder", "--lease", "6s", "--addr", strings.Join([]string{leader.URL(), others[0].URL(), others[1].URL()}, ","))
	server.Env = []string{"HOME=" + t.TempDir(), "MOOT_TOKEN=" + s.Token}
	session := must(sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: server, TerminateDuration: harness.Patience}, nil))(t)
	defer session.Close()
	call := func(tool, input string) string {
		t.Helper()
		got := must(session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(input)}))(t)
		text := got.Content[0].(*sdk.TextContent).Text
		if got.IsError || strings.Contains(text, "leases_lost") {
			t.Fatalf("%s gave %s", tool, text)
		}
		return text
	}
	task := func() contracts.Task {
		return must(owner.TaskGet(t.Context(), contracts.GetTask{RequestID: id}))(t).Task
	}
	call("task_claim", `{"types":["review"]}`)

	leader.Kill()
	call("lock_acquire", `{"name":"main"}`)
	held := task()
	harness.Eventually(t, "a renewal at another node", func() error {
		if now := task(); now.Holder != "coder" || now.Fence != held.Fence || !now.LeaseExpiresAt.After(held.LeaseExpiresAt) {
			return fmt.Errorf("the task is %+v", now)
		}
		return nil
	})

	if err := session.Close(); err != nil {
		t.Fatalf("the server ended with %v", err)
	}
	locks := must(owner.LockList(t.Context(), contracts.ListLocks{}))(t).Items
	tokens := must(owner.TokenList(t.Context(), contracts.ListTokens{Account: "coder"}))(t).Items
	if got := task(); got.State != contracts.TaskQueued || got.Attempt != 0 || len(locks)+len(tokens) != 0 {
		t.Errorf("it has left the task %+v, the locks %+v and the tokens %+v", got, locks, tokens)
	}
}
