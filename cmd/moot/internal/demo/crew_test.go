package demo

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/moot/moot/contracts"
)

func TestTheCountFindsEveryKindOfFault(t *testing.T) {
	c := newCrew(6)
	done := func(id, path string, fence uint64, stored int) contracts.Task {
		c.accept(id, fence)
		c.computed[fence] = digest{Lines: 1}
		return contracts.Task{
			Request: contracts.Request{RequestID: id, RequestPayload: json.RawMessage(path)}, State: contracts.TaskDone, Fence: fence,
			Result: &contracts.Result{ResultPayload: fmt.Appendf(nil, `{"lines":%d}`, stored)},
		}
	}
	c.accept("accepted twice", 9)
	listed := []contracts.Task{
		done("good", `"a"`, 1, 1),
		done("wrong result", `"b"`, 2, 7),
		done("accepted twice", `"c"`, 3, 1),
		done("submitted twice", `"d"`, 4, 1), done("its twin", `"d"`, 5, 1),
		{Request: contracts.Request{RequestID: "stuck"}, State: contracts.TaskQueued},
	}
	got := c.count([]string{"good", "wrong result", "accepted twice", "submitted twice", "stuck", "vanished"}, listed)
	if want := (Counts{Submitted: 6, Done: 3, Lost: 3, DoneTwice: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAHugeFolderIsSampled(t *testing.T) {
	folder := t.TempDir()
	if _, err := writeSamples(folder, mostFiles+1); err != nil {
		t.Fatal(err)
	}
	large := filepath.Join(folder, "a-large-one")
	if err := os.WriteFile(large, make([]byte, maxFileBytes+1), 0o600); err != nil {
		t.Fatal(err)
	}
	if paths := findFiles(folder, ""); len(paths) != mostFiles || paths[0] == large {
		t.Errorf("got %d files, the first being %s", len(paths), paths[0])
	}
}
