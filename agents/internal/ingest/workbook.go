package ingest

import (
	"context"
	"io"
)

func (r *reading) scanWorkbook(context.Context, *io.SectionReader) error {
	return refuse(`this is a workbook or another zip file: save the table as "CSV UTF-8", and give that file`)
}
