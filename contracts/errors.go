package contracts

import (
	"errors"
	"fmt"
	"net/http"
)

// Code is the stable name of a kind of failure. Test for one with
// errors.Is(err, contracts.ErrStaleFence).
type Code string

// The codes.
const (
	ErrInvalid         Code = "invalid"          // the input is wrong
	ErrUnauthenticated Code = "unauthenticated"  // the token is missing, unknown, expired or revoked
	ErrDenied          Code = "denied"           // the caller's role does not allow it
	ErrNotFound        Code = "not_found"        // also a domain in which the caller has no role
	ErrConflict        Code = "conflict"         // the state does not allow it
	ErrStaleFence      Code = "stale_fence"      // the lease has ended, or is not the caller's
	ErrLockHeld        Code = "lock_held"        // the lock has no free slot
	ErrDelegationLimit Code = "delegation_limit" // too deep, or too many descendants
	ErrCompacted       Code = "compacted"        // the events that were asked for are no longer kept
	ErrGraphFull       Code = "graph_full"       // the domain has no room for a new relation
	ErrTooLarge        Code = "too_large"        // a size limit is passed
	ErrKeyReused       Code = "key_reused"       // the idempotency key was used for another call
	ErrOverloaded      Code = "overloaded"       // not done: try again later
	ErrInternal        Code = "internal"         // not done: a fault in moot
	ErrNoQuorum        Code = "no_quorum"        // not done: no majority of voters can be reached
	ErrOutcomeUnknown  Code = "outcome_unknown"  // perhaps done: retry with the same key
)

// The codes of the gate.
const (
	ErrNoGate           Code = "no_gate"           // the domain has no gate, so nothing can be approved
	ErrApprovalPending  Code = "approval_pending"  // people have yet to decide
	ErrApprovalRejected Code = "approval_rejected" // one of them said no
	ErrApprovalExpired  Code = "approval_expired"  // its time has run out
	ErrApprovalRevoked  Code = "approval_revoked"  // it was withdrawn, revoked, or voided by a restore
	ErrApprovalUsed     Code = "approval_used"     // it has no use left
	ErrPlanChanged      Code = "plan_changed"      // the plan is not the one that was asked for
	ErrNoDispatcher     Code = "no_dispatcher"     // the schedule has no request_type, so a fire has no task to submit
)

// Error gives the code itself.
func (c Code) Error() string { return string(c) }

// Status is the HTTP status that goes with the code.
func (c Code) Status() int {
	switch c {
	case ErrInvalid:
		return http.StatusBadRequest
	case ErrUnauthenticated:
		return http.StatusUnauthorized
	case ErrDenied, ErrNoGate:
		return http.StatusForbidden
	case ErrNotFound:
		return http.StatusNotFound
	case ErrTooLarge:
		return http.StatusRequestEntityTooLarge
	case ErrKeyReused:
		return http.StatusUnprocessableEntity
	case ErrOverloaded:
		return http.StatusTooManyRequests
	case ErrInternal:
		return http.StatusInternalServerError
	case ErrNoQuorum:
		return http.StatusServiceUnavailable
	case ErrOutcomeUnknown:
		return http.StatusGatewayTimeout
	default:
		return http.StatusConflict
	}
}

// Errorf makes an error with this code. The text says what to do next.
func (c Code) Errorf(format string, args ...any) *Error {
	return &Error{
		Type: "about:blank", Title: http.StatusText(c.Status()), Status: c.Status(),
		Code: c, Detail: fmt.Sprintf(format, args...),
	}
}

// Error is a refusal or a failure, in the form of an RFC 9457 problem.
type Error struct {
	Type   string `json:"type" help:"Always about:blank: the code tells problems apart."`
	Title  string `json:"title" help:"The name of the HTTP status."`
	Status int    `json:"status" help:"The HTTP status."`
	Code   Code   `json:"code" help:"The stable name of the problem."`
	Detail string `json:"detail" help:"The cause, and what to do next."`
	Holder string `json:"holder,omitzero" help:"With lock_held: an account that holds the lock."`
	Fence  uint64 `json:"fence,omitzero" help:"With lock_held: the holder's fence, if the holder is the caller."`

	ApprovalID string `json:"approval_id,omitzero" help:"With approval_pending: the approval that people have to decide."`
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Detail }

// Unwrap gives the code, for [errors.Is].
func (e *Error) Unwrap() error { return e.Code }

// AsError gives the [*Error] in err's chain, or wraps err as [ErrInternal].
// It gives nil for nil.
func AsError(err error) *Error {
	if err == nil {
		return nil
	}
	if problem, ok := errors.AsType[*Error](err); ok {
		return problem
	}
	return ErrInternal.Errorf("%v", err)
}
