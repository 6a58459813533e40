package moot

import (
	"context"
	"io"
	"time"

	"github.com/moot/moot/node"
)

// Backup describes a backup, which the client's SwarmBackup gives as a stream.
// A backup holds the swarm's secret and all its data, and is not encrypted.
type Backup struct {
	Format  int       `json:"format"`  // the version of its format
	Release string    `json:"release"` // of the node that wrote it
	Time    time.Time `json:"time"`    // it has all that was acknowledged before
	Index   uint64    `json:"index"`   // the last log entry in it
}

// SaveBackup writes a backup to a new file that only its owner can read. The
// file appears whole and checked, or not at all. If path exists, the error
// wraps [io/fs.ErrExist].
func SaveBackup(path string, backup io.Reader) (Backup, error) {
	saved, err := node.SaveBackup(path, backup)
	return Backup(saved), err
}

// CheckBackup reads a backup to its end, and fails if it is damaged, cut short,
// or of a format that this release does not know.
func CheckBackup(backup io.Reader) (Backup, error) {
	checked, err := node.CheckBackup(backup)
	return Backup(checked), err
}

// Incarnation is a swarm as [Restore] or [Recover] leave it: one voter, which
// [Start] runs, and which the members of before cannot talk to. The CA and the
// tokens still work, and the owner has one more, in owner.token. All leases and
// invites have ended, and fences and state versions go on from the time in
// microseconds.
type Incarnation struct {
	DataDir  string   `json:"data"`               // as an absolute path
	Index    uint64   `json:"index"`              // the last log entry that it took over
	Kept     string   `json:"kept,omitempty"`     // after a recovery, the data folder as it was
	Warnings []string `json:"warnings,omitempty"` // for the operator to read
}

// Restore makes a new incarnation from a backup, in a folder that is missing or
// empty. If it fails, it leaves no node there.
func Restore(ctx context.Context, backup io.Reader, dataDir string) (Incarnation, error) {
	made, err := node.Restore(ctx, backup, dataDir)
	return Incarnation(made), err
}

// Recover makes a new incarnation from the folder of a stopped member, for a
// swarm that has lost its quorum for good. It takes over the member's whole log,
// whose last writes may never have been acknowledged. It refuses if it can reach
// a leader that has a quorum. After a failure or a crash, the folder is that of
// either the old member or the new.
func Recover(ctx context.Context, dataDir string) (Incarnation, error) {
	made, err := node.Recover(ctx, dataDir)
	return Incarnation(made), err
}

// Survivor is the end of a stopped member's log. The best one to [Recover] has
// the highest Term and, among those, the highest Index.
type Survivor struct {
	Term  uint64 `json:"term"`
	Index uint64 `json:"index"`
}

// Examine reads the folder of a stopped member, and changes none of its data.
func Examine(dataDir string) (Survivor, error) {
	found, err := node.Examine(dataDir)
	return Survivor(found), err
}

// ReplaceOwnerToken ends all the tokens of the account "owner", and gives a new
// one, which it also writes to owner.token in dataDir. It needs no token, but a
// member's data folder, and a swarm that runs. That member may be running too.
func ReplaceOwnerToken(ctx context.Context, dataDir string) (string, error) {
	return node.ReplaceOwnerToken(ctx, dataDir)
}
