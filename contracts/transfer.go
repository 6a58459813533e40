package contracts

import "cmp"

// The operations that move a domain between swarms, as a bundle: see [BundleHeader].
// domain.import takes the bundle beside its input, so it is no call of a [Caller]:
// the client makes it of the steps that begin with [DomainBeginImport].
var (
	DomainExport = declareStream[Empty]("domain.export", 0, MayResetDomain, "application/jsonl",
		"Write the domain's tables and knowledge as a bundle, which another swarm can import.")
	DomainImport = declare[ImportDomain, ImportedDomain]("domain.import", write|swarmWide|byNode, MayImportDomain,
		"Make a new domain from a bundle, and name its first admin.")
)

// The steps of domain.export and domain.import. A token that is narrowed to one of
// those may take its steps.
var (
	DomainBeginExport = declare[Empty, BundleHeader]("domain.begin_export", write|shrinks, MayResetDomain,
		"Put an export on record, and give its bundle's first line.")
	DomainReadExport = declare[ReadExport, BundlePage]("domain.read_export", read, MayResetDomain,
		"Read some of the records of a bundle, but for its chunks.")
	DomainBeginImport = declare[ImportDomain, Import]("domain.begin_import", write|swarmWide, MayImportDomain,
		"Begin an import whose records the caller sends itself.")
	DomainPutImport = declare[PutImport, Empty]("domain.put_import", write|swarmWide, MayImportDomain,
		"Send the next records of an import.")
	DomainFinishImport = declare[FinishImport, ImportedDomain]("domain.finish_import", write|swarmWide, MayImportDomain,
		"Make a domain of an import whose records have all been sent.")
	DomainCancelImport = declare[Import, Empty]("domain.cancel_import", write|swarmWide|shrinks, MayImportDomain,
		"Give up an import, and remove what was sent.")
)

// The ledger's entries about bundles.
var (
	LedgerDomainExported = ledgerKind("domain_exported", "An admin began an export of the domain that is the subject.")
	LedgerDomainImported = ledgerKind("domain_imported", "The domain that is the subject was made from a bundle. The detail has from, records and sha256.")
)

// ImportDomain is the input of domain.import. Over HTTP it is the query, and the
// bundle is the body.
type ImportDomain struct {
	Name  string `json:"name" help:"The new domain's name: letters, digits and . _ -."`
	Admin string `json:"admin" help:"The person who is its first admin."`
}

func (in *ImportDomain) prepare() error { return (*CreateDomain)(in).prepare() }

// ImportedDomain is the output of domain.import. It tells nothing of the content.
type ImportedDomain struct {
	Domain  Domain `json:"domain" help:"The new domain."`
	Records int64  `json:"records" help:"The number of the bundle's records."`
}

// ReadExport is the input of domain.read_export.
type ReadExport struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
}

func (in *ReadExport) prepare() error { return checkText("after", in.After) }

// BundlePage is the output of domain.read_export. Each is read at its own time.
type BundlePage struct {
	Records []BundleRecord `json:"records" help:"The records, in a bundle's order."`
	Next    string         `json:"next,omitzero" help:"Pass it as after to get the next page. Absent on the last one."`
}

// Import is a bundle on its way to being a domain. It is dropped after 5 minutes without a record.
type Import struct {
	ID string `json:"id" help:"The import's id."`
}

func (in *Import) prepare() error { return CheckName("id", in.ID) }

// MaxImportRecords is how many records one domain.put_import takes.
const MaxImportRecords = 200

// PutImport is the input of domain.put_import.
type PutImport struct {
	ID      string         `json:"id" help:"The import's id."`
	Offset  int64          `json:"offset,omitzero" help:"How many records were sent before these."`
	Records []BundleRecord `json:"records" help:"1 to 200 records. A contract comes alone."`
}

func (in *PutImport) prepare() error {
	if len(in.Records) == 0 || len(in.Records) > MaxImportRecords {
		return ErrInvalid.Errorf("records has %d: give 1 to %d", len(in.Records), MaxImportRecords)
	}
	for i := range in.Records {
		err := in.Records[i].check()
		if err == nil && in.Records[i].Contract != nil && len(in.Records) > 1 {
			err = ErrInvalid.Errorf("a contract comes with other records: send it alone")
		}
		if err != nil {
			return in.Fault(i, err)
		}
	}
	return CheckName("id", in.ID)
}

// Fault names the bundle's line in the refusal of one of the records.
// It is for moot's own packages, and promises nothing.
func (in *PutImport) Fault(record int, err error) error {
	const headerLines = 1
	problem := AsError(err)
	return problem.Code.Errorf("line %d of the bundle: %s", in.Offset+int64(record)+1+headerLines, problem.Detail)
}

// FinishImport is the input of domain.finish_import.
type FinishImport struct {
	ID      string       `json:"id" help:"The import's id."`
	Header  BundleHeader `json:"header" help:"The bundle's first line."`
	Records int64        `json:"records,omitzero" help:"How many records were sent."`
	SHA256  string       `json:"sha256,omitzero" help:"The bundle's checksum, for the ledger."`
}

func (in *FinishImport) prepare() error {
	return cmp.Or(CheckName("id", in.ID), in.Header.check(), optionalName("sha256", in.SHA256))
}

// wholeTransfer gives the operation of which op is a step, or nil.
func wholeTransfer(op *Operation) *Operation {
	switch op {
	case DomainBeginExport.Operation, DomainReadExport.Operation:
		return DomainExport.Operation
	case DomainBeginImport.Operation, DomainPutImport.Operation, DomainFinishImport.Operation, DomainCancelImport.Operation:
		return DomainImport.Operation
	}
	return nil
}
