package keyring

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/datadir"
)

func accepts(r Ring, key Key) bool {
	return slices.ContainsFunc(r.Accepted(), func(k Key) bool { return same(k, key) })
}

// Three rotations run at once, each step reaching the members in any order, while
// members also share their rings, and one is away.
func TestMembersHearEachOtherThroughRotationsThatRunAtOnce(t *testing.T) {
	const members = 4
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		var rings [members]Ring
		type rotation struct {
			key  Key
			todo []int // members, for all three steps in turn
		}
		running := make([]*rotation, 3)
		for i := range running {
			running[i] = &rotation{todo: slices.Concat(random.Perm(members), random.Perm(members), random.Perm(members))}
		}
		for len(running) > 0 {
			r := running[random.IntN(len(running))]
			if r.key.Serial == 0 {
				r.key = rings[random.IntN(members)].Next()
			}
			step := []func(Key) Ring{Only, Sending, Accepting}[(len(r.todo)-1)/members]
			rings[r.todo[0]], r.todo = rings[r.todo[0]].Merge(step(r.key)), r.todo[1:]
			running = slices.DeleteFunc(running, func(r *rotation) bool { return len(r.todo) == 0 })
			if a, b := random.IntN(members), random.IntN(members); random.IntN(4) == 0 {
				rings[a] = rings[a].Merge(rings[b])
			}
			for _, from := range rings {
				for _, to := range rings {
					if !accepts(to, from.Send) || !to.sound() {
						t.Fatalf("seed %d: %v does not accept %v", seed, to, from.Send)
					}
				}
			}
		}
		var away Ring
		for _, ring := range rings {
			if !ring.Settled() || accepts(ring, Key{}) || !ring.equal(rings[0]) || !away.Merge(ring).equal(ring) || !ring.Merge(away).equal(ring) {
				t.Fatalf("seed %d: the rings end as %v", seed, rings)
			}
		}
	}
}

func TestRotationsThatAreGivenUpDoNotPileUp(t *testing.T) {
	var ring Ring
	for range 20 {
		ring = ring.Merge(Accepting(ring.Next()))
	}
	if len(ring.Later) != maxOffered || !accepts(ring, Key{}) || ring.Later[maxOffered-1].Serial != 20 {
		t.Errorf("the ring is %v", ring)
	}
	if key := ring.Later[0]; fmt.Sprintf("%x %#v", key, key) != key.ID()+" "+key.ID() {
		t.Error("printing a key shows more than its id")
	}
}

func TestARingIsOnDiskBeforeItIsUsed(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := datadir.Open(t.TempDir())
	must(err)
	defer dir.Close()
	keeper, err := Open(dir)
	must(err)
	var used []string
	keeper.Follow(func(ring Ring) {
		reopened, err := Open(dir)
		if must(err); !reopened.Ring().equal(ring) {
			t.Errorf("%v is in use, and %v on disk", ring, reopened.Ring())
		}
		used = append(used, ring.Send.ID())
	})
	key := keeper.Ring().Next()
	for _, step := range []Ring{Only(key), Only(key), {}} {
		_, err = keeper.Merge(step)
		must(err)
	}
	if !slices.Equal(used, []string{"first", key.ID()}) {
		t.Errorf("the keys in use were %v", used)
	}
	for _, bad := range []Ring{Only(Key{Serial: 9}), {Send: keeper.Ring().Next()}, Only(Key{Secret: key.Secret})} {
		if _, err := keeper.Merge(bad); !errors.Is(err, contracts.ErrInvalid) {
			t.Errorf("merging %v: %v", bad, err)
		}
	}
	must(os.WriteFile(filepath.Join(dir.Path(), record.File), []byte("{}"), 0o600))
	if _, err := Open(dir); !errors.As(err, new(*datadir.DamagedError)) {
		t.Errorf("opening a damaged file: %v", err)
	}
}
