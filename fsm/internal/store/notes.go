package store

// Happening is something that metrics count. It is never stored or hashed.
type Happening uint8

// The happenings.
const (
	TaskSubmitted Happening = iota
	TaskOK
	TaskPartial
	TaskFailed
	TaskCanceled
	TaskLeaseLost
	LockLeaseLost
	WebhookDelivered
	WebhookRetried
	WebhookFailed
	QuestionOK
	QuestionPartial
	QuestionNeedsUser
	QuestionDeclined
	QuestionFailed
	ProposalAccepted
	ProposalRejected
	ProposalTimedOut

	// Happenings is their number, and stays last.
	Happenings
)

// Note is a happening in a domain.
type Note struct {
	Domain    Domain
	Happening Happening
}

// Note records a happening for metrics, in memory. It is undone with the writes.
func (tx *Tx) Note(h Happening) {
	tx.mustWrite()
	tx.notes = append(tx.notes, Note{tx.domain, h})
}

// Notes returns those so far. The slice lasts as long as the transaction.
func (tx *Tx) Notes() []Note { return tx.notes }
