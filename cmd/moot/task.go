package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

func (a *app) task() *cobra.Command {
	one := func(out contracts.OneTask) { a.showTask(out.Task) }
	return group("task", "Submit, follow, claim and complete tasks", "moot task submit review '{\"pr\":7}' --wait\nmoot task list --state queued",
		a.taskSubmit(), a.taskBid(), a.taskBiddable(),
		operation(a, contracts.TaskGet, verb{"get ID", "request_id", "moot task get pr-7\nmoot task get pr-7 --wait 1m --json"}, one),
		operation(a, contracts.TaskList, verb{"list [TYPE]", "request_type", "moot task list\nmoot task list review --state done --all"},
			table(a, "ID TYPE STATE RESULT ATTEMPT HOLDER SUBMITTED", func(t contracts.Task) []string {
				return []string{t.Request.RequestID, t.Request.RequestType, string(t.State), string(resultOf(t).ResultStatus),
					fmt.Sprintf("%d/%d", t.Attempt, t.MaxAttempts), t.Holder, moment(t.SubmittedAt)}
			})),
		operation(a, contracts.TaskCount, verb{"count [TYPE]", "request_type", "moot task count"},
			table(a, "TYPE QUEUED BIDDING CLAIMED WAITING DONE FAILED CANCELED", func(c contracts.TaskCounts) []string {
				return append([]string{c.RequestType}, strings.Fields(fmt.Sprint(c.Queued, c.Bidding, c.Claimed, c.Waiting, c.Done, c.Failed, c.Canceled))...)
			})),
		operation(a, contracts.TaskCancel, verb{"cancel ID", "request_id", "moot task cancel pr-7 --reason 'it was merged'"}, one),
		operation(a, contracts.TaskRetry, verb{"retry ID", "request_id", "moot task retry pr-7"}, one),
		operation(a, contracts.TaskClaim, verb{"claim TYPE...", "types", "moot task claim review --wait 1m --lease 10m"}, a.showClaimed),
		operation(a, contracts.TaskComplete, verb{"complete FENCE [JSON]", "fence result_payload",
			"moot task complete 42 '{\"verdict\":\"good\"}'\nmoot task complete 42 --result-status failed --reason 'no access' --retry"},
			func(out contracts.Completed) {
				if a.showTask(out.Task); out.Next != nil {
					a.screen.Line("")
					a.showClaimed(*out.Next)
				}
			}),
	)
}

func resultOf(task contracts.Task) contracts.Result { return *cmp.Or(task.Result, &contracts.Result{}) }

func (a *app) showTask(t contracts.Task) {
	result, deadline := resultOf(t), ""
	if t.Request.Deadline != nil {
		deadline = moment(*t.Request.Deadline)
	}
	var answers []string
	for _, answer := range t.Answers {
		answers = append(answers, string(answer.Answer))
	}
	a.screen.Fields(
		"id", t.Request.RequestID, "type", t.Request.RequestType, "state", string(t.State),
		"attempt", fmt.Sprintf("%d of %d", t.Attempt, t.MaxAttempts), "requester", t.Request.Requester.InternalUserID,
		"parent", t.Request.CauseRef, "depends on", strings.Join(t.DependsOn, ", "), "priority", count(t.Priority),
		"duplicates", count(t.Duplicates), "submitted", moment(t.SubmittedAt), "not before", moment(t.NotBefore), "deadline", deadline,
		"needs", needsOf(t), "bidding", auctionOf(t), "unclaimed", t.WhyUnclaimed,
		"holder", t.Holder, "worker", t.Worker, "member", t.Member, "units", unitsOf(t), "fence", count(t.Fence), "lease ends", moment(t.LeaseExpiresAt),
		"payload", string(t.Request.RequestPayload), "progress", string(t.Progress), "answers", strings.Join(answers, ", "),
		"last failure", t.LastFailure, "finished", moment(t.FinishedAt), "status", string(result.ResultStatus), "reason", result.Reason,
		"notes", strings.Join(result.UserNotesList, "; "), "failed units", strings.Join(result.FailedUnitsList, ", "),
		"result", string(result.ResultPayload),
	)
}

func (a *app) showClaimed(out contracts.Claimed) {
	if len(out.Tasks) == 0 {
		a.screen.Remark("There is no task to claim.")
		return
	}
	table(a, "FENCE ID TYPE LEASE-ENDS UNITS PAYLOAD", func(t contracts.Task) []string {
		return []string{count(t.Fence), t.Request.RequestID, t.Request.RequestType, moment(t.LeaseExpiresAt), unitsOf(t), screen.Shorten(string(t.Request.RequestPayload))}
	})(contracts.Page[contracts.Task]{Items: out.Tasks})
}
