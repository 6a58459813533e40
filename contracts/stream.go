package contracts

import (
	"context"
	"io"
)

// Stream is the output of an operation whose answer is too long to be held in
// memory. It is read to its end, and must be closed. One that breaks off gives
// an error other than [io.EOF].
type Stream struct{ io.ReadCloser }

// Streamer is a [Caller] that can also run the operations whose output is a
// [Stream]. A node's and the client's are. Such a call is in no batch.
type Streamer interface {
	// Stream starts one operation. A refusal is an [*Error]. The stream ends
	// with ctx, and when the caller's token does.
	Stream(ctx context.Context, call Call) (Stream, error)
}

func declareStream[In any, P interface {
	*In
	Input
}](name string, traits trait, permission Permission, mediaType, help string) Op[In, Stream] {
	op := declare[In, Stream, P](name, read|byNode|traits, permission, help)
	op.streamType = mediaType
	return op
}

// Streams reports that the output is a [Stream], for which a [Streamer] is needed.
func (o *Operation) Streams() bool { return o.streamType != "" }

// StreamType is the media type of the operation's [Stream], if it has one.
func (o *Operation) StreamType() string { return o.streamType }
