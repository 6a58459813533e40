package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// TableList lists the tables, by name, with their columns and without any cell.
func (c *Client) TableList(ctx context.Context, in contracts.ListTables, opts ...Option) (contracts.Page[contracts.TableSummary], error) {
	return Do(ctx, c, contracts.TableList, in, opts...)
}

// TableGet shows a version of a table, and what was decided in reading its file.
func (c *Client) TableGet(ctx context.Context, in contracts.GetTable, opts ...Option) (contracts.OneTable, error) {
	return Do(ctx, c, contracts.TableGet, in, opts...)
}

// TableGetChunk reads a part of a table's file. [Client.TableDownload] reads all of it.
func (c *Client) TableGetChunk(ctx context.Context, in contracts.GetChunk, opts ...Option) (contracts.Chunk, error) {
	return Do(ctx, c, contracts.TableGetChunk, in, opts...)
}

// TableDelete deletes a table with all its versions.
func (c *Client) TableDelete(ctx context.Context, in contracts.DeleteTable, opts ...Option) (contracts.DeletedTable, error) {
	return Do(ctx, c, contracts.TableDelete, in, opts...)
}

// TableBeginUpload is the first step of [Client.TableUpload].
func (c *Client) TableBeginUpload(ctx context.Context, in contracts.UploadTable, opts ...Option) (contracts.Upload, error) {
	return Do(ctx, c, contracts.TableBeginUpload, in, opts...)
}

// TablePutChunk sends a part of an upload's file.
func (c *Client) TablePutChunk(ctx context.Context, in contracts.PutChunk, opts ...Option) (contracts.Empty, error) {
	return Do(ctx, c, contracts.TablePutChunk, in, opts...)
}

// TableFinishUpload hands a file whose chunks have all been sent to the agent that reads it.
func (c *Client) TableFinishUpload(ctx context.Context, in contracts.FinishUpload, opts ...Option) (contracts.Upload, error) {
	return Do(ctx, c, contracts.TableFinishUpload, in, opts...)
}

// TableGetUpload shows how an upload stands, or waits until its file has been read.
func (c *Client) TableGetUpload(ctx context.Context, in contracts.GetUpload, opts ...Option) (contracts.Upload, error) {
	return Do(ctx, c, contracts.TableGetUpload, in, opts...)
}

// TableCancelUpload gives up an upload that is not finished.
func (c *Client) TableCancelUpload(ctx context.Context, in contracts.CancelUpload, opts ...Option) (contracts.Empty, error) {
	return Do(ctx, c, contracts.TableCancelUpload, in, opts...)
}
