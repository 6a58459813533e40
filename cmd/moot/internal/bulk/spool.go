// Package bulk submits a task for each row of a file, and follows them.
//
// The whole file is checked before the first is submitted. A row's request id
// follows from its line, so sending it again, after a leader's death or in a
// second run, cannot make a second task. Rows wait on disk, not in memory.
//
// The package makes no compatibility promise.
package bulk

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/tabular"
)

// Spool is the checked rows of a file. It is a copy, as the file may be a pipe
// or may change.
type Spool struct {
	template contracts.SubmitTask
	file     *os.File
	rows     int
}

// Row is a line of the user's file, and what is submitted for it.
type Row struct {
	Line    int
	Payload json.RawMessage
}

// Load reads and checks every row. Each becomes the payload of a task like
// template, whose RequestID is the prefix of their ids.
func Load(rows *tabular.Reader, template contracts.SubmitTask) (*Spool, error) {
	file, err := os.CreateTemp("", "moot-rows-*")
	if err != nil {
		return nil, fmt.Errorf("keep the rows: %w", err)
	}
	// Where an open file can be removed, not even SIGKILL leaves it behind.
	_ = os.Remove(file.Name())
	s := &Spool{template: template, file: file}
	if err := s.fill(rows); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Spool) fill(rows *tabular.Reader) error {
	out := bufio.NewWriter(s.file)
	for {
		row, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return out.Flush()
		} else if err != nil {
			return err
		}
		input, err := s.input(Row{row.Line, row.JSON})
		if err == nil {
			_, err = contracts.TaskSubmit.Decode(input)
		}
		if err != nil {
			return &tabular.LineError{Line: row.Line, Problem: contracts.AsError(err).Detail}
		}
		if s.rows++; s.rows > contracts.MaxUnfinishedTasks {
			return &tabular.LineError{Line: row.Line, Problem: fmt.Sprintf("a domain holds %d unfinished tasks: split the file", contracts.MaxUnfinishedTasks)}
		}
		if _, err := fmt.Fprintf(out, "%d %s\n", row.Line, row.JSON); err != nil {
			return err
		}
	}
}

// Len is the number of rows.
func (s *Spool) Len() int { return s.rows }

// Close removes the copy.
func (s *Spool) Close() {
	s.file.Close()
	os.Remove(s.file.Name())
}

func (s *Spool) id(row Row) string { return s.template.RequestID + "-" + strconv.Itoa(row.Line) }

func (s *Spool) input(row Row) (json.RawMessage, error) {
	in := s.template
	in.RequestID, in.RequestPayload = s.id(row), row.Payload
	var input bytes.Buffer
	encoder := json.NewEncoder(&input)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(in)
	return bytes.TrimSpace(input.Bytes()), err
}

// Batches hands over all rows in order, at most size at a time.
func (s *Spool) Batches(size int, use func([]Row) error) error {
	const maxBytes = 1 << 20
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	in := bufio.NewReader(s.file)
	var batch []Row
	for left, weight := s.rows, 0; left > 0; left-- {
		text, err := in.ReadBytes('\n')
		if err != nil {
			return fmt.Errorf("read the kept rows: %w", err)
		}
		number, payload, _ := bytes.Cut(bytes.TrimSpace(text), []byte(" "))
		line, err := strconv.Atoi(string(number))
		if err != nil {
			return fmt.Errorf("read the kept rows: %w", err)
		}
		batch = append(batch, Row{line, payload})
		if weight += len(payload); len(batch) == size || weight >= maxBytes || left == 1 {
			if err := use(batch); err != nil {
				return err
			}
			batch, weight = nil, 0
		}
	}
	return nil
}
