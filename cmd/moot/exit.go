package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node"
)

// Those that "moot lock run" can give for its own reasons lie where few
// programs have theirs.
const (
	exitFailure     = 1
	exitInvalid     = 2
	exitDenied      = 3
	exitNotFound    = 4
	exitConflict    = 5
	exitTaskFailed  = 6
	exitNeedsAnswer = 7
	exitMustRejoin  = 65
	exitUnavailable = 69
	exitUnknown     = 70
	exitLockHeld    = 75
	exitLeaseLost   = 76
	exitNotApproved = 77
	exitUndecided   = 78
	exitCannotRun   = 126
	exitNoProgram   = 127
	exitSignal      = 128
)

var exitCodes = []struct {
	code    int
	meaning string
	causes  []error
}{
	{0, "success", nil},
	{exitFailure, `any other failure; "moot doctor" found a fault`, nil},
	{exitInvalid, "wrong usage or input: invalid, too_large, key_reused", []error{contracts.ErrInvalid, contracts.ErrTooLarge, contracts.ErrKeyReused}},
	{exitDenied, "the token is missing or not enough: unauthenticated, denied, no_gate", []error{contracts.ErrUnauthenticated, contracts.ErrDenied, contracts.ErrNoGate}},
	{exitNotFound, "not_found", []error{contracts.ErrNotFound}},
	{exitConflict, "conflict, delegation_limit, compacted, graph_full, no_dispatcher, topic_decided, quarantined", []error{
		contracts.ErrConflict, contracts.ErrDelegationLimit, contracts.ErrCompacted, contracts.ErrGraphFull, contracts.ErrNoDispatcher,
		contracts.ErrTopicDecided, contracts.ErrQuarantined,
	}},
	{exitTaskFailed, "a task that was waited for ended as failed, partial or canceled", nil},
	{exitNeedsAnswer, "a task that was waited for needs an answer to a choice", nil},
	{exitMustRejoin, "the node was removed, lost its log, or its state differed: no restart will help", []error{node.ErrMustRejoin}},
	{exitUnavailable, "not done, try again later: no node answers, no_quorum, overloaded", []error{contracts.ErrNoQuorum, contracts.ErrOverloaded}},
	{exitUnknown, "perhaps done: outcome_unknown, or --timeout passed", []error{contracts.ErrOutcomeUnknown}},
	{exitLockHeld, "lock_held", []error{contracts.ErrLockHeld}},
	{exitLeaseLost, "the lease is lost: stale_fence", []error{contracts.ErrStaleFence}},
	{exitNotApproved, "approval_rejected, approval_expired, approval_revoked, approval_used, plan_changed; a proposal is not accepted", []error{
		contracts.ErrApprovalRejected, contracts.ErrApprovalExpired, contracts.ErrApprovalRevoked, contracts.ErrApprovalUsed, contracts.ErrPlanChanged,
	}},
	{exitUndecided, "people have yet to decide: approval_pending; a proposal is still open after the wait", []error{contracts.ErrApprovalPending}},
	{exitCannotRun, "CMD cannot be run", nil},
	{exitNoProgram, "CMD is not found", nil},
}

// exitError ends the program with a code of its own, and in silence if it has no cause.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string {
	if e.cause == nil {
		return "exit status " + strconv.Itoa(e.code)
	}
	return e.cause.Error()
}

func (e exitError) Unwrap() error { return e.cause }

func invalid(format string, args ...any) error {
	return exitError{exitInvalid, fmt.Errorf(format, args...)}
}

func cannotRun(err error) error {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return exitError{exitNoProgram, err}
	}
	return exitError{exitCannotRun, err}
}

func exitCodeOf(err error) int {
	if own, ok := errors.AsType[exitError](err); ok {
		return own.code
	}
	if errors.Is(err, client.ErrLeaseLost) {
		return exitLeaseLost
	}
	for _, entry := range exitCodes {
		for _, cause := range entry.causes {
			if errors.Is(err, cause) {
				return entry.code
			}
		}
	}
	return exitFailure
}

// report prints what went wrong, and gives the exit code.
func (a *app) report(cmd *cobra.Command, err error) int {
	if err = cmp.Or(err, a.screen.Failure()); err == nil {
		return 0
	}
	own, isOwn := errors.AsType[exitError](err)
	problem, isProblem := errors.AsType[*contracts.Error](err)
	switch stop := a.stoppedBy.Load(); {
	case isOwn && own.cause == nil:
	case !a.running:
		a.screen.Remark("moot: %v\nSee \"%s --help\".", err, cmd.CommandPath())
		return exitInvalid
	case stop != nil:
		a.screen.Remark("moot: %v", stop)
		number, _ := stop.signal.(syscall.Signal)
		return exitSignal + int(number)
	case a.json && isProblem:
		whole := *problem
		whole.Detail = strings.Replace(err.Error(), problem.Error(), problem.Detail, 1)
		text, _ := json.Marshal(whole) // it has only strings and numbers
		a.screen.Remark("%s", screen.SafeJSON(text))
	default:
		a.screen.Remark("moot: %v", err)
	}
	return exitCodeOf(err)
}

func exitCodesTopic() *cobra.Command {
	var text strings.Builder
	for _, entry := range exitCodes {
		fmt.Fprintf(&text, "%5d  %s\n", entry.code, entry.meaning)
	}
	text.WriteString(`128+N  stopped by signal N

"moot node" and "moot work" give 0 when a signal stops them. "moot lock run" and "moot approval run"
give CMD's own status once CMD has run. With --json, a refusal goes to standard error as an RFC 9457 problem.`)
	return &cobra.Command{Use: "exit-codes", Short: "What the exit codes mean", Long: text.String()}
}
