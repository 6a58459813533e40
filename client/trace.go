package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

type traceKey struct{}

// WithTraceParent gives a context whose calls belong to a trace, as children of
// the span in this W3C traceparent. One that is not valid stands for no trace.
func WithTraceParent(ctx context.Context, traceparent string) context.Context {
	return context.WithValue(ctx, traceKey{}, contracts.ParseTraceParent(traceparent))
}

// TraceParent gives the traceparent that a context carries, or "". In a
// worker's handler it is the task's.
func TraceParent(ctx context.Context) string {
	parent, _ := ctx.Value(traceKey{}).(contracts.TraceParent)
	return string(parent)
}
