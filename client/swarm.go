package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// SwarmStatus shows the leader and the members, also without a quorum.
func (c *Client) SwarmStatus(ctx context.Context, in contracts.GetStatus, opts ...Option) (contracts.Status, error) {
	return Do(ctx, c, contracts.SwarmStatus, in, opts...)
}

// SwarmCA gives the certificate by which callers can check the members' TLS.
func (c *Client) SwarmCA(ctx context.Context, in contracts.Empty, opts ...Option) (contracts.Authority, error) {
	return Do(ctx, c, contracts.SwarmCA, in, opts...)
}

// SwarmLeave takes the node that is called out of the swarm for good, and stops
// it. Over HTTP that is the first address, and never another.
func (c *Client) SwarmLeave(ctx context.Context, in contracts.Empty, opts ...Option) (contracts.Removed, error) {
	return Do(ctx, c, contracts.SwarmLeave, in, opts...)
}

// SwarmRemove takes a member out of the swarm for good.
func (c *Client) SwarmRemove(ctx context.Context, in contracts.RemoveMember, opts ...Option) (contracts.Removed, error) {
	return Do(ctx, c, contracts.SwarmRemove, in, opts...)
}

// SwarmBackup gives a backup of all that was acknowledged before the call. It
// holds the swarm's secret. moot.SaveBackup checks it, and writes it to a file.
func (c *Client) SwarmBackup(ctx context.Context, in contracts.Empty) (contracts.Stream, error) {
	return openStream(ctx, c, contracts.SwarmBackup, in)
}

// InviteCreate makes an invite with which other nodes can join.
func (c *Client) InviteCreate(ctx context.Context, in contracts.CreateInvite, opts ...Option) (contracts.NewInvite, error) {
	return Do(ctx, c, contracts.InviteCreate, in, opts...)
}

// InviteList lists the invites, without their secrets.
func (c *Client) InviteList(ctx context.Context, in contracts.ListInvites, opts ...Option) (contracts.Page[contracts.Invite], error) {
	return Do(ctx, c, contracts.InviteList, in, opts...)
}

// InviteRevoke ends an invite. Nodes that joined with it stay.
func (c *Client) InviteRevoke(ctx context.Context, in contracts.RevokeInvite, opts ...Option) (contracts.Invite, error) {
	return Do(ctx, c, contracts.InviteRevoke, in, opts...)
}

// SwarmDoctor checks the members' ports, clocks, disks, versions and quorum. A
// fault that it finds is no error.
func (c *Client) SwarmDoctor(ctx context.Context, in contracts.Empty, opts ...Option) (contracts.Diagnosis, error) {
	return Do(ctx, c, contracts.SwarmDoctor, in, opts...)
}

// KeysRotate replaces the key that encrypts gossip, on all members.
func (c *Client) KeysRotate(ctx context.Context, in contracts.Empty, opts ...Option) (contracts.RotatedKey, error) {
	return Do(ctx, c, contracts.KeysRotate, in, opts...)
}
