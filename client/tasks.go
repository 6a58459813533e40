package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// TaskSubmit queues a task.
func (c *Client) TaskSubmit(ctx context.Context, in contracts.SubmitTask, opts ...Option) (contracts.Submitted, error) {
	return Do(ctx, c, contracts.TaskSubmit, in, opts...)
}

// TaskGet reads a task, or waits until it is done, canceled or waiting.
func (c *Client) TaskGet(ctx context.Context, in contracts.GetTask, opts ...Option) (contracts.OneTask, error) {
	return Do(ctx, c, contracts.TaskGet, in, opts...)
}

// TaskList lists tasks.
func (c *Client) TaskList(ctx context.Context, in contracts.ListTasks, opts ...Option) (contracts.Page[contracts.Task], error) {
	return Do(ctx, c, contracts.TaskList, in, opts...)
}

// TaskCount counts the tasks of each type by state.
func (c *Client) TaskCount(ctx context.Context, in contracts.CountTasks, opts ...Option) (contracts.Page[contracts.TaskCounts], error) {
	return Do(ctx, c, contracts.TaskCount, in, opts...)
}

// TaskCancel cancels an unfinished task and its descendants.
func (c *Client) TaskCancel(ctx context.Context, in contracts.CancelTask, opts ...Option) (contracts.OneTask, error) {
	return Do(ctx, c, contracts.TaskCancel, in, opts...)
}

// TaskRetry queues again a task that failed, ended as partial or was canceled.
func (c *Client) TaskRetry(ctx context.Context, in contracts.RetryTask, opts ...Option) (contracts.OneTask, error) {
	return Do(ctx, c, contracts.TaskRetry, in, opts...)
}

// TaskClaim takes queued tasks under a lease, or waits for one.
func (c *Client) TaskClaim(ctx context.Context, in contracts.ClaimTasks, opts ...Option) (contracts.Claimed, error) {
	return Do(ctx, c, contracts.TaskClaim, in, opts...)
}

// TaskComplete gives the result of a claimed task, and perhaps takes the next.
func (c *Client) TaskComplete(ctx context.Context, in contracts.CompleteTask, opts ...Option) (contracts.Completed, error) {
	return Do(ctx, c, contracts.TaskComplete, in, opts...)
}

// TaskBid offers to do a task at a cost. The winner collects it with TaskClaim.
func (c *Client) TaskBid(ctx context.Context, in contracts.PlaceBid, opts ...Option) (contracts.BidPlaced, error) {
	return Do(ctx, c, contracts.TaskBid, in, opts...)
}

// TaskBiddable lists the tasks on which the caller can bid, or waits for one.
func (c *Client) TaskBiddable(ctx context.Context, in contracts.ListBiddable, opts ...Option) (contracts.Biddable, error) {
	return Do(ctx, c, contracts.TaskBiddable, in, opts...)
}

// ChoiceList lists the questions that tasks are waiting on.
func (c *Client) ChoiceList(ctx context.Context, in contracts.ListChoices, opts ...Option) (contracts.Page[contracts.Choice], error) {
	return Do(ctx, c, contracts.ChoiceList, in, opts...)
}

// ChoiceAnswer answers a task's question, which queues it again.
func (c *Client) ChoiceAnswer(ctx context.Context, in contracts.AnswerChoice, opts ...Option) (contracts.OneTask, error) {
	return Do(ctx, c, contracts.ChoiceAnswer, in, opts...)
}
