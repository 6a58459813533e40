package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Stdio is a server for one client, which has started this process.
type Stdio struct {
	User    User
	Version string
	// Lease is how long a task or lock is still held if the process is killed.
	Lease time.Duration
	// Worker and Member go into the claims that name none.
	Worker, Member string
	Logger         *slog.Logger
}

// Serve speaks MCP until in or ctx ends, and then releases the leases that are
// still held. A read of in that is under way is left behind.
func (cfg Stdio) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	keeper := newKeeper(cfg.User.client, cfg.Lease, cfg.Logger)
	defer keeper.close()
	life, end := context.WithCancel(ctx)
	defer end()
	s := &session{User: cfg.User, life: life, keeper: keeper, worker: cfg.Worker, member: cfg.Member}
	pipes := &pipes{in: bufio.NewReader(in), out: out}
	err := newServer(cfg.Version, cfg.Logger, true).Run(s.with(), &sdk.IOTransport{Reader: pipes, Writer: pipes})
	if ctx.Err() != nil || pipes.gone.Load() {
		err = nil
	}
	return err
}

// maxLineBytes is well over what an operation takes, so that the model hears of
// too large a payload from the tool.
const maxLineBytes = 8 << 20

// pipes passes on the lines that are messages, and refuses the others itself.
// The SDK would end at the first, and the client's leases with it.
type pipes struct {
	in   *bufio.Reader
	line []byte // what the SDK has yet to read

	mu  sync.Mutex
	out io.Writer

	// gone is set once the client has closed its end, which is no failure.
	gone atomic.Bool
}

func (p *pipes) Read(into []byte) (int, error) {
	for len(p.line) == 0 {
		line, err := p.readLine()
		if err != nil {
			return 0, err
		}
		message := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		if len(message) == 0 {
			continue
		}
		if code, why := refusal(message, len(line)); code == 0 {
			p.line = slices.Concat(message, []byte{'\n'})
		} else if _, err := fmt.Fprintf(p, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, why); err != nil {
			return 0, err
		}
	}
	n := copy(into, p.line)
	p.line = p.line[n:]
	return n, nil
}

// readLine drops the rest of a line that is too long.
func (p *pipes) readLine() (line []byte, _ error) {
	for {
		piece, err := p.in.ReadSlice('\n')
		if len(line) <= maxLineBytes {
			line = append(line, piece...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case len(line) > 0:
			return line, nil
		default:
			p.gone.Store(errors.Is(err, io.EOF))
			return nil, err
		}
	}
}

func refusal(message []byte, size int) (code int, why string) {
	switch {
	case size > maxLineBytes:
		return jsonrpc.CodeInvalidRequest, "the message is too large: a payload may have 1 MiB"
	case !jsontext.Value(message).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)):
		return jsonrpc.CodeParseError, "the line is not JSON: send one message on each line, in UTF-8"
	}
	if _, err := jsonrpc.DecodeMessage(message); err != nil {
		return jsonrpc.CodeInvalidRequest, "the line is no JSON-RPC 2.0 message: send one on each line, and no batch"
	}
	return 0, ""
}

func (p *pipes) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	n, err := p.out.Write(data)
	if err != nil {
		p.gone.Store(true)
	}
	return n, err
}

// Close leaves the streams to their owner.
func (p *pipes) Close() error { return nil }
