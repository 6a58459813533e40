package access

import (
	"cmp"
	"encoding/hex"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

var (
	tokens          = store.SwarmTable[token](store.Tokens)                // by id
	tokensByAccount = store.SwarmTable[store.Empty](store.TokensByAccount) // by account and id
)

type token struct {
	hash      string
	account   string
	createdAt int64
	expires   int64
}

func (t *token) Fields(c *store.Codec) {
	store.String(c, 1, &t.hash)
	store.String(c, 2, &t.account)
	store.Int(c, 3, &t.createdAt)
	store.Int(c, 4, &t.expires)
}

// minted is the receipt for a new token. The nonce is no secret: it gives the
// token only together with the token of whoever asked for it.
type minted struct {
	id, account, nonce string
	expires            int64
}

func (m *minted) Fields(c *store.Codec) {
	store.String(c, 1, &m.id)
	store.String(c, 2, &m.account)
	store.String(c, 3, &m.nonce)
	store.Int(c, 4, &m.expires)
}

// SecretID is the public name of a token or an invite: the start of its hash.
func SecretID(hash [32]byte) string { return hex.EncodeToString(hash[:8]) }

func expiry(id string, at int64) timers.Timer {
	return timers.Timer{Due: at, Kind: timers.TokenExpiry, ID: id}
}

func addToken(tx *store.Tx, hash [32]byte, account string, expires int64) error {
	id := SecretID(hash)
	if hash == [32]byte{} || tokens.Get(tx, store.K().Tail(id)) != nil {
		return contracts.ErrConflict.Errorf("the new token is empty or in use already: try again with another")
	}
	tokens.Put(tx, store.K().Tail(id), &token{string(hash[:]), account, tx.Now, expires})
	tokensByAccount.Put(tx, store.K().Str(account).Tail(id), &store.Empty{})
	if expires != 0 {
		defer tx.Bind(tx.Domain())
		tx.Bind(store.Swarm) // where token.revoke will look for the timer
		expiry(id, expires).Set(tx)
	}
	return nil
}

func removeToken(tx *store.Tx, id string, t *token) {
	tokens.Delete(tx, store.K().Tail(id))
	tokensByAccount.Delete(tx, store.K().Str(t.account).Tail(id))
	if t.expires != 0 {
		expiry(id, t.expires).Cancel(tx)
	}
	tx.WakeAll(WaitKey(t.account))
}

// ExpireToken is the callback of timers.TokenExpiry. Deleting the token keeps
// it expired if the clock goes back.
func ExpireToken(tx *store.Tx, id string) {
	if t := tokens.Get(tx, store.K().Tail(id)); t != nil && t.expires != 0 && t.expires <= tx.Now {
		removeToken(tx, id, t)
	}
}

// ReplaceOwnerToken ends all the owner's tokens, since whoever found the lost
// one may have made more, and gives the owner a new one.
func ReplaceOwnerToken(tx *store.Tx, hash [32]byte) error {
	if _, err := findAccount(tx, Owner); err != nil {
		return err
	}
	for id := range tokensByAccount.Scan(tx, store.K().Str(Owner)) {
		removeToken(tx, id.Tail(), tokens.Get(tx, store.Key(id)))
	}
	tx.Emit(store.Event{Type: "token.replaced", Subject: Owner})
	return addToken(tx, hash, Owner, 0)
}

// AddOwnerToken gives the owner one more token.
func AddOwnerToken(tx *store.Tx, hash [32]byte) error {
	if _, err := findAccount(tx, Owner); err != nil {
		return err
	}
	tx.Emit(store.Event{Type: "token.created", Subject: SecretID(hash)})
	return addToken(tx, hash, Owner, 0)
}

func mint(tx *store.Tx, c *ops.Call, account string, expires int64) (*minted, error) {
	id := SecretID(c.SecretHash)
	tx.Emit(store.Event{Type: "token.created", Subject: id, Principal: c.Caller.Account})
	return &minted{id, account, string(c.Nonce[:]), expires}, addToken(tx, c.SecretHash, account, expires)
}

func manages(tx *store.Tx, c *ops.Call, name string) error {
	a := accounts.Get(tx, store.K().Tail(name))
	if name == c.Caller.Account || a != nil && a.kind == contracts.KindAgent && a.createdBy == c.Caller.Account {
		return nil
	}
	return contracts.ErrDenied.Errorf("%q is neither the caller nor an agent that it created: only those tokens are the caller's to manage", name)
}

func createToken(tx *store.Tx, c *ops.Call, in *contracts.CreateToken) (*minted, error) {
	name := cmp.Or(in.Account, c.Caller.Account)
	if err := manages(tx, c, name); err != nil {
		return nil, err
	}
	if name != c.Caller.Account {
		for _, theirs := range assignments(tx, name) {
			own := ops.Principal{Domain: theirs.Domain, Role: assignment(tx, theirs.Domain, c.Caller.Account).Role}
			if !own.May(contracts.MayCoordinate) {
				return nil, contracts.ErrDenied.Errorf(
					"%q works in a domain where the caller may not, so its token would be wider than the caller's: let the agent make its own", name)
			}
		}
	}
	expires := ops.Moment(tx, in.Expires)
	if expires != 0 && expires <= tx.Now {
		return nil, contracts.ErrInvalid.Errorf("expires is not in the future: give a later time, or a duration")
	}
	if own := c.Caller.TokenExpires; own != 0 && (expires == 0 || expires > own) {
		expires = own
	}
	return mint(tx, c, name, expires)
}

func showNewToken(_ *store.Tx, _ *ops.Call, _ *contracts.CreateToken, m *minted) (*contracts.NewToken, error) {
	return &contracts.NewToken{ID: m.id, Token: hex.EncodeToString([]byte(m.nonce)), ExpiresAt: ops.Time(m.expires)}, nil
}

func listTokens(tx *store.Tx, c *ops.Call, in *contracts.ListTokens) (*contracts.Page[contracts.Token], error) {
	name := cmp.Or(in.Account, c.Caller.Account)
	if err := manages(tx, c, name); err != nil {
		return nil, err
	}
	pager := ops.NewPager[contracts.Token](in.Limit)
	for key := range tokensByAccount.After(tx, store.K().Str(name), store.Parts(in.After)) {
		t := tokens.Get(tx, store.Key(key))
		item := contracts.Token{ID: key.Tail(), Account: name, CreatedAt: ops.Time(t.createdAt), ExpiresAt: ops.Time(t.expires)}
		if !pager.Add(item, item.ID, 0) {
			break
		}
	}
	return pager.Page(), nil
}

func revokeToken(tx *store.Tx, c *ops.Call, in *contracts.RevokeToken) (*store.Empty, error) {
	t := tokens.Get(tx, store.K().Tail(in.ID))
	if t == nil || manages(tx, c, t.account) != nil {
		return nil, contracts.ErrNotFound.Errorf("neither the caller nor its agents have a token %q: token.list gives the ids", in.ID)
	}
	removeToken(tx, in.ID, t)
	tx.Emit(store.Event{Type: "token.revoked", Subject: in.ID, Principal: c.Caller.Account})
	return &store.Empty{}, nil
}
