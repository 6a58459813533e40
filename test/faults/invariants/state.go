package invariants

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// register is one key of the private state.
type register struct {
	value   string // empty if there is none
	version uint64 // the last that the key had
	vague   bool   // a put without an answer set the version, which is this or more
}

func (r register) mayBeAt(version uint64) bool {
	if r.value == "" {
		return version == 0
	}
	return version == r.version || r.vague && version > r.version
}

func (r register) allows(ifVersion *uint64) bool { return ifVersion == nil || r.mayBeAt(*ifVersion) }

// explains reports whether a write could be refused so. Fences are the locks' matter.
func (r register) explains(code contracts.Code, ifVersion *uint64) bool {
	return code != contracts.ErrConflict || !r.allows(ifVersion) || r.vague && r.value != "" && ifVersion != nil
}

func checkState(h history.History, report Report) {
	keys := objects[register]{}
	for _, c := range history.Of(h, contracts.StateGet) {
		if c.In.Stale || c.Outcome() == history.Unknown {
			continue
		}
		value := string(c.Out.Value)
		keys.add(c.In.Key, c.Call, func(r register) (register, bool) {
			if c.Err != nil {
				return r, r.value == ""
			}
			return register{value: value, version: c.Out.Version}, r.value == value && r.mayBeAt(c.Out.Version)
		})
	}
	for _, c := range history.Of(h, contracts.StatePut) {
		value := string(c.In.Value)
		keys.add(c.In.Key, c.Call, func(r register) (register, bool) {
			switch {
			case c.Outcome() == history.Done:
				return register{value: value, version: c.Out.Version}, r.allows(c.In.IfVersion) && c.Out.Version > r.version
			case c.Outcome() == history.Refused:
				return r, r.explains(c.Code(), c.In.IfVersion)
			case r.allows(c.In.IfVersion):
				return register{value, r.version + 1, true}, true
			}
			return r, true
		})
	}
	for _, c := range history.Of(h, contracts.StateDelete) {
		keys.add(c.In.Key, c.Call, func(r register) (register, bool) {
			switch {
			case c.Outcome() == history.Done:
				return register{version: r.version}, r.allows(c.In.IfVersion) && c.Out.Deleted == (r.value != "")
			case c.Outcome() == history.Refused:
				return r, r.explains(c.Code(), c.In.IfVersion)
			case r.allows(c.In.IfVersion):
				return register{version: r.version}, true
			}
			return r, true
		})
	}
	keys.linearize(report)
}
