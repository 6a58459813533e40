// Package tracing makes a span of each operation that a node takes, and exports
// it as OpenTelemetry's standard variables ask. It sets no global, and a span
// holds nothing of a call's input, output or token. The queue of spans is
// bounded, and drops what does not fit.
//
// The package makes no compatibility promise.
package tracing

import (
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/moot/moot/contracts"
)

// lastWords is how long a node that stops tries to deliver its spans.
const lastWords = 2 * time.Second

// Tracer makes spans. A nil one makes none, and passes each parent on.
type Tracer struct {
	provider  *sdktrace.TracerProvider
	tracer    trace.Tracer
	collector *collector
}

// Start gives a tracer, or nil if the environment asks for no export. Settings
// that it cannot follow go to the log: they are no reason to serve no calls.
func Start(log *slog.Logger, release, nodeID string) *Tracer {
	to, err := readSettings()
	if err != nil {
		log.Warn("no spans are exported", "reason", err)
	}
	if to == nil {
		return nil
	}
	about, err := resource.New(context.Background(), resource.WithTelemetrySDK(), resource.WithAttributes(
		attribute.String("service.name", "moot"), attribute.String("service.version", release), attribute.String("service.instance.id", nodeID),
	), resource.WithFromEnv())
	if err != nil {
		log.Warn("part of OTEL_RESOURCE_ATTRIBUTES is left out: write it as KEY=VALUE,KEY=VALUE")
	}
	t := &Tracer{collector: newCollector(to, log)}
	// The SDK reads the variables for the sampler, the queue and the limits itself.
	t.provider = sdktrace.NewTracerProvider(sdktrace.WithResource(about), sdktrace.WithBatcher(otlptrace.NewUnstarted(t.collector)))
	t.tracer = t.provider.Tracer("github.com/moot/moot", trace.WithInstrumentationVersion(release))
	log.Info("exporting spans", "collector", to.endpoint.Host)
	return t
}

// Close delivers the spans that are left, as far as that is quickly done.
func (t *Tracer) Close() {
	if t != nil {
		defer time.AfterFunc(lastWords, t.collector.giveUp).Stop()
		_ = t.provider.Shutdown(context.Background()) // the collector has logged its trouble
	}
}

// Span is one operation under way. The zero value is none.
type Span struct {
	// ID is what the call's answer, and what it causes, descend from. Where no span
	// is exported it is the caller's own, so that the trace has no hole.
	ID   contracts.TraceParent
	span trace.Span
}

// Begin starts the span of an operation. parent is as the caller sent it.
func (t *Tracer) Begin(op *contracts.Operation, domain, parent string) Span {
	from := contracts.ParseTraceParent(parent)
	// A node that exports to its own swarm would else export its exports for ever.
	if t == nil || op == contracts.GraphObserve.Operation {
		return Span{ID: from}
	}
	attributes := []attribute.KeyValue{attribute.String("moot.operation", op.Name())}
	if !op.SwarmWide() && contracts.CheckName("domain", domain) == nil {
		attributes = append(attributes, attribute.String("moot.domain", domain))
	}
	_, span := t.tracer.Start(contextOf(from), op.Name(), trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(attributes...))
	return spanOf(span)
}

// contextOf does not build on the call's context, in which a program that embeds
// the node may have a span of its own provider.
func contextOf(parent contracts.TraceParent) context.Context {
	if parent == "" {
		return context.Background()
	}
	remote := trace.SpanContextConfig{TraceFlags: trace.TraceFlags(0).WithSampled(parent.Sampled())}
	remote.TraceID, _ = trace.TraceIDFromHex(parent.TraceID()) // both were parsed
	remote.SpanID, _ = trace.SpanIDFromHex(parent.SpanID())
	return trace.ContextWithRemoteSpanContext(context.Background(), trace.NewSpanContext(remote))
}

// End ends the span with the call's code, which is empty for success. The detail
// stays out, as it may quote the input.
func (s Span) End(code contracts.Code) {
	if s.span == nil {
		return
	}
	if code == "" {
		code = "ok"
	} else {
		s.span.SetAttributes(attribute.String("error.type", string(code)))
		s.span.SetStatus(codes.Error, string(code))
	}
	s.span.SetAttributes(attribute.String("moot.code", string(code)))
	s.span.End()
}
