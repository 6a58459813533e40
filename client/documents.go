package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// DocumentRegister registers a glossary or notes, whose definitions become candidates.
func (c *Client) DocumentRegister(ctx context.Context, in contracts.RegisterDocument, opts ...Option) (contracts.DocumentSummary, error) {
	return Do(ctx, c, contracts.DocumentRegister, in, opts...)
}

// DocumentList lists the documents, by name, without their text.
func (c *Client) DocumentList(ctx context.Context, in contracts.ListDocuments, opts ...Option) (contracts.Page[contracts.DocumentSummary], error) {
	return Do(ctx, c, contracts.DocumentList, in, opts...)
}

// DocumentGet shows the newest version of a document, with its text.
func (c *Client) DocumentGet(ctx context.Context, in contracts.GetDocument, opts ...Option) (contracts.OneDocument, error) {
	return Do(ctx, c, contracts.DocumentGet, in, opts...)
}

// DocumentDelete deletes a document. What was learned from it stays.
func (c *Client) DocumentDelete(ctx context.Context, in contracts.DeleteDocument, opts ...Option) (contracts.DeletedDocument, error) {
	return Do(ctx, c, contracts.DocumentDelete, in, opts...)
}
