package contracts

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"
)

// The operations on a domain's contracts.
var (
	ContractPut = declare[PutContract, DeclaredContract]("contract.put", write, MayManageDomain,
		"Declare a version of a request type or an event type, for good.")
	ContractGet = declare[GetContract, OneContract]("contract.get", read, MayViewDomain,
		"Read a version of a contract, with its schemas.")
	ContractList = declare[ListContracts, Page[Contract]]("contract.list", read, MayViewDomain,
		"List the versions of contracts, by kind and name.")
)

// LedgerContractDeclared is the kind of the entry that contract.put leaves.
var LedgerContractDeclared = ledgerKind("contract_declared", "An admin declared a version of the type that is the subject.")

// MaxSchemaBytes bounds one schema of a contract, without its spacing.
const MaxSchemaBytes = 64 << 10

// RolePrefix makes a sender or a receiver stand for every account with a role,
// as in "role:agent". No account's name has a colon.
const RolePrefix = "role:"

// ContractKind says what a contract is about.
type ContractKind string

// The kinds.
const (
	ContractRequest ContractKind = "request"
	ContractEvent   ContractKind = "event"
)

// Contract is one version of a request type or an event type. It never changes.
type Contract struct {
	Kind          ContractKind    `json:"kind" help:"request or event."`
	Name          string          `json:"name" help:"The request type or event type."`
	FormatVersion int             `json:"format_version" help:"The version."`
	Schema        json.RawMessage `json:"schema,omitzero" help:"The JSON Schema of the payload, if there is one."`
	ResultSchema  json.RawMessage `json:"result_schema,omitzero" help:"The JSON Schema of an ok result's payload, if there is one."`
	Senders       []string        `json:"senders" help:"Who may submit or publish this version; empty for everybody."`
	Receivers     []string        `json:"receivers" help:"Who may claim or see the type. The highest version that names any decides."`
	DeclaredBy    string          `json:"declared_by" help:"The account that declared it."`
	DeclaredAt    time.Time       `json:"declared_at" help:"When it was declared."`
}

// OneContract is the output of contract.get.
type OneContract struct {
	Contract Contract `json:"contract" help:"The contract."`
}

// DeclaredContract is the output of contract.put.
type DeclaredContract struct {
	Contract  Contract `json:"contract" help:"The contract."`
	Duplicate bool     `json:"duplicate" help:"This version was declared before, with the same content."`
	Warnings  []string `json:"warnings" help:"What looks like a mistake, such as a sender that has no role in the domain."`
}

// PutContract is the input of contract.put. A repeat is harmless, whatever its
// spacing and its order of keys and names; other content gives conflict.
type PutContract struct {
	Kind          ContractKind    `json:"kind" help:"request or event."`
	Name          string          `json:"name" help:"The request type or event type."`
	FormatVersion int             `json:"format_version,omitzero" help:"The version (1). Once declared, it never changes."`
	Schema        json.RawMessage `json:"schema,omitzero" help:"A JSON Schema (2020-12, up to 64 KiB) for the payload. No $ref may leave it."`
	ResultSchema  json.RawMessage `json:"result_schema,omitzero" help:"For a request: a JSON Schema for the payload of an ok result."`
	Senders       []string        `json:"senders,omitzero" help:"The accounts, or roles as in role:agent, that may submit or publish this version. Everybody, if left out."`
	Receivers     []string        `json:"receivers,omitzero" help:"The accounts or roles that may claim or see the type, in all its versions. The highest version that names any decides."`
}

func (in *PutContract) prepare() error {
	err := cmp.Or(
		checkContractName(in.Kind, in.Name),
		checkCount("format_version", &in.FormatVersion, 1, math.MaxInt32),
		checkSchema("schema", &in.Schema),
		checkSchema("result_schema", &in.ResultSchema),
		checkParties("senders", &in.Senders),
		checkParties("receivers", &in.Receivers),
	)
	if err == nil && in.Kind == ContractEvent && in.ResultSchema != nil {
		return ErrInvalid.Errorf("an event has no result: leave result_schema out")
	}
	return err
}

func checkContractName(kind ContractKind, name string) error {
	if kind == ContractEvent {
		return checkEventType("name", name)
	}
	return cmp.Or(checkChoice("kind", kind, ContractRequest, ContractEvent), CheckName("name", name))
}

// checkSchema leaves to the leader what takes a compiler to see.
func checkSchema(field string, schema *json.RawMessage) error {
	if len(*schema) == 0 || string(*schema) == "null" {
		*schema = nil
		return nil
	}
	err := checkPayload(field, schema)
	switch {
	case len(*schema) > MaxSchemaBytes:
		return ErrTooLarge.Errorf("%s has %d bytes, and may have %d: share what repeats through $defs, and shorten descriptions", field, len(*schema), MaxSchemaBytes)
	case err == nil && !strings.ContainsRune("{tf", rune((*schema)[0])):
		return ErrInvalid.Errorf(`%s must be a JSON Schema, such as {"type": "object"}`, field)
	}
	return err
}

// checkParties also sorts them, so that equal sets are equal lists.
func checkParties(field string, parties *[]string) error {
	if err := checkNames(field, parties, maxNames); err != nil {
		return err
	}
	for _, party := range *parties {
		err := checkHandle("a name in "+field, party)
		if role, isRole := strings.CutPrefix(party, RolePrefix); isRole {
			err = checkChoice("a role in "+field, Role(role), RoleAdmin, RoleLearner, RoleReader, RoleAgent)
		}
		if err != nil {
			return err
		}
	}
	slices.Sort(*parties)
	return nil
}

// GetContract is the input of contract.get.
type GetContract struct {
	Kind          ContractKind `json:"kind" help:"request or event."`
	Name          string       `json:"name" help:"The request type or event type."`
	FormatVersion int          `json:"format_version,omitzero" help:"The version; the highest if left out."`
	Stale         bool         `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetContract) prepare() error {
	return cmp.Or(checkContractName(in.Kind, in.Name), checkCount("format_version", new(in.FormatVersion), 1, math.MaxInt32))
}

// ListContracts is the input of contract.list.
type ListContracts struct {
	Kind  ContractKind `json:"kind,omitzero" help:"Only this kind: request or event."`
	Name  string       `json:"name,omitzero" help:"Only the versions of this type."`
	After string       `json:"after,omitzero" help:"The next of the page before."`
	Limit int          `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool         `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListContracts) prepare() error {
	return cmp.Or(
		checkChoice("kind", cmp.Or(in.Kind, ContractRequest), ContractRequest, ContractEvent),
		optionalName("name", in.Name),
		checkPage(in.After, &in.Limit),
	)
}
