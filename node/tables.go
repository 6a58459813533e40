package node

import (
	"context"

	"github.com/moot/moot/contracts"
)

// uploadWithoutFile answers a table.upload that came as a call, which cannot carry a file.
func uploadWithoutFile(context.Context, *contracts.UploadTable) (*contracts.OneTable, error) {
	return nil, contracts.ErrInvalid.Errorf(
		`table.upload takes a file, and so fits no batch: use "moot table upload FILE", or PUT /v1/{domain}/table.upload?name=NAME with the file as the body`)
}
