package contracts

// The kinds of entries that record a change of access. Those about an account
// are in the swarm's ledger, and in that of each domain where it has a role.
var (
	LedgerAccountCreated     = ledgerKind("account_created", "The account was registered. The detail has its kind, and any public_key.")
	LedgerAccountDisabled    = ledgerKind("account_disabled", "The account was disabled. The detail has tokens_ended.")
	LedgerAccountEnabled     = ledgerKind("account_enabled", "The account may act again.")
	LedgerAccountReset       = ledgerKind("account_reset", "The account lost all its tokens, for a new one. The detail has tokens_ended.")
	LedgerOwnerTokenReplaced = ledgerKind("owner_token_replaced", "The holder of a member's data folder ended the owner's tokens. The detail has tokens_ended.")
	LedgerTokenCreated       = ledgerKind("token_created", "The account got a token. The detail has token_id, narrowed and any expires_at.")
	LedgerTokenRevoked       = ledgerKind("token_revoked", "A token or a sign-in link of the account was revoked. The detail has token_id.")
	LedgerSignInCreated      = ledgerKind("signin_created", "A sign-in link was made for the person. The detail has link_id, narrowed and expires_at.")
	LedgerSignInRedeemed     = ledgerKind("signin_redeemed", "The person's sign-in link was used. The detail has link_id, and the token_id that it gave.")
)

// The kinds that are in a domain's ledger.
var (
	LedgerDomainCreated = ledgerKind("domain_created", "The domain was created. The detail has its first admin. It is in the swarm's ledger too.")
	LedgerDomainChanged = ledgerKind("domain_changed", "The domain's settings were changed. The detail has them all, as they now are.")
	LedgerRoleAssigned  = ledgerKind("role_assigned", "The account got a role. The detail has role and allowed_types.")
	LedgerRoleRemoved   = ledgerKind("role_removed", "The account was taken out of the domain. The detail has the role and allowed_types that it had.")
	LedgerLockBroken    = ledgerKind("lock_broken", "An admin ended the holds on the lock. The detail has the holders.")
	LedgerSwarmRestored = ledgerKind("swarm_restored", "The swarm went on from a backup or from one member's folder, so later entries may be lost. It is in every ledger.")
)

// The kinds that are in the swarm's ledger alone.
var (
	LedgerServerAdminSet = ledgerKind("server_admin_set", "The person became a server admin, or ceased to be one. The detail has server_admin.")
	LedgerInviteCreated  = ledgerKind("invite_created", "The invite was made. The detail has expires_at.")
	LedgerInviteRevoked  = ledgerKind("invite_revoked", "The invite was revoked.")
	LedgerInviteUsed     = ledgerKind("invite_used", "A node joined with the invite. The detail has member_id.")
	LedgerMemberJoined   = ledgerKind("member_joined", "The node with this id became a member. The detail has its name.")
	LedgerMemberRemoved  = ledgerKind("member_removed", "The node with this id is a member no more. The detail has its name.")
)
