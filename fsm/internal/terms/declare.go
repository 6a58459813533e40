package terms

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/proof"
)

// newSchemas is the basis of a verdict on the schemas of a contract.put.
const newSchemas = "schemas"

// Register adds the area's operations. wakeClaims has the parked claims of a
// request type decided again.
func Register(r *ops.Registry, wakeClaims func(tx *store.Tx, requestType string)) {
	ops.Write(r, contracts.ContractPut, func(tx *store.Tx, c *ops.Call, in *contracts.PutContract) (*declaration, error) {
		if in.Kind == contracts.ContractRequest && len(in.Receivers) > 0 {
			wakeClaims(tx, in.Name)
		}
		return put(tx, c, in)
	}, showDeclared)
	ops.Ask(r, contracts.ContractPut, askPut)
	ops.Read(r, contracts.ContractGet, get)
	ops.Read(r, contracts.ContractList, list)
	ops.Read(r, contracts.ContractPairs, listPairs)
}

type declaration struct{ duplicate bool }

func (d *declaration) Fields(c *store.Codec) { store.Bool(c, 1, &d.duplicate) }

func askPut(_ *store.Tx, _ *ops.Call, in *contracts.PutContract) *ops.Question {
	q := &ops.Question{Basis: newSchemas, Contract: in.Name, Version: in.FormatVersion}
	for _, schema := range []ops.NewSchema{{Field: "schema", Text: in.Schema}, {Field: "result_schema", Text: in.ResultSchema}} {
		if len(schema.Text) > 0 {
			q.Schemas = append(q.Schemas, schema)
		}
	}
	if q.Schemas == nil {
		return nil
	}
	return q
}

func put(tx *store.Tx, c *ops.Call, in *contracts.PutContract) (*declaration, error) {
	t := Type{in.Kind, in.Name}
	if t.reserved() {
		return nil, contracts.ErrInvalid.Errorf("the %s type %q is moot's own, and takes no contract: pick another name", t.Kind, t.Name)
	}
	all := types.GetOrZero(tx, t.key())
	if first := t.version(tx, in.FormatVersion); first != nil {
		if field := difference(tx, first, in); field != "" {
			return nil, contracts.ErrConflict.Errorf("version %d of the %s type %q was declared with another value of %s, and never changes: declare format_version %d",
				in.FormatVersion, t.Kind, t.Name, field, all.highest+1)
		}
		return &declaration{duplicate: true}, nil
	}
	if err := c.Settle(askPut(tx, c, in)); err != nil {
		return nil, err
	}

	v := &version{keepSchema(tx, in.Schema), keepSchema(tx, in.ResultSchema), in.Senders, in.Receivers, c.Caller.Account, tx.Now}
	versions.Put(tx, t.key().Uint(uint64(in.FormatVersion)), v)
	all.highest, all.hasResults = max(all.highest, in.FormatVersion), all.hasResults || v.resultSchema != ""
	if len(in.Receivers) > 0 && in.FormatVersion > all.receiversOf {
		all.receivers, all.receiversOf = in.Receivers, in.FormatVersion
	}
	types.Put(tx, t.key(), all)
	ledger.Append(tx, contracts.LedgerContractDeclared, v.by, t.Name, ops.Object{}.
		Text("kind", string(t.Kind)).Number("format_version", int64(in.FormatVersion)).
		TextIfAny("schema_sha256", v.schema).TextIfAny("result_schema_sha256", v.resultSchema).
		Texts("senders", v.senders).Texts("receivers", v.receivers))
	return &declaration{}, nil
}

// difference names a field in which a repeat differs from the first, if any.
func difference(tx *store.Tx, first *version, in *contracts.PutContract) string {
	switch {
	case !sameJSON(Schema(tx, first.schema), in.Schema):
		return "schema"
	case !sameJSON(Schema(tx, first.resultSchema), in.ResultSchema):
		return "result_schema"
	case !slices.Equal(first.senders, in.Senders):
		return "senders"
	case !slices.Equal(first.receivers, in.Receivers):
		return "receivers"
	}
	return ""
}

func sameJSON(a, b json.RawMessage) bool {
	if bytes.Equal(a, b) {
		return true
	}
	x, errA := proof.Canonical(a)
	y, errB := proof.Canonical(b)
	return errA == nil && errB == nil && bytes.Equal(x, y)
}

func showDeclared(tx *store.Tx, _ *ops.Call, in *contracts.PutContract, d *declaration) (*contracts.DeclaredContract, error) {
	one, err := get(tx, nil, &contracts.GetContract{Kind: in.Kind, Name: in.Name, FormatVersion: in.FormatVersion})
	if err != nil {
		return nil, err
	}
	out := &contracts.DeclaredContract{Contract: one.Contract, Duplicate: d.duplicate, Warnings: []string{}}
	for _, party := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(in.Senders, in.Receivers)))) {
		if !strings.HasPrefix(party, contracts.RolePrefix) && !access.HasRole(tx, party) {
			out.Warnings = append(out.Warnings,
				fmt.Sprintf("no account %q has a role in this domain yet: create it, or declare a further version (a role is written as role:agent)", party))
		}
	}
	return out, nil
}
