package access

import (
	"encoding/hex"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Owner is the person whom founding creates.
const Owner = "owner"

var accounts = store.SwarmTable[account](store.Accounts) // by name

type account struct {
	kind        contracts.AccountKind
	serverAdmin bool
	createdBy   string
	createdAt   int64
}

func (a *account) Fields(c *store.Codec) {
	store.String(c, 1, &a.kind)
	store.Bool(c, 2, &a.serverAdmin)
	store.String(c, 3, &a.createdBy)
	store.Int(c, 4, &a.createdAt)
}

// Found creates the owner with a first token, and the default domain.
func Found(tx *store.Tx, ownerToken [32]byte) error {
	accounts.Put(tx, store.K().Tail(Owner), &account{kind: contracts.KindPerson, serverAdmin: true, createdAt: tx.Now})
	addDomain(tx, contracts.DefaultDomain, Owner)
	return addToken(tx, ownerToken, Owner, 0)
}

func findAccount(tx *store.Tx, name string) (*account, error) {
	if a := accounts.Get(tx, store.K().Tail(name)); a != nil {
		return a, nil
	}
	return nil, contracts.ErrNotFound.Errorf("there is no account %q: create it with account.create or agent.create", name)
}

func createAccount(tx *store.Tx, c *ops.Call, in *contracts.CreateAccount) (*minted, error) {
	key := store.K().Tail(in.Name)
	if accounts.Get(tx, key) != nil {
		return nil, contracts.ErrConflict.Errorf("the name %q is taken: pick another, or use token.create if the account is yours", in.Name)
	}
	accounts.Put(tx, key, &account{kind: in.Kind, createdBy: c.Caller.Account, createdAt: tx.Now})
	tx.Emit(store.Event{Type: "account.created", Subject: in.Name, Principal: c.Caller.Account})
	var expires int64
	if in.Kind == contracts.KindAgent {
		expires = c.Caller.TokenExpires
	}
	return mint(tx, c, in.Name, expires)
}

func createAgent(tx *store.Tx, c *ops.Call, in *contracts.CreateAgent) (*minted, error) {
	receipt, err := createAccount(tx, c, &contracts.CreateAccount{Name: in.Name, Kind: contracts.KindAgent})
	if err != nil {
		return nil, err
	}
	_, err = assignRole(tx, c, &contracts.AssignRole{Account: in.Name, Role: contracts.RoleAgent})
	return receipt, err
}

func showNewAccount[In any](tx *store.Tx, _ *ops.Call, _ *In, m *minted) (*contracts.NewAccount, error) {
	return &contracts.NewAccount{Account: showAccount(tx, m.account), TokenID: m.id, Token: hex.EncodeToString([]byte(m.nonce))}, nil
}

func showAccount(tx *store.Tx, name string) contracts.Account {
	a := accounts.Get(tx, store.K().Tail(name))
	return contracts.Account{Name: name, Kind: a.kind, ServerAdmin: a.serverAdmin, CreatedBy: a.createdBy, CreatedAt: ops.Time(a.createdAt)}
}

func whoami(tx *store.Tx, c *ops.Call, _ *contracts.Whoami) (*contracts.Identity, error) {
	name := c.Caller.Account
	return &contracts.Identity{Account: showAccount(tx, name), TokenID: c.Caller.TokenID, Roles: assignments(tx, name)}, nil
}
