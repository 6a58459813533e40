package access

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var accounts = store.SwarmTable[account](store.Accounts) // by name

type account struct {
	kind        contracts.AccountKind
	serverAdmin bool
	createdBy   string
	createdAt   int64
	disabled    bool
	publicKey   string
	home        string // the domain that made it by agent.create
	tokens      int
}

func (a *account) Fields(c *store.Codec) {
	store.String(c, 1, &a.kind)
	store.Bool(c, 2, &a.serverAdmin)
	store.String(c, 3, &a.createdBy)
	store.Int(c, 4, &a.createdAt)
	store.Bool(c, 5, &a.disabled)
	store.String(c, 6, &a.publicKey)
	store.String(c, 7, &a.home)
	store.Int(c, 8, &a.tokens)
}

func (a *account) show(name string) contracts.Account {
	return contracts.Account{
		Name: name, Kind: a.kind, ServerAdmin: a.serverAdmin, Disabled: a.disabled,
		PublicKey: base64.StdEncoding.EncodeToString([]byte(a.publicKey)), CreatedBy: a.createdBy, CreatedAt: ops.Time(a.createdAt),
	}
}

func accountOf(tx *store.Tx, name string) *account { return accounts.Get(tx, store.K().Tail(name)) }

func (a *account) save(tx *store.Tx, name string) { accounts.Put(tx, store.K().Tail(name), a) }

func findAccount(tx *store.Tx, name string) (*account, error) {
	if a := accountOf(tx, name); a != nil {
		return a, nil
	}
	return nil, noAccount(name)
}

func noAccount(name string) error {
	return contracts.ErrNotFound.Errorf("there is no account %q: create it with account.create or agent.create", name)
}

func addAccount(tx *store.Tx, by, name string, a *account) error {
	if accountOf(tx, name) != nil {
		return contracts.ErrConflict.Errorf("the name %q is taken: pick another, or use token.create if the account is yours", name)
	}
	a.createdBy, a.createdAt = by, tx.Now
	a.save(tx, name)
	recordAccount(tx, by, name, a)
	return nil
}

func createAccount(tx *store.Tx, c *ops.Call, in *contracts.CreateAccount) (*minted, error) {
	if err := addAccount(tx, c.Caller.Account, in.Name, &account{kind: in.Kind}); err != nil {
		return nil, err
	}
	return mint(tx, c, like(c, in.Name))
}

func createAgent(tx *store.Tx, c *ops.Call, in *contracts.CreateAgent) (*minted, error) {
	// Before the name is looked up, so that no domain can try or take another's names.
	if own := "@" + c.Caller.Domain; strings.Contains(in.Name, "@") && !strings.HasSuffix(in.Name, own) {
		return nil, contracts.ErrInvalid.Errorf("the name %q has an @, so it must end in %q: end it so, or leave the @ out", in.Name, own)
	}
	key, err := base64.StdEncoding.DecodeString(in.PublicKey)
	if err != nil {
		return nil, err
	}
	if err := addAccount(tx, c.Caller.Account, in.Name, &account{kind: contracts.KindAgent, publicKey: string(key), home: c.Caller.Domain}); err != nil {
		return nil, err
	}
	giveRole(tx, c, in.Name, &role{contracts.RoleAgent, c.Caller.AllowedTypes})
	return mint(tx, c, like(c, in.Name))
}

func showNewAccount[In any](tx *store.Tx, _ *ops.Call, _ *In, m *minted) (*contracts.NewAccount, error) {
	return &contracts.NewAccount{
		Account: accountOf(tx, m.account).show(m.account),
		TokenID: m.id, Token: hex.EncodeToString([]byte(m.nonce)), ExpiresAt: ops.Time(m.expires), Only: m.only,
	}, nil
}

func showAccount[In any](tx *store.Tx, _ *ops.Call, _ *In, name *store.Ref) (*contracts.OneAccount, error) {
	return &contracts.OneAccount{Account: accountOf(tx, name.ID).show(name.ID)}, nil
}

func whoami(tx *store.Tx, c *ops.Call, _ *contracts.Whoami) (*contracts.Identity, error) {
	p := &c.Caller
	return &contracts.Identity{
		Account: accountOf(tx, p.Account).show(p.Account),
		TokenID: p.TokenID, ExpiresAt: ops.Time(p.TokenExpires), Only: p.Only, Roles: assignments(tx, p.Account),
	}, nil
}

func listAccounts(tx *store.Tx, _ *ops.Call, in *contracts.ListAccounts) (*contracts.Page[contracts.Account], error) {
	pager := ops.NewPager[contracts.Account](in.Limit)
	for name, a := range accounts.After(tx, nil, store.Parts(in.After)) {
		if !pager.Add(a.show(name.Tail()), name.Tail(), 0) {
			break
		}
	}
	return pager.Page(), nil
}
