package tabular

import "bytes"

var foreignFiles = []struct{ magic, kind string }{
	{"PK\x03\x04", "a workbook (.xlsx, .ods) or another zip file"},
	{"\xd0\xcf\x11\xe0", "an old or encrypted Excel workbook"},
	{"%PDF-", "a PDF document"},
	{"\x1f\x8b", "a gzip file"},
	{"PAR1\x15", "a Parquet file"},
	{"SQLite format 3\x00", "an SQLite database"},
	{"\xff\xfe\x00\x00", "UTF-32 text"},
	{"\x00\x00\xfe\xff", "UTF-32 text"},
	{"{\\rtf", "a rich text document"},
	{"<?xml", "an XML document"},
	{"<!DOCTYPE", "a web page"},
	{"<html", "a web page"},
	{"<table", "a web page"},
	{"<head>", "a web page"},
	{"<body", "a web page"},
	{"<meta ", "a web page"},
	{"<!--", "a web page"},
	{"\x89PNG", "an image"},
	{"\xff\xd8\xff", "an image"},
	{"GIF87a", "an image"},
	{"GIF89a", "an image"},
	{"<svg", "an image"},
}

// foreignKind names what a file is, if it starts as something that is no table.
func foreignKind(head []byte) string {
	head = bytes.TrimLeft(bytes.TrimPrefix(head, []byte(byteOrderMark)), " \r\n")
	for _, file := range foreignFiles {
		start := head[:min(len(head), len(file.magic))]
		if string(start) == file.magic || file.magic[0] == '<' && bytes.EqualFold(start, []byte(file.magic)) {
			return file.kind
		}
	}
	return ""
}

// isBinary lets a few control characters pass: exports leave a NUL here and there.
func isBinary(head []byte) bool {
	controls := 0
	for _, b := range head {
		if b < ' ' && b != '\t' && b != '\n' && b != '\r' && b != '\x1b' {
			controls++
		}
	}
	return controls > 3 && controls*20 > len(head)
}
