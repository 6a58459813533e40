package tasks

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/bookings"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/terms"
)

// maxTypesCompared bounds the search for the name that a submitter meant.
const maxTypesCompared = 200

type submission struct {
	seq       uint64
	duplicate bool
	// queued says that the first answer showed a new task, and not one that was
	// there already, that ended at once, or that is negotiated.
	queued    bool
	unclaimed bool
}

func (s *submission) Fields(c *store.Codec) {
	store.Uint(c, 1, &s.seq)
	store.Bool(c, 2, &s.duplicate)
	store.Bool(c, 3, &s.queued)
	store.Bool(c, 4, &s.unclaimed)
}

func (limit capacity) submit(tx *store.Tx, c *ops.Call, in *contracts.SubmitTask) (*submission, error) {
	if err := MaySubmit(&c.Caller, in.RequestType); err != nil {
		return nil, err
	}
	if c.Caller.Builtin && in.CauseRef != "" && in.CauseRef != c.Caller.Under.Task {
		return nil, contracts.ErrDenied.Errorf("what a built-in agent submits is a child of the task under whose fence it calls: leave cause_ref out")
	}
	return limit.add(tx, c, in, nil)
}

func (limit capacity) add(tx *store.Tx, c *ops.Call, in *contracts.SubmitTask, by *Trigger) (*submission, error) {
	if err := checkEnvelope(c, in); err != nil {
		return nil, err
	}
	r := newRequest(tx, c, in)
	// A repeated request_id gets its first outcome, whatever was declared since.
	if first, err := findFirst(tx, in, r.content); err != nil {
		return nil, err
	} else if first != nil {
		return &submission{seq: first.seq, duplicate: true}, nil
	}
	if err := fitsContract(tx, c, in, by); err != nil {
		return nil, err
	}
	if first := absorb(tx, in); first != nil {
		return &submission{seq: first.seq, duplicate: true}, nil
	}
	y := tallies.GetOrZero(tx, nil)
	if err := limit.check(y); err != nil {
		return nil, err
	}

	t := &task{
		seq: y.lastSeq + 1, id: in.RequestID, named: in.RequestID != "", kind: in.RequestType,
		requester: c.Caller.Account, traceID: in.TraceID, priority: in.Priority, maxAttempts: in.MaxAttempts,
		notBefore: r.notBefore, deadline: ops.Moment(tx, in.Deadline), dedupKey: in.DedupKey,
	}
	if err := t.place(tx, c, in.CauseRef, r, by); err != nil {
		return nil, err
	}
	if err := r.inherit(tx, c, t); err != nil {
		return nil, err
	}
	if t.builtin {
		if err := t.address(tx, c, r, by); err != nil {
			return nil, err
		}
	}
	t.labelled = len(r.label) > 0
	for _, id := range in.DependsOn {
		dependency, err := find(tx, c, "depends_on", id)
		if err != nil {
			return nil, err
		}
		r.dependencies = append(r.dependencies, dependency.seq)
	}
	if t.traceID = cmp.Or(t.traceID, c.Trace.TraceID()); t.traceID == "" {
		t.traceID = hex.EncodeToString(c.Seed[:])
	}
	if t.named {
		names.Put(tx, store.K().Tail(t.id), &number{t.seq})
	} else {
		t.id = newID(tx.Now, t.seq, c.Seed)
	}
	t.requestSize = len(r.payload) + ops.TextSize(r.allowedTypes...) + ops.TextSize(r.dependsOn...) +
		ops.TextSize(t.id, t.kind, t.requester, t.traceID, t.cause, t.dedupKey, r.sessionID, r.threadID, r.subscription, c.Caller.Domain)
	if err := t.negotiate(tx, in, ops.Micros(in.Bidding)); err != nil {
		return nil, err
	}
	requests.Put(tx, keyOf(t.seq), r)
	if by == nil { // else a few events could multiply until their cause is undone
		t.emit(tx, "task.submitted", c.Caller.Account)
	}

	if t.deadline != 0 && t.deadline <= tx.Now {
		t.endAtDeadline(tx)
	} else if reason := t.dependOn(tx, r.dependencies); reason != "" {
		t.end(tx, "", contracts.ResultFailed, &result{reason: reason})
	} else {
		t.move(tx, queued)
	}
	return &submission{seq: t.seq, queued: t.state == queued && !t.negotiated, unclaimed: !t.builtin && useOf(tx, t.kind).unclaimed}, nil
}

func checkEnvelope(c *ops.Call, in *contracts.SubmitTask) error {
	if in.DomainID != "" && in.DomainID != c.Caller.Domain {
		return contracts.ErrInvalid.Errorf("domain_id is %q, but the call is in domain %q: leave it out", in.DomainID, c.Caller.Domain)
	}
	if user := in.Requester.InternalUserID; user != "" && user != c.Caller.Account {
		return contracts.ErrInvalid.Errorf("requester.internal_user_id is %q, but the token acts as %q: leave it out", user, c.Caller.Account)
	}
	return nil
}

func newRequest(tx *store.Tx, c *ops.Call, in *contracts.SubmitTask) *request {
	r := &request{
		payload: string(in.RequestPayload), formatVersion: in.FormatVersion, threadID: in.ThreadID,
		sessionID: cmp.Or(in.Requester.SessionID, c.Caller.TokenID), submittedAt: tx.Now, notBefore: ops.Moment(tx, in.NotBefore),
		role: c.Caller.Role, learn: c.Caller.Learns(), allowedTypes: c.Caller.AllowedTypes,
		dependsOn: in.DependsOn, span: c.Trace,
	}
	// Session and trace are left out: a submitter that starts again has new ones.
	d := newDigest()
	d.texts(in.RequestType, r.payload, in.ThreadID, in.CauseRef, in.DedupKey)
	d.texts(in.DependsOn...)
	d.numbers(int64(in.FormatVersion), int64(in.Priority), int64(in.MaxAttempts),
		in.Deadline.At.UnixMicro(), int64(in.Deadline.In), in.NotBefore.At.UnixMicro(), int64(in.NotBefore.In))
	if in.Needs != nil || in.Bidding != 0 {
		d.texts(new(bookings.NeedsOf(in.Needs)).Digest())
		d.numbers(int64(in.Bidding))
	}
	r.content = d.Sum64()
	return r
}

// findFirst returns the task that a submission repeats, if any.
func findFirst(tx *store.Tx, in *contracts.SubmitTask, content uint64) (*task, error) {
	if in.RequestID != "" {
		if t := lookUp(tx, in.RequestID); t != nil {
			if requests.Get(tx, keyOf(t.seq)).content != content {
				return nil, contracts.ErrConflict.Errorf("there is a task %q already, with other content: give this one another request_id", t.id)
			}
			return t, nil
		}
	}
	return nil, nil
}

// absorb counts a submission on the unfinished task with its dedup_key, if any.
func absorb(tx *store.Tx, in *contracts.SubmitTask) *task {
	if in.DedupKey == "" {
		return nil
	}
	n := dedupKeys.Get(tx, dedupRow(in.RequestType, in.DedupKey))
	if n == nil {
		return nil
	}
	t := load(tx, n.seq)
	t.duplicates++
	t.save(tx)
	return t
}

// dedupRow gives each built-in type keys of its own, which other tasks can neither
// take nor look through. No key of a submitter's has a zero byte.
func dedupRow(kind, dedupKey string) store.Key {
	if _, builtin := contracts.LookupBuiltinRequest(kind); builtin {
		return store.K().Str(kind).Tail(dedupKey)
	}
	return store.K().Tail(dedupKey)
}

func showSubmitted(tx *store.Tx, c *ops.Call, in *contracts.SubmitTask, s *submission) (*contracts.Submitted, error) {
	t, err := stillKept(tx, s.seq)
	if err != nil {
		return nil, err
	}
	out := &contracts.Submitted{Duplicate: s.duplicate, Warnings: []string{}}
	if s.queued {
		out.Task = t.showAsSubmitted(c, requests.Get(tx, keyOf(t.seq)))
	} else {
		out.Task = t.showAfterWrite(tx, c, 0)
	}
	if len(c.Caller.Only) > 0 && t.kind != in.RequestType { // a dedup_key is no way round a token's narrowing
		out.Task.Request.RequestPayload, out.Task.Progress, out.Task.Answers, out.Task.Result = nil, nil, nil, nil
	}
	if s.unclaimed {
		out.Warnings = append(out.Warnings, unclaimedWarning(tx, t.kind))
	}
	out.Warnings = append(out.Warnings, t.dealWarnings(tx)...)
	return out, nil
}

func unclaimedWarning(tx *store.Tx, kind string) string {
	var known []string
	seen := 0
	for other, use := range typesClaimed.Scan(tx, nil) {
		if !use.unclaimed {
			known = append(known, other.Tail())
		}
		if seen++; seen == maxTypesCompared {
			break
		}
	}
	warning := fmt.Sprintf("nobody has ever claimed tasks of type %q in this domain: start a worker for it", kind)
	declared := terms.Names(tx, contracts.ContractRequest)
	if slices.Contains(declared, kind) {
		return warning
	}
	if known = slices.DeleteFunc(append(known, declared...), func(other string) bool { return other == kind }); len(known) > 0 {
		warning += fmt.Sprintf(", or check the name (the nearest known is %q)", contracts.Nearest(kind, known))
	}
	return warning
}
