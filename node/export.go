package node

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"hash"
	"io"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/calls"
)

// importWithoutBundle answers a domain.import that came as a call, which cannot carry a bundle.
func importWithoutBundle(context.Context, *contracts.ImportDomain) (*contracts.ImportedDomain, error) {
	return nil, contracts.ErrInvalid.Errorf(
		`domain.import takes a bundle, and so fits no batch: use "moot domain import FILE", or PUT /v1/domain.import?name=NAME&admin=ADMIN with the bundle as the body`)
}

// export is a bundle that is made as it is read, a page or a chunk at a time.
//
// It holds no snapshot. It reads the records twice: versions only rise, so if both
// readings agree, all were true at the moment between them. The files come last,
// since they never change, and so their size gives a change no more time to interfere.
type export struct {
	ctx    context.Context
	caller contracts.Caller
	domain string

	next    func() error // makes more of the bundle, and gives io.EOF at its end
	ended   error
	ready   bytes.Buffer
	sum     hash.Hash
	records int64
	bytes   int64

	after string
	first hash.Hash // of the pages' records
	files []exportedFile
}

type exportedFile struct {
	at      contracts.GetChunk
	version uint64
	chunks  int
}

// page is a [contracts.BundlePage] whose records stay as they were written.
type page struct {
	Records []json.RawMessage `json:"records"`
	Next    string            `json:"next"`
}

func exportDomain(ctx context.Context, _ *contracts.Empty) (*contracts.Stream, error) {
	e := &export{ctx: ctx, sum: sha256.New(), first: sha256.New()}
	e.caller, e.domain = calls.Behalf(ctx)
	header, err := ask[json.RawMessage](e, contracts.DomainBeginExport.Operation, contracts.Empty{})
	if err != nil {
		return nil, err
	}
	e.next = e.addPage
	e.addLine(header)
	return &contracts.Stream{ReadCloser: io.NopCloser(e)}, nil
}

func ask[Out, In any](e *export, op *contracts.Operation, in In) (out Out, err error) {
	input, _ := jsonv2.Marshal(in) // names and numbers that the swarm gave
	output, err := e.caller.Call(e.ctx, contracts.Call{Domain: e.domain, Op: op.Name(), Input: input})
	if err == nil {
		err = jsonv2.Unmarshal(output, &out, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	}
	return out, err
}

// Read ends a bundle that fails with a line that says why, since a caller over
// HTTP has its status already.
func (e *export) Read(into []byte) (int, error) {
	for e.ready.Len() == 0 && e.ended == nil {
		if e.ended = e.next(); e.ended == nil && e.bytes > contracts.MaxBundleBytes {
			e.ended = contracts.ErrTooLarge.Errorf("the bundle would have more than 16 GiB, which no swarm imports: delete some tables")
		}
		if e.ended != nil && !errors.Is(e.ended, io.EOF) {
			line, _ := json.Marshal(contracts.BundleFailure{Failed: contracts.AsError(e.ended)}) // texts and numbers
			e.addLine(line)
		}
	}
	if e.ready.Len() == 0 {
		return 0, e.ended
	}
	return e.ready.Read(into)
}

func (e *export) addLine(line []byte) {
	out := io.MultiWriter(&e.ready, e.sum)
	_, _ = out.Write(append(bytes.TrimSpace(line), '\n')) // neither fails
	e.bytes += int64(len(line)) + 1
}

func (e *export) addPage() error {
	p, err := ask[page](e, contracts.DomainReadExport.Operation, contracts.ReadExport{After: e.after})
	if err != nil {
		return err
	}
	for _, line := range p.Records {
		if len(line) > contracts.MaxBundleLineBytes {
			return contracts.ErrTooLarge.Errorf("the record that starts %.100q is too large for a bundle: shorten or delete what it is about", line)
		}
		var record struct {
			Table *contracts.Table `json:"table"`
		}
		if err := json.Unmarshal(line, &record); err != nil {
			return err
		}
		if t := record.Table; t != nil {
			e.files = append(e.files, exportedFile{contracts.GetChunk{Name: t.Name, Upload: t.Upload}, t.Version, t.Chunks})
		}
		e.first.Write(line)
		e.addLine(line)
		e.records++
	}
	if e.after = p.Next; e.after == "" {
		e.next = e.readAgain
	}
	return nil
}

func changedMeanwhile() error {
	return contracts.ErrConflict.Errorf("the domain's tables or knowledge changed during the export, so the bundle is of no use: export it again")
}

func (e *export) readAgain() error {
	second := sha256.New()
	for p := (page{}); ; {
		var err error
		if p, err = ask[page](e, contracts.DomainReadExport.Operation, contracts.ReadExport{After: p.Next}); err != nil {
			return err
		}
		for _, line := range p.Records {
			second.Write(line)
		}
		if p.Next == "" {
			break
		}
	}
	if !bytes.Equal(e.first.Sum(nil), second.Sum(nil)) {
		return changedMeanwhile()
	}
	e.next = e.addChunk
	return nil
}

func (e *export) addChunk() error {
	if len(e.files) == 0 {
		e.ready.Write(contracts.BundleEnd(e.records, e.sum.Sum(nil)))
		return io.EOF
	}
	file := &e.files[0]
	chunk, err := ask[contracts.Chunk](e, contracts.TableGetChunk.Operation, file.at)
	if errors.Is(err, contracts.ErrNotFound) {
		return changedMeanwhile()
	} else if err != nil {
		return err
	}
	line, err := jsonv2.Marshal(contracts.BundleRecord{Chunk: &contracts.BundleChunk{Table: file.at.Name, Version: file.version, Index: file.at.Index, Data: chunk.Data}})
	if err != nil {
		return err
	}
	e.addLine(line)
	e.records++
	if file.at.Index++; file.at.Index == file.chunks {
		e.files = e.files[1:]
	}
	return nil
}
