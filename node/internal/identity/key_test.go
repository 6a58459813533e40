package identity

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/moot/moot/node/internal/datadir"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openDir(t *testing.T) *datadir.Dir {
	t.Helper()
	dir, err := datadir.Open(t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, dir.Close()) })
	return dir
}

func TestKeyAndSwarmSurviveARestart(t *testing.T) {
	dir := openDir(t)
	if _, found, err := LoadSwarm(dir); found || err != nil {
		t.Fatalf("a new folder has a swarm: %v, %v", found, err)
	}
	key, err := OpenKey(dir)
	must(t, err)
	want := Swarm{Secret: NewSecret(), Incarnation: NewIncarnation(), Founders: []string{key.ID(), NewKey().ID()}}
	must(t, want.Save(dir))

	again, err := OpenKey(dir)
	must(t, err)
	if again.ID() != key.ID() || len(key.ID()) != 26 {
		t.Errorf("the id went from %s to %s", key, again)
	}
	if got, found, err := LoadSwarm(dir); !found || err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("LoadSwarm() = %v, %v, %v", got, found, err)
	}
}

func TestMemberNeverGetsANewKey(t *testing.T) {
	for name, harm := range map[string]func(string) error{
		"deleted": os.Remove,
		"cut":     func(path string) error { return os.Truncate(path, 20) },
	} {
		dir := openDir(t)
		_, err := OpenKey(dir)
		must(t, err)
		must(t, Swarm{Secret: NewSecret()}.Save(dir))
		path := filepath.Join(dir.Path(), "node.key")
		must(t, harm(path))
		_, err = OpenKey(dir)
		if damaged, ok := errors.AsType[*datadir.DamagedError](err); !ok || damaged.Path != path || !strings.Contains(err.Error(), "join") {
			t.Errorf("%s key: %v", name, err)
		}
	}
}

func TestFoundersAgreeOnlyOnTheSameList(t *testing.T) {
	abc := FoundingIncarnation([]string{"a", "b", "c"})
	if FoundingIncarnation([]string{"c", "a", "b"}) != abc {
		t.Error("the order matters")
	}
	if FoundingIncarnation([]string{"a", "b", "d"}) == abc || FoundingIncarnation([]string{"ab", "c"}) == abc {
		t.Error("another list gives the same incarnation")
	}
}
