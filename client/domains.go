package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/moot/moot/contracts"
)

// DomainReset removes the domain's tables, knowledge and work.
func (c *Client) DomainReset(ctx context.Context, in contracts.ResetDomain, opts ...Option) (contracts.ResetOutcome, error) {
	return Do(ctx, c, contracts.DomainReset, in, opts...)
}

// DomainListCarryover lists the sources of a carry-over.
func (c *Client) DomainListCarryover(ctx context.Context, in contracts.ListCarryover, opts ...Option) (contracts.CarryoverSources, error) {
	return Do(ctx, c, contracts.DomainListCarryover, in, opts...)
}

// DomainGetCarryover lists a source's items, and what became of each.
func (c *Client) DomainGetCarryover(ctx context.Context, in contracts.GetCarryover, opts ...Option) (contracts.Page[contracts.CarriedItem], error) {
	return Do(ctx, c, contracts.DomainGetCarryover, in, opts...)
}

// DomainChooseCarryover chooses the source whose knowledge comes back.
func (c *Client) DomainChooseCarryover(ctx context.Context, in contracts.ChooseCarryover, opts ...Option) (contracts.CarryoverSources, error) {
	return Do(ctx, c, contracts.DomainChooseCarryover, in, opts...)
}

// DomainBeginExport is the first step of [Client.DomainExport].
func (c *Client) DomainBeginExport(ctx context.Context, in contracts.Empty, opts ...Option) (contracts.BundleHeader, error) {
	return Do(ctx, c, contracts.DomainBeginExport, in, opts...)
}

// DomainReadExport reads some of a bundle's records.
func (c *Client) DomainReadExport(ctx context.Context, in contracts.ReadExport, opts ...Option) (contracts.BundlePage, error) {
	return Do(ctx, c, contracts.DomainReadExport, in, opts...)
}

// DomainBeginImport is the first step of [Client.DomainImport].
func (c *Client) DomainBeginImport(ctx context.Context, in contracts.ImportDomain, opts ...Option) (contracts.Import, error) {
	return Do(ctx, c, contracts.DomainBeginImport, in, opts...)
}

// DomainPutImport sends the next records of an import.
func (c *Client) DomainPutImport(ctx context.Context, in contracts.PutImport, opts ...Option) (contracts.Empty, error) {
	return Do(ctx, c, contracts.DomainPutImport, in, opts...)
}

// DomainFinishImport makes a domain of an import.
func (c *Client) DomainFinishImport(ctx context.Context, in contracts.FinishImport, opts ...Option) (contracts.ImportedDomain, error) {
	return Do(ctx, c, contracts.DomainFinishImport, in, opts...)
}

// DomainCancelImport gives up an import.
func (c *Client) DomainCancelImport(ctx context.Context, in contracts.Import, opts ...Option) (contracts.Empty, error) {
	return Do(ctx, c, contracts.DomainCancelImport, in, opts...)
}

// AssetAdopt adopts a formula or a prompt for all domains.
func (c *Client) AssetAdopt(ctx context.Context, in contracts.AdoptAsset, opts ...Option) (contracts.OneAsset, error) {
	return Do(ctx, c, contracts.AssetAdopt, in, opts...)
}

// AssetList lists what is adopted for all domains.
func (c *Client) AssetList(ctx context.Context, in contracts.ListAssets, opts ...Option) (contracts.Assets, error) {
	return Do(ctx, c, contracts.AssetList, in, opts...)
}

// AssetRemove removes an adopted formula or prompt.
func (c *Client) AssetRemove(ctx context.Context, in contracts.RemoveAsset, opts ...Option) (contracts.OneAsset, error) {
	return Do(ctx, c, contracts.AssetRemove, in, opts...)
}

// DomainExport gives the domain's bundle. It is whole only if it is read to
// [io.EOF]. If the domain changes meanwhile, a read gives conflict.
func (c *Client) DomainExport(ctx context.Context, in contracts.Empty) (contracts.Stream, error) {
	stream, err := openStream(ctx, c, contracts.DomainExport, in)
	if err == nil {
		stream.ReadCloser = &exporting{ReadCloser: stream.ReadCloser}
	}
	return stream, err
}

// exporting gives the cause that a failed export has in its last line, in place of
// that of the broken connection.
type exporting struct {
	io.ReadCloser
	tail []byte
}

func (e *exporting) Read(into []byte) (int, error) {
	const mostOfFailure = 4 << 10
	n, err := e.ReadCloser.Read(into)
	e.tail = append(e.tail[max(0, len(e.tail)-mostOfFailure):], into[max(0, n-mostOfFailure):n]...)
	if err != nil && !errors.Is(err, io.EOF) {
		var failure contracts.BundleFailure
		lines := bytes.TrimSpace(e.tail)
		if json.Unmarshal(lines[bytes.LastIndexByte(lines, '\n')+1:], &failure) == nil && failure.Failed != nil {
			return n, failure.Failed
		}
	}
	return n, err
}
