package tables

import (
	"cmp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

func list(tx *store.Tx, c *ops.Call, in *contracts.ListTables) (*contracts.Page[contracts.TableSummary], error) {
	pager := ops.NewPager[contracts.TableSummary](in.Limit)
	for _, h := range heads.After(tx, nil, store.Parts(in.After)) {
		u := h.newest(tx)
		if !allowed(&c.Caller, u.dataType) {
			continue
		}
		s, size := shapes.Get(tx, keyOf(u.id)), 256+ops.TextSize(u.name, u.dataType, u.account)
		for _, col := range s.columns {
			size += 32 + ops.TextSize(col.name, string(col.kind), col.unit)
		}
		item := contracts.TableSummary{
			Name: u.name, Version: u.version, DataType: u.dataType, Upload: u.id, Rows: s.rows, Columns: s.show(),
			Bytes: u.bytes, UploadedBy: u.account, UploadedAt: ops.Time(u.time),
		}
		if !pager.Add(item, u.name, size) {
			break
		}
	}
	return pager.Page(), nil
}

// find gives the version that an upload made, or to a built-in agent the file that is to become one.
func find(tx *store.Tx, p *ops.Principal, name, id string) (*upload, error) {
	u := load(tx, id)
	if u != nil && u.name == name && allowed(p, u.dataType) &&
		(u.status == contracts.UploadReading && p.Builtin || u.status == contracts.UploadReady && visible(tx, p, name) != nil) {
		return u, nil
	}
	return nil, contracts.ErrNotFound.Errorf("there is no table %q with a version from upload %q: table.get shows the versions that are kept", name, id)
}

func get(tx *store.Tx, c *ops.Call, in *contracts.GetTable) (*contracts.OneTable, error) {
	if in.Upload != "" {
		u, err := find(tx, &c.Caller, in.Name, in.Upload)
		if err != nil {
			return nil, err
		}
		return &contracts.OneTable{Table: u.show(tx, &c.Caller)}, nil
	}
	h := visible(tx, &c.Caller, in.Name)
	if h == nil {
		return nil, noTable(in.Name)
	}
	newest := h.newest(tx)
	for _, id := range h.uploads {
		if u := load(tx, id); u.version == cmp.Or(in.Version, newest.version) && allowed(&c.Caller, u.dataType) {
			return &contracts.OneTable{Table: u.show(tx, &c.Caller)}, nil
		}
	}
	return nil, contracts.ErrNotFound.Errorf("table %q has no version %d: the newest is %d, and only the last %d are kept",
		in.Name, in.Version, newest.version, contracts.MaxTableVersions)
}

func getChunk(tx *store.Tx, c *ops.Call, in *contracts.GetChunk) (*contracts.Chunk, error) {
	u, err := find(tx, &c.Caller, in.Name, in.Upload)
	if err != nil {
		return nil, err
	}
	if in.Index >= u.chunks {
		return nil, contracts.ErrNotFound.Errorf("the file has no chunk %d: give 0 to %d", in.Index, u.chunks-1)
	}
	return &contracts.Chunk{Data: u.chunk(tx, in.Index)}, nil
}
