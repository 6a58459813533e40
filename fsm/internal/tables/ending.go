package tables

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
	"github.com/moot/moot/fsm/internal/timers"
)

const (
	maxPause = 5 * 60 * timers.Second // between two chunks
	// An upload lapses when so many checks in a row find no agent that reads files
	// at work, on this file or on one that is ahead of it.
	checkEvery  = 3 * timers.Second
	maxUnheeded = 3
	maxReading  = 30 * 60 * timers.Second
	// keepOutcome lasts as long as an idempotency key, whose repeat shows it.
	keepOutcome = 24 * 60 * 60 * timers.Second
)

// checkAt saves the upload, with its one timer due then, or with none for zero.
func (u *upload) checkAt(tx *store.Tx, due int64) {
	if u.due != 0 {
		timers.Timer{Due: u.due, Kind: timers.UploadCheck, ID: u.id}.Cancel(tx)
	}
	if u.due = due; due != 0 {
		timers.Timer{Due: due, Kind: timers.UploadCheck, ID: u.id}.Set(tx)
	}
	u.save(tx)
}

// Check is the callback of an upload's timer.
func Check(tx *store.Tx, id string) {
	switch u := load(tx, id); {
	case u == nil || u.due == 0 || u.due > tx.Now:
	case u.status == contracts.UploadReceiving:
		u.checkPause(tx)
	case u.status == contracts.UploadReading:
		u.checkReading(tx)
	default:
		uploads.Delete(tx, keyOf(id))
	}
}

// checkPause does not count the time in which the swarm was away, or in which the
// upload may have been waiting for its turn.
func (u *upload) checkPause(tx *store.Tx) {
	switch due := max(u.time, tx.Since) + maxPause; {
	case due > tx.Now:
		u.checkAt(tx, due)
	case reading.Get(tx, keyOf(u.name)) != nil:
		u.checkAt(tx, tx.Now+maxPause)
	default:
		u.abandon(tx)
	}
}

func (u *upload) checkReading(tx *store.Tx) {
	if u.unheeded++; tasks.AtWork(tx, contracts.AgentStructure) {
		u.unheeded = 0
	}
	switch {
	case u.unheeded >= maxUnheeded:
		u.lapse(tx, `no agent read the file, and nothing was kept: start a node without "--agents none", or if there is one see its log, and upload the file again`)
	case tx.Now-max(u.time, tx.Since) >= maxReading:
		u.lapse(tx, "the file was not read in 30 minutes, and nothing was kept: upload it again when the swarm is less busy")
	default:
		u.checkAt(tx, tx.Now+checkEvery)
	}
}

func (u *upload) lapse(tx *store.Tx, cause string) {
	u.fail(tx, contracts.UploadLapsed, contracts.ErrConflict, cause)
	tasks.Withdraw(tx, contracts.AgentStructure, contracts.EventUploadComplete.Name(), u.name, "the upload lapsed")
}

// abandon ends an upload that was never finished.
func (u *upload) abandon(tx *store.Tx) {
	count(tx, open, keyOf(u.account), -1)
	u.checkAt(tx, 0)
	uploads.Delete(tx, keyOf(u.id))
	Free(tx, u.id)
}

func (u *upload) endReading(tx *store.Tx) {
	count(tx, open, keyOf(u.account), -1)
	reading.Delete(tx, keyOf(u.name))
	tx.WakeAll(turnOf(tx, u.name))
}

// fail ends an upload that is being read, and keeps only the cause.
func (u *upload) fail(tx *store.Tx, status contracts.UploadStatus, code contracts.Code, cause string) {
	u.endReading(tx)
	outcome := upload{id: u.id, name: u.name, dataType: u.dataType, account: u.account, status: status, due: u.due, code: code, cause: cause}
	outcome.checkAt(tx, tx.Now+keepOutcome)
	Free(tx, u.id)
}

func settle(tx *store.Tx, c *ops.Call, in *contracts.SettleTable) (*store.Empty, error) {
	u, err := find(tx, &c.Caller, in.Name, in.Upload)
	switch {
	case err != nil:
		return nil, err
	case in.Refusal == "":
		if describe(tx, in); u.status == contracts.UploadReading {
			u.publish(tx, c)
		}
	case u.status == contracts.UploadReady:
		return nil, contracts.ErrConflict.Errorf("the file is version %d of table %q already, and cannot be refused: delete the table", u.version, u.name)
	case in.TooLarge:
		u.fail(tx, contracts.UploadRefused, contracts.ErrTooLarge, in.Refusal)
	default:
		u.fail(tx, contracts.UploadRefused, contracts.ErrInvalid, in.Refusal)
	}
	return &store.Empty{}, nil
}

// publish makes an upload the newest version of its table.
func (u *upload) publish(tx *store.Tx, c *ops.Call) {
	u.endReading(tx)
	u.status, u.unheeded = contracts.UploadReady, 0
	u.checkAt(tx, 0)
	h := heads.Get(tx, keyOf(u.name))
	if h == nil {
		h = &head{}
		count(tx, tally, nil, 1)
	}
	if h.uploads = append(h.uploads, u.id); len(h.uploads) > contracts.MaxTableVersions {
		discard(tx, h.uploads[0])
		h.uploads = h.uploads[1:]
	}
	heads.Put(tx, keyOf(u.name), h)
	numbers.Put(tx, keyOf(u.name), &store.Count{N: int64(u.version)})
	u.seal(c).Append(tx, contracts.LedgerTableUploaded, u.account, u.name,
		ops.Object{}.Number("version", int64(u.version)).TextIfAny("data_type", u.dataType).Number("bytes", u.bytes).Text("digest", u.digest))
}

func (u *upload) seal(c *ops.Call) ledger.Seal {
	return ledger.Seal{DataTypes: contracts.DataTypes{u.dataType}, Seed: string(c.Seed[:])}
}

// discard removes a version, but for its place in its table's head.
func discard(tx *store.Tx, id string) {
	uploads.Delete(tx, keyOf(id))
	shapes.Delete(tx, keyOf(id))
	reports.Delete(tx, keyOf(id))
	Free(tx, id)
}

func remove(tx *store.Tx, c *ops.Call, in *contracts.DeleteTable) (*store.Count, error) {
	h := visible(tx, &c.Caller, in.Name)
	if h == nil {
		return nil, noTable(in.Name)
	}
	newest := h.newest(tx)
	tx.Emit(newest.event(c, contracts.EventTableDeleted, ops.Object{}.Text("table", in.Name).Number("version", int64(newest.version))))
	for _, id := range h.uploads {
		discard(tx, id)
	}
	heads.Delete(tx, keyOf(in.Name))
	count(tx, tally, nil, -1)
	newest.seal(c).Append(tx, contracts.LedgerTableDeleted, c.Caller.Account, in.Name, ops.Object{}.Number("version", int64(newest.version)))
	return &store.Count{N: int64(newest.version)}, nil
}

func showRemoved(_ *store.Tx, _ *ops.Call, in *contracts.DeleteTable, last *store.Count) (*contracts.DeletedTable, error) {
	return &contracts.DeletedTable{Name: in.Name, Version: uint64(last.N)}, nil
}
