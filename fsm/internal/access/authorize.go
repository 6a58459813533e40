// Package access keeps accounts, tokens, domains and roles, and decides who may
// do what. It stores the hash of a token, never the token.
//
// The package makes no compatibility promise.
package access

import (
	"cmp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Register adds the area's operations.
func Register(r *ops.Registry) {
	ops.Write(r, contracts.AccountCreate, createAccount, showNewAccount[contracts.CreateAccount])
	ops.Write(r, contracts.AgentCreate, createAgent, showNewAccount[contracts.CreateAgent])
	ops.Read(r, contracts.AccountWhoami, whoami)
	ops.Read(r, contracts.AccountList, listAccounts)
	ops.Write(r, contracts.AccountSetServerAdmin, setServerAdmin, showAccount[contracts.SetServerAdmin])
	ops.Write(r, contracts.AccountDisable, disable, showAccount[contracts.NameAccount])
	ops.Write(r, contracts.AccountEnable, enable, showNewAccount[contracts.NameAccount])
	ops.Write(r, contracts.AccountReset, reset, showNewAccount[contracts.NameAccount])
	ops.Write(r, contracts.PersonAdd, addPerson, showLink[contracts.AddPerson])
	ops.Write(r, contracts.SignInCreate, createSignIn, showLink[contracts.CreateSignIn])
	ops.Write(r, contracts.SignInRedeem, redeem, showNewAccount[contracts.RedeemSignIn])
	ops.Write(r, contracts.TokenCreate, createToken, showNewToken)
	ops.Read(r, contracts.TokenList, listTokens)
	ops.Write(r, contracts.TokenRevoke, revokeToken, ops.NoAnswer)
	ops.Write(r, contracts.DomainCreate, createDomain, showDomain[contracts.CreateDomain])
	ops.Read(r, contracts.DomainGet, getDomain)
	ops.Write(r, contracts.DomainSet, setDomain, showDomain[contracts.SetDomain])
	ops.Read(r, contracts.DomainList, listDomains)
	ops.Write(r, contracts.RoleAssign, assignRole, showAssignment)
	ops.Write(r, contracts.RoleRemove, removeRole, ops.NoAnswer)
	ops.Read(r, contracts.RoleList, listRoles)
}

// Authenticate finds the account that a token acts as, outside any domain. It
// also knows what is good for one operation only, such as a sign-in link.
func Authenticate(tx *store.Tx, hash [32]byte) (ops.Principal, error) {
	return authenticate(tx, hash, nil)
}

func authenticate(tx *store.Tx, hash [32]byte, op *contracts.Operation) (ops.Principal, error) {
	id := SecretID(hash)
	t := tokenOf(tx, id)
	if t == nil || t.hash != string(hash[:]) || t.expired(tx) {
		return ops.Principal{}, unknownToken()
	}
	a := accountOf(tx, t.account)
	p := ops.Principal{Account: t.account, Kind: a.kind, ServerAdmin: a.serverAdmin, TokenID: id, TokenExpires: t.expires, Only: t.only}
	switch {
	case t.sole == "":
	// By swarm.ca a node asks the leader about a token that is new to it.
	case op == nil || op.Name() == t.sole || op == contracts.SwarmCA.Operation:
		p.Only = contracts.Narrowing{t.sole}
	case t.spent:
		return ops.Principal{}, unknownToken()
	default:
		return ops.Principal{}, contracts.ErrUnauthenticated.Errorf(`that is the secret of a sign-in link, and no token: run "moot login LINK" to get one`)
	}
	return p, nil
}

func unknownToken() error {
	return contracts.ErrUnauthenticated.Errorf("the token is not known to this swarm, has expired or was revoked: ask an admin for a new one")
}

// Authorize is the way into every operation. It binds the transaction to the
// call's domain, or to the swarm if the operation has none.
func Authorize(tx *store.Tx, hash [32]byte, op *contracts.Operation, domain string, in contracts.Input) (ops.Principal, error) {
	p, err := Identify(tx, hash, op, domain)
	if err == nil {
		err = p.Only.Check(op, in)
	}
	return p, err
}

// Identify is Authorize without the token's narrowing, which needs the input.
// It is for finding what a call that was authorized has left.
func Identify(tx *store.Tx, hash [32]byte, op *contracts.Operation, domain string) (ops.Principal, error) {
	tx.Bind(store.Swarm)
	p, err := authenticate(tx, hash, op)
	if err != nil {
		return p, err
	}
	if op.SwarmWide() {
		if !p.May(op.Permission()) {
			return p, contracts.ErrDenied.Errorf("%s is for server admins, and %q is none: ask one, or use the owner's token", op.Name(), p.Account)
		}
		return p, nil
	}

	p.Domain = cmp.Or(domain, contracts.DefaultDomain)
	if p.ServerAdmin && domain == contracts.SwarmLedger && op.OnLedger() {
		return p, nil
	}
	var held *role
	at := enter(tx, p.Domain)
	if at != nil {
		held = roles.Get(tx, store.K().Tail(p.Account))
	}
	if held == nil {
		return p, contracts.ErrNotFound.Errorf(
			"there is no domain %.200q in which %q has a role: check the name, or ask its admin to use role.assign", p.Domain, p.Account)
	}
	if err := at.admit(p.Domain, op); err != nil {
		return p, err
	}
	p.Role, p.AllowedTypes = held.role, held.allowedTypes
	if !p.May(op.Permission()) {
		return p, contracts.ErrDenied.Errorf("%q has the role %s in domain %q, which does not allow %s: ask an admin of the domain",
			p.Account, p.Role, p.Domain, op.Name())
	}
	return p, nil
}

// WaitKey is woken when an account loses a token or changes its role, so that
// its waiting calls are authorized again.
func WaitKey(account string) store.WaitKey { return store.Swarm.WaitKey(store.Accounts, account) }
