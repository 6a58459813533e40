package ingest

import (
	"bytes"
	"io"
)

// lineCounter knows the line of an offset in what was read through it, as long as the offsets grow.
type lineCounter struct {
	in     io.Reader
	read   int64
	ends   []int64
	passed int
}

func (l *lineCounter) Read(p []byte) (int, error) {
	n, err := l.in.Read(p[:min(len(p), 64<<10)])
	for at := 0; ; {
		next := bytes.IndexByte(p[at:n], '\n')
		if next < 0 {
			break
		}
		l.ends = append(l.ends, l.read+int64(at+next))
		at += next + 1
	}
	l.read += int64(n)
	return n, err
}

func (l *lineCounter) lineAt(offset int64) int {
	for len(l.ends) > 0 && l.ends[0] < offset {
		l.ends, l.passed = l.ends[1:], l.passed+1
	}
	return l.passed + 1
}

// looseJSON drops comments and code fences, and puts quotes around the NaN and Infinity that Python writes.
type looseJSON struct {
	in                             io.Reader
	out                            bytes.Buffer
	quoted, escaped, word, comment bool
	inLine                         bool // past the start of a line, where 1/2 is a fault and no comment
}

func (l *looseJSON) Read(p []byte) (int, error) {
	for l.out.Len() == 0 {
		n, err := l.in.Read(p)
		if n == 0 {
			return 0, err
		}
		l.out.Grow(2 * n)
		l.out.Write(l.convert(l.out.AvailableBuffer(), p[:n]))
	}
	return l.out.Read(p)
}

func (l *looseJSON) convert(out, in []byte) []byte {
	for _, c := range in {
		if l.word && (c|0x20)-'a' >= 26 {
			out, l.word = append(out, '"'), false
		}
		switch {
		case l.quoted:
			l.quoted, l.escaped = l.escaped || c != '"', !l.escaped && c == '\\'
		case l.comment || !l.inLine && (c == '/' || c == '#' || c == '`'):
			if l.comment = c != '\n'; l.comment {
				continue
			}
		case c == '"':
			l.quoted = true
		case !l.word && (c == 'N' || c == 'I'):
			if l.word = true; c == 'I' && bytes.HasSuffix(out, []byte("-")) {
				out = append(out[:len(out)-1], `"-`...)
			} else {
				out = append(out, '"')
			}
		}
		out, l.inLine = append(out, c), c != '\n' && (l.inLine || c != ' ')
	}
	return out
}
