package contracts

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"
)

// The operations on glossaries and notes. A document whose data type the caller is
// not allowed is not_found, and so is one without a data type, to an account that is limited.
var (
	DocumentRegister = declare[RegisterDocument, DocumentSummary]("document.register", write, MayJudgeConcepts,
		"Register a glossary or notes, whose definitions become candidates.")
	DocumentList = grant(declare[ListDocuments, Page[DocumentSummary]]("document.list", read, MayCurate,
		"List the documents, by name, without their text."), AgentInvestigator, AgentStructure, AgentMeaning)
	DocumentGet = grant(declare[GetDocument, OneDocument]("document.get", read, MayCurate,
		"Show the newest version of a document, with its text."), AgentInvestigator, AgentStructure, AgentMeaning)
	DocumentDelete = declare[DeleteDocument, DeletedDocument]("document.delete", write|shrinks, MayJudgeConcepts,
		"Delete a document. What was learned from it stays.")
)

// The ledger's entries about documents. They are sealed to accounts that are not
// allowed the document's data type.
var (
	LedgerDocumentRegistered = ledgerKind("document_registered", "The document that is the subject got a new version.")
	LedgerDocumentDeleted    = ledgerKind("document_deleted", "The document that is the subject was deleted.")
)

// Limits on documents.
const (
	MaxDocumentBytes = MaxPayloadBytes
	MaxDocuments     = 1000 // in one domain
)

// DocumentSummary is the newest version of a document, without its text.
type DocumentSummary struct {
	Name         string    `json:"name" help:"The document's name."`
	Version      uint64    `json:"version" help:"It rises each time that the name is registered, and never repeats, even after a delete."`
	DataType     string    `json:"data_type,omitzero" help:"The data type that an account must be allowed, if it is limited."`
	Bytes        int64     `json:"bytes" help:"The size of its text."`
	RegisteredBy string    `json:"registered_by" help:"The account that registered this version."`
	RegisteredAt time.Time `json:"registered_at" help:"When it did."`
}

// Document is a glossary or notes. Only its newest version is kept.
type Document struct {
	DocumentSummary
	Text string `json:"text" help:"The text, as it was registered."`
}

// OneDocument is the output of document.get.
type OneDocument struct {
	Document Document `json:"document" help:"The document."`
}

// DocumentEvent is the payload of document_registered.
type DocumentEvent struct {
	Name     string `json:"name" help:"The document."`
	Version  uint64 `json:"version" help:"Its new version."`
	DataType string `json:"data_type" help:"Its data type, or empty."`
}

// RegisterDocument is the input of document.register.
type RegisterDocument struct {
	Name     string `json:"name" help:"The document's name. The same name again is a new version."`
	Text     string `json:"text" help:"Plain text, Markdown, or a table as CSV or with tabs; up to 1 MiB."`
	DataType string `json:"data_type,omitzero" help:"The data type that an account must be allowed, if it is limited (that of the version before)."`
}

func (in *RegisterDocument) prepare() error {
	switch {
	case strings.TrimSpace(strings.TrimPrefix(in.Text, "\ufeff")) == "":
		return cmp.Or(CheckName("name", in.Name), error(ErrInvalid.Errorf(`text is empty: give a glossary or notes, such as "Revenue is price times quantity."`)))
	case len(in.Text) > MaxDocumentBytes:
		return ErrTooLarge.Errorf("text has %d bytes, and may have %d: register it in parts, each under its own name", len(in.Text), MaxDocumentBytes)
	case !utf8.ValidString(in.Text) || strings.ContainsRune(in.Text, 0):
		return ErrInvalid.Errorf("text has bytes that are not text: save the document as plain text in UTF-8")
	}
	return cmp.Or(CheckName("name", in.Name), optionalName("data_type", in.DataType))
}

// ListDocuments is the input of document.list.
type ListDocuments struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListDocuments) prepare() error { return checkPage(in.After, &in.Limit) }

// GetDocument is the input of document.get.
type GetDocument struct {
	Name  string `json:"name" help:"The document."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetDocument) prepare() error { return CheckName("name", in.Name) }

// DeleteDocument is the input of document.delete.
type DeleteDocument struct {
	Name string `json:"name" help:"The document."`
}

func (in *DeleteDocument) prepare() error { return CheckName("name", in.Name) }

// DeletedDocument is the output of document.delete.
type DeletedDocument struct {
	Name    string `json:"name" help:"The document's name."`
	Version uint64 `json:"version" help:"Its last version."`
}

func (in *RegisterDocument) names() []string { return []string{in.Name} }
func (in *GetDocument) names() []string      { return []string{in.Name} }
func (in *DeleteDocument) names() []string   { return []string{in.Name} }
