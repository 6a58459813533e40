package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// SchedulePut declares or changes a schedule. It never fires by itself.
func (c *Client) SchedulePut(ctx context.Context, in contracts.PutSchedule, opts ...Option) (contracts.OneSchedule, error) {
	return Do(ctx, c, contracts.SchedulePut, in, opts...)
}

// ScheduleGet reads a schedule, with its health.
func (c *Client) ScheduleGet(ctx context.Context, in contracts.GetSchedule, opts ...Option) (contracts.OneSchedule, error) {
	return Do(ctx, c, contracts.ScheduleGet, in, opts...)
}

// ScheduleList lists the schedules.
func (c *Client) ScheduleList(ctx context.Context, in contracts.ListSchedules, opts ...Option) (contracts.Page[contracts.Schedule], error) {
	return Do(ctx, c, contracts.ScheduleList, in, opts...)
}

// ScheduleRotate gives a schedule a new ping URL.
func (c *Client) ScheduleRotate(ctx context.Context, in contracts.NameSchedule, opts ...Option) (contracts.OneSchedule, error) {
	return Do(ctx, c, contracts.ScheduleRotate, in, opts...)
}

// ScheduleFire asks to run a schedule's task, or runs it under an approval. The
// task was submitted only if OpStatus is [contracts.OpDispatched].
func (c *Client) ScheduleFire(ctx context.Context, in contracts.FireSchedule, opts ...Option) (contracts.Fired, error) {
	return Do(ctx, c, contracts.ScheduleFire, in, opts...)
}

// ScheduleAsk gives a request that [Client.ApprovalDecide] can make a standing approval.
func (c *Client) ScheduleAsk(ctx context.Context, in contracts.NameSchedule, opts ...Option) (contracts.Fired, error) {
	return Do(ctx, c, contracts.ScheduleAsk, in, opts...)
}

// FindingList lists findings, newest first.
func (c *Client) FindingList(ctx context.Context, in contracts.ListFindings, opts ...Option) (contracts.Page[contracts.Finding], error) {
	return Do(ctx, c, contracts.FindingList, in, opts...)
}
