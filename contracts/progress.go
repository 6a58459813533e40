package contracts

import "time"

// SpanPhase says which end of a span an event tells of.
type SpanPhase string

// The phases.
const (
	SpanStarted SpanPhase = "start"
	SpanEnded   SpanPhase = "end"
)

// Progress is the payload of a progress event. It holds nothing of the question,
// the answer or the tables.
type Progress struct {
	RequestID string    `json:"request_id" help:"The task."`
	Attempt   int       `json:"attempt" help:"Its attempt."`
	Span      string    `json:"span" help:"The span's name: question, or one of its steps."`
	Phase     SpanPhase `json:"phase" help:"start or end."`
	At        time.Time `json:"at" help:"When that was, on the node that works. The event may be recorded a little later."`
	Took      Duration  `json:"took,omitzero" help:"At the end: how long the span lasted."`
	Error     Code      `json:"error,omitzero" help:"At the end: why the step did not do its job."`
}
