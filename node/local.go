package node

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/moot/moot/node/internal/datadir"
	"github.com/moot/moot/node/internal/identity"
)

// Local is how a program on the same machine reaches a folder's node.
type Local struct {
	URL        string
	OwnerToken string
	CA         []byte
}

// FindLocal reads what the node of a data folder left there for clients.
func FindLocal(dataDir string) (Local, error) {
	api, err := datadir.ReadAPI(dataDir)
	if err != nil {
		return Local{}, fmt.Errorf("find the node of %s: %w", dataDir, err)
	}
	token, err := ReadOwnerToken(dataDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Local{}, err
	}
	return Local{URL: api.URL, OwnerToken: token, CA: api.CA}, nil
}

// ReadOwnerToken reads the first token, which only founders have.
func ReadOwnerToken(dataDir string) (string, error) { return datadir.ReadOwnerToken(dataDir) }

// DefaultDataDir is the user's state folder for moot.
func DefaultDataDir() (string, error) { return datadir.Default() }

// NewSecret makes a swarm's secret.
func NewSecret() string { return identity.NewSecret().Text() }

// CheckFree gives the error of Start if another node has the folder.
func CheckFree(dataDir string) error {
	if _, err := datadir.ReadAPI(dataDir); err != nil {
		return nil //nolint:nilerr // no node has run there
	}
	dir, err := datadir.Open(dataDir)
	if err != nil {
		return err
	}
	return dir.Close()
}
