package access

import (
	"cmp"
	"encoding/hex"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

func addPerson(tx *store.Tx, c *ops.Call, in *contracts.AddPerson) (*minted, error) {
	if !c.Caller.OnSwarm().May(contracts.MayManageAccounts) {
		return nil, contracts.ErrDenied.Errorf(
			"only a server admin registers people, and %q is none: ask one to use account.create, then give the role with role.assign", c.Caller.Account)
	}
	if a := accountOf(tx, in.Name); a != nil && a.kind == contracts.KindPerson {
		return nil, contracts.ErrConflict.Errorf(
			"there is a person %q already: use signin.create for a new link, role.assign for a role here, or pick another name", in.Name)
	}
	if err := addAccount(tx, c.Caller.Account, in.Name, &account{kind: contracts.KindPerson}); err != nil {
		return nil, err
	}
	giveRole(tx, c, in.Name, &role{in.Role, in.AllowedTypes})
	return mintLink(tx, c, in.Name, in.Expires)
}

func createSignIn(tx *store.Tx, c *ops.Call, in *contracts.CreateSignIn) (*minted, error) {
	name := cmp.Or(in.Account, c.Caller.Account)
	other := name != c.Caller.Account
	if other && !c.Caller.May(contracts.MayManageAccounts) {
		return nil, contracts.ErrDenied.Errorf("only a server admin makes a link for someone else: leave account out")
	}
	switch a, err := findAccount(tx, name); {
	case err != nil:
		return nil, err
	case a.kind != contracts.KindPerson:
		return nil, contracts.ErrDenied.Errorf("%q is an agent, and only people sign in: use token.create", name)
	case other && hasToken(tx, name):
		// Nobody gets into an account that is in use without its holder noticing.
		return nil, contracts.ErrConflict.Errorf("%q has a token, and can make a link with it: if it is lost, use account.reset", name)
	}
	return mintLink(tx, c, name, in.Expires)
}

func hasToken(tx *store.Tx, name string) bool {
	for id := range tokensByAccount.Scan(tx, store.K().Str(name)) {
		if t := tokenOf(tx, id.Tail()); t.sole == "" && !t.expired(tx) {
			return true
		}
	}
	return false
}

func mintLink(tx *store.Tx, c *ops.Call, name string, expires contracts.When) (_ *minted, err error) {
	link := like(c, name)
	link.sole, link.grantExpires = contracts.SignInRedeem.Name(), link.expires
	if link.expires, err = Sooner(tx, expires, link.expires); err != nil {
		return nil, err
	}
	return mint(tx, c, link)
}

func showLink[In any](_ *store.Tx, _ *ops.Call, _ *In, m *minted) (*contracts.SignInLink, error) {
	return &contracts.SignInLink{
		Link: hex.EncodeToString([]byte(m.nonce)), ID: m.id, Account: m.account, ExpiresAt: ops.Time(m.expires), Warnings: []string{},
	}, nil
}

func redeem(tx *store.Tx, c *ops.Call, in *contracts.RedeemSignIn) (_ *minted, err error) {
	link := tokenOf(tx, c.Caller.TokenID)
	switch {
	case link == nil || !link.isLink():
		return nil, contracts.ErrDenied.Errorf("the caller has a token already: send the secret of a sign-in link, which follows its #, in the token's place")
	case link.spent:
		return nil, contracts.ErrUnauthenticated.Errorf("the sign-in link was used already: ask for a new one, and if it was not you who used it, tell a server admin")
	}
	t := &token{account: link.account, only: link.only}
	if t.expires, err = Sooner(tx, in.Expires, link.grantExpires); err != nil {
		return nil, err
	}
	spend(tx, c.Caller.TokenID, contracts.SignInRedeem.Operation)
	recordWidely(tx, contracts.LedgerSignInRedeemed, link.account, link.account,
		ops.Object{}.Text("link_id", c.Caller.TokenID).Text("token_id", SecretID(c.SecretHash)))
	return mint(tx, c, t)
}
