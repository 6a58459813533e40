package tasks

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// The rows that a task has beside its record, all by its number.
var (
	requests = store.DomainTable[request](store.TaskRequests)
	results  = store.DomainTable[result](store.TaskResults)
	progress = store.DomainTable[report](store.TaskProgress)
	answers  = store.DomainTable[answerList](store.TaskAnswers)
)

// request is what never changes about a task, but for what resume takes away.
type request struct {
	payload       string
	formatVersion int
	sessionID     string
	threadID      string
	submittedAt   int64
	notBefore     int64
	role          contracts.Role
	learn         bool
	allowedTypes  []string
	dependsOn     []string
	// dependencies has the numbers too, because an id may be used again after
	// retention.
	dependencies []uint64
	content      uint64
	span         contracts.TraceParent // of the call that submitted it, if that had one

	// What made it, if a subscription did.
	subscription, eventType string
	eventSeq                uint64

	label  contracts.DataTypes
	person string   // in whose name a built-in agent may decide
	notes  []string // names and texts in turn: see Asked
}

func (r *request) Fields(c *store.Codec) {
	store.String(c, 1, &r.payload)
	store.Int(c, 2, &r.formatVersion)
	store.String(c, 3, &r.sessionID)
	store.String(c, 4, &r.threadID)
	store.Int(c, 5, &r.submittedAt)
	store.Int(c, 6, &r.notBefore)
	store.String(c, 7, &r.role)
	store.Bool(c, 8, &r.learn)
	store.Strings(c, 9, &r.allowedTypes)
	store.Strings(c, 10, &r.dependsOn)
	store.Uints(c, 11, &r.dependencies)
	store.Uint(c, 12, &r.content)
	store.String(c, 13, &r.span)
	store.String(c, 20, &r.subscription)
	store.String(c, 21, &r.eventType)
	store.Uint(c, 22, &r.eventSeq)
	store.Strings(c, 23, (*[]string)(&r.label))
	store.String(c, 24, &r.person)
	store.Strings(c, 30, &r.notes)
}

// result is a result envelope but for its status, which the task's record has.
type result struct {
	payload                      string
	evidence, notes, failedUnits []string
	reason                       string
	at                           int64
}

func (r *result) Fields(c *store.Codec) {
	store.String(c, 1, &r.payload)
	store.Strings(c, 2, &r.evidence)
	store.Strings(c, 3, &r.notes)
	store.Strings(c, 4, &r.failedUnits)
	store.String(c, 5, &r.reason)
	store.Int(c, 6, &r.at)
}

type report struct{ payload string }

func (r *report) Fields(c *store.Codec) { store.String(c, 1, &r.payload) }

type answerList struct{ items []answer }

func (l *answerList) Fields(c *store.Codec) { store.List(c, 1, &l.items) }

type answer struct {
	question, answer, by string
	at                   int64
}

func (a *answer) Fields(c *store.Codec) {
	store.String(c, 1, &a.question)
	store.String(c, 2, &a.answer)
	store.String(c, 3, &a.by)
	store.Int(c, 4, &a.at)
}

func (t *task) setResult(tx *store.Tx, status contracts.ResultStatus, r *result) {
	t.status, r.at = status, tx.Now
	results.Put(tx, keyOf(t.seq), r)
}

func (t *task) clearResult(tx *store.Tx) {
	if t.status != "" {
		t.status = ""
		results.Delete(tx, keyOf(t.seq))
	}
}

func (t *task) clearProgress(tx *store.Tx) {
	if t.progressSize != 0 {
		t.progressSize = 0
		progress.Delete(tx, keyOf(t.seq))
	}
}

// digest tells a repeat from a call with other content. It is stored, so what
// goes into it may only be added to, and only for fields that are set.
type digest struct{ xxhash.Digest }

func newDigest() (d digest) {
	d.Reset()
	return d
}

func (d *digest) numbers(ns ...int64) {
	var b [8]byte
	for _, n := range ns {
		binary.BigEndian.PutUint64(b[:], uint64(n))
		_, _ = d.Write(b[:])
	}
}

func (d *digest) texts(texts ...string) {
	d.numbers(int64(len(texts)))
	for _, text := range texts {
		d.numbers(int64(len(text)))
		_, _ = d.WriteString(text)
	}
}
