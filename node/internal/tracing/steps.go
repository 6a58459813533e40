package tracing

import (
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/moot/moot/contracts"
)

// Step starts a span of a built-in agent's work on a task.
func (t *Tracer) Step(name, domain string, parent contracts.TraceParent) Span {
	if t == nil {
		return Span{ID: parent}
	}
	_, span := t.tracer.Start(contextOf(parent), name, trace.WithAttributes(attribute.String("moot.domain", domain)))
	return spanOf(span)
}

func spanOf(span trace.Span) Span {
	own := span.SpanContext()
	return Span{contracts.TraceParent("00-" + own.TraceID().String() + "-" + own.SpanID().String() + "-" + own.TraceFlags().String()), span}
}
