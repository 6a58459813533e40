package moot

import (
	"runtime/debug"

	"github.com/moot/moot/node"
)

// Local is how a program on the same machine reaches a data folder's node.
type Local struct {
	URL        string // where the node listened last
	OwnerToken string // empty on a node that joined by an invite
	CA         []byte // the swarm's, as PEM
}

// FindLocal reads a data folder, whether or not its node runs. The error wraps
// [io/fs.ErrNotExist] if no node has run there.
func FindLocal(dataDir string) (Local, error) {
	local, err := node.FindLocal(dataDir)
	return Local(local), err
}

// DefaultDataDir is the data folder of a node that is given none: moot in the
// user's state folder.
func DefaultDataDir() (string, error) { return node.DefaultDataDir() }

// NewSecret makes a value for [Config.Secret].
func NewSecret() string { return node.NewSecret() }

// stamp is set by the linker in "make dist".
var stamp string

// Version is the release of moot in this program, as "make dist" stamped it or
// the Go toolchain recorded it.
func Version() string {
	if stamp != "" {
		return stamp
	}
	const module = "github.com/moot/moot"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if m.Path == module && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "devel"
}
