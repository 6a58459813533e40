package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// faultyPut wraps the handler of state.put, and panics after that has written.
const faultyPut = `
func put(tx *store.Tx, c *ops.Call, in *contracts.PutState) (*store.Count, error) {
	out, err := soundPut(tx, c, in)
	if string(in.Value) == "13" {
		panic("an unlucky number")
	}
	return out, err
}
`

// buildWithAFaultyHandler has the compiler read another source for one file.
func buildWithAFaultyHandler(t *testing.T) string {
	dir, file := t.TempDir(), must(filepath.Abs("../../fsm/internal/state/state.go"))(t)
	source, overlay := filepath.Join(dir, "state.go"), filepath.Join(dir, "overlay.json")
	text := strings.Replace(string(must(os.ReadFile(file))(t)), "\nfunc put(", "\nfunc soundPut(", 1) + faultyPut
	if err := errors.Join(
		os.WriteFile(source, []byte(text), 0o600),
		os.WriteFile(overlay, fmt.Appendf(nil, `{"Replace":{%q:%q}}`, file, source), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	return must(harness.Build(dir, "cmd/moot", "-overlay", overlay))(t)
}

func TestAHandlerPanicsAndTheSwarmLives(t *testing.T) {
	t.Parallel()
	binary := buildWithAFaultyHandler(t)
	s, flags := foundTogether(t, 3)
	s.Binary = binary
	for _, n := range s.Nodes {
		n.Launch(flags...)
	}
	s.Nodes[0].AwaitReady()
	s.Token = s.Nodes[0].OwnerToken()
	s.AwaitVoters(3)

	call := func(input string) contracts.Call {
		return contracts.Call{Domain: contracts.DefaultDomain, Op: "state.put", Input: json.RawMessage(input)}
	}
	replies := must(s.Client().Caller().CallAll(t.Context(), []contracts.Call{
		call(`{"key":"k","value":1}`), call(`{"key":"k","value":13}`), call(`{"key":"next","value":2}`),
	}))(t)
	if replies[0].Error != nil || replies[1].Error == nil || replies[1].Error.Code != contracts.ErrInternal || replies[2].Error != nil {
		t.Fatalf("the replies are %+v", replies)
	}
	s.AwaitEqualStates()
	for _, n := range s.Nodes {
		if !strings.Contains(n.Output(), "an unlucky number") {
			t.Errorf("%s does not log the fault", n.Name)
		}
		n.Kill()
	}

	// The entry is still in the log, and panics again when it is replayed.
	restartAll(s, flags...)
	has(t, s.Client(), "k", "1")
	has(t, s.Client(), "next", "2")
	s.AwaitEqualStates()
}
