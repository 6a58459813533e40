// Package lifecycle deals with a domain as a whole: its reset, the carry-over of
// what people had confirmed, and its export and import.
//
// No call sees a domain in part. One that is being reset is closed, and one that
// is being imported has a number and no name.
//
// The package makes no compatibility promise.
package lifecycle

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
)

// Register adds the area's operations.
func Register(r *ops.Registry) {
	ops.Write(r, contracts.DomainReset, beginReset, showReset)
	ops.Linger(r, contracts.DomainReset, awaitReset)

	ops.Read(r, contracts.DomainListCarryover, listSources)
	ops.Read(r, contracts.DomainGetCarryover, listCarried)
	ops.Write(r, contracts.DomainChooseCarryover, choose, showChosen)
	ops.Linger(r, contracts.DomainChooseCarryover, awaitMatch)
	ops.Read(r, contracts.CarryoverPending, listPending)
	ops.Write(r, contracts.CarryoverSettle, settle, ops.NoAnswer)

	ops.Write(r, contracts.DomainBeginExport, beginExport, showHeader)
	ops.Read(r, contracts.DomainReadExport, readExport)
	ops.Write(r, contracts.DomainBeginImport, beginImport, showImport)
	ops.Write(r, contracts.DomainPutImport, putImport, ops.NoAnswer)
	ops.Ask(r, contracts.DomainPutImport, askImport)
	ops.Write(r, contracts.DomainFinishImport, finishImport, showImported)
	ops.Write(r, contracts.DomainCancelImport, cancelImport, ops.NoAnswer)
}

// unlimited refuses an admin who could destroy, or learn of, what is hidden from them.
func unlimited(p *ops.Principal) error {
	if len(p.AllowedTypes) > 0 {
		return contracts.ErrDenied.Errorf("%q is limited to the data types %q, and this concerns the whole domain: ask an admin who is not", p.Account, p.AllowedTypes)
	}
	return nil
}
