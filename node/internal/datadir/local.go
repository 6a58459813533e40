package datadir

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// OwnerTokenFile holds the first token as plain text, for scripts to read.
const OwnerTokenFile = "owner.token"

// API is how a client on the same machine reaches the folder's node.
type API struct {
	URL string `json:"url"`
	CA  []byte `json:"ca,omitempty"` // PEM
	// Cluster is the node's cluster port, for whoever holds the folder.
	Cluster string `json:"cluster,omitempty"`
}

var apiRecord = Record[API]{File: "api", Remedy: "restart the node, which writes it again"}

// SaveAPI publishes the node's address to client commands.
func (d *Dir) SaveAPI(api API) error { return apiRecord.Save(d, api) }

// ReadAPI gives the address at which the node of the folder at path listened
// last. It takes no lock. The error wraps fs.ErrNotExist if no node has run there.
func ReadAPI(path string) (API, error) {
	api, found, err := apiRecord.read(path)
	if err == nil && !found {
		err = noNodeError(path)
	}
	return api, err
}

type noNodeError string

func (e noNodeError) Error() string {
	return fmt.Sprintf(`no node has run in %s: start one with "moot node", or name one with --addr`, string(e))
}

func (noNodeError) Unwrap() error { return fs.ErrNotExist }

// SaveOwnerToken writes OwnerTokenFile.
func (d *Dir) SaveOwnerToken(token string) error {
	return d.WriteFile(OwnerTokenFile, []byte(token+"\n"))
}

// ReadOwnerToken reads OwnerTokenFile in the folder at path. It takes no lock.
// The error wraps fs.ErrNotExist if there is no such file.
func ReadOwnerToken(path string) (string, error) {
	path = filepath.Join(path, OwnerTokenFile)
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("read the owner's token: %w", err)
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	if token == "" {
		return "", fmt.Errorf("%s is empty: put the owner's token back, or give a token with --token", path)
	}
	return token, nil
}
