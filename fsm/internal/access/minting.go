package access

import (
	"cmp"
	"encoding/hex"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// minted is the receipt for a new token. The nonce is no secret: it gives the
// token only together with the token of whoever asked for it.
type minted struct {
	id, account, nonce string
	expires            int64
	only               []string
}

func (m *minted) Fields(c *store.Codec) {
	store.String(c, 1, &m.id)
	store.String(c, 2, &m.account)
	store.String(c, 3, &m.nonce)
	store.Int(c, 4, &m.expires)
	store.Strings(c, 5, &m.only)
}

// like starts a token that is as narrow as the caller's, and ends with it.
// Every token that a caller gets starts so, and can only shrink from there.
func like(c *ops.Call, account string) *token {
	return &token{account: account, expires: c.Caller.TokenExpires, only: c.Caller.Only}
}

// Sooner gives the end of something that was asked for with expires, and that
// may last until limit. Zero is never.
func Sooner(tx *store.Tx, expires contracts.When, limit int64) (int64, error) {
	asked := ops.Moment(tx, expires)
	switch {
	case expires.IsZero():
		return limit, nil
	case asked <= tx.Now:
		return 0, contracts.ErrInvalid.Errorf("expires is not in the future: give a later time, or a duration")
	}
	return min(asked, cmp.Or(limit, asked)), nil
}

func mint(tx *store.Tx, c *ops.Call, t *token) (*minted, error) {
	switch a := accountOf(tx, t.account); {
	case a.disabled:
		return nil, contracts.ErrConflict.Errorf("%q is disabled, and can have no token: a server admin can use account.enable", t.account)
	case a.tokens >= contracts.MaxTokens:
		return nil, contracts.ErrConflict.Errorf("%q has %d tokens: revoke some, or have a server admin use account.reset", t.account, a.tokens)
	}
	t.madeBy = c.Caller.Account
	return &minted{SecretID(c.SecretHash), t.account, string(c.Nonce[:]), t.expires, t.only}, addToken(tx, c.SecretHash, t)
}

func manages(tx *store.Tx, c *ops.Call, name string) error {
	a := accountOf(tx, name)
	if name == c.Caller.Account || a != nil && a.kind == contracts.KindAgent && a.createdBy == c.Caller.Account {
		return nil
	}
	return contracts.ErrDenied.Errorf("%q is neither the caller nor an agent that it created: only those tokens are the caller's to manage", name)
}

// covers reports that the caller may do, in every domain, what its agent may.
func covers(tx *store.Tx, c *ops.Call, name string) bool {
	return name == c.Caller.Account || !slices.ContainsFunc(assignments(tx, name), func(theirs contracts.Assignment) bool {
		own := assignment(tx, theirs.Domain, c.Caller.Account)
		return contracts.Decide(own.Role, contracts.MayCoordinate) == contracts.Denied || !within(theirs.AllowedTypes, own.AllowedTypes)
	})
}

// within compares allowed types, of which none means all.
func within(types, limit []string) bool {
	return len(limit) == 0 || len(types) > 0 && !slices.ContainsFunc(types, func(t string) bool { return !slices.Contains(limit, t) })
}

func createToken(tx *store.Tx, c *ops.Call, in *contracts.CreateToken) (_ *minted, err error) {
	t := like(c, cmp.Or(in.Account, c.Caller.Account))
	if err := manages(tx, c, t.account); err != nil {
		return nil, err
	}
	if !covers(tx, c, t.account) {
		return nil, contracts.ErrDenied.Errorf(
			"%q may do what the caller may not, so its token would be wider than the caller's: let the agent make its own", t.account)
	}
	if lacking := c.Caller.Only.Lacks(in.Only); lacking != "" {
		return nil, contracts.ErrDenied.Errorf("the caller's token does not allow %q, so the new one would be wider: leave that out of only", lacking)
	}
	if len(in.Only) > 0 {
		t.only = in.Only
	}
	if t.expires, err = Sooner(tx, in.Expires, t.expires); err != nil {
		return nil, err
	}
	return mint(tx, c, t)
}

func showNewToken(_ *store.Tx, _ *ops.Call, _ *contracts.CreateToken, m *minted) (*contracts.NewToken, error) {
	return &contracts.NewToken{ID: m.id, Token: hex.EncodeToString([]byte(m.nonce)), ExpiresAt: ops.Time(m.expires), Only: m.only}, nil
}

func listTokens(tx *store.Tx, c *ops.Call, in *contracts.ListTokens) (*contracts.Page[contracts.Token], error) {
	name := cmp.Or(in.Account, c.Caller.Account)
	if err := manages(tx, c, name); err != nil {
		return nil, err
	}
	// The names in an only may be those of a domain that the caller is not in.
	open := covers(tx, c, name)
	pager := ops.NewPager[contracts.Token](in.Limit)
	for key := range tokensByAccount.After(tx, store.K().Str(name), store.Parts(in.After)) {
		t := tokenOf(tx, key.Tail())
		if t.spent || t.expired(tx) {
			continue
		}
		item := contracts.Token{ID: key.Tail(), Account: name, CreatedAt: ops.Time(t.createdAt), ExpiresAt: ops.Time(t.expires), SignInLink: t.isLink()}
		if open || t.madeBy == c.Caller.Account {
			item.Only = t.only
		}
		if !pager.Add(item, item.ID, ops.TextSize(item.Only...)) {
			break
		}
	}
	return pager.Page(), nil
}

func revokeToken(tx *store.Tx, c *ops.Call, in *contracts.RevokeToken) (*store.Empty, error) {
	t := tokenOf(tx, in.ID)
	// Whoever sent a link to the wrong person can take it back.
	if t == nil || t.spent || manages(tx, c, t.account) != nil && (!t.isLink() || t.madeBy != c.Caller.Account) {
		return nil, contracts.ErrNotFound.Errorf("neither the caller nor its agents have a token %q: token.list gives the ids", in.ID)
	}
	removeToken(tx, in.ID, t)
	recordWidely(tx, contracts.LedgerTokenRevoked, c.Caller.Account, t.account, ops.Object{}.Text("token_id", in.ID))
	return &store.Empty{}, nil
}
