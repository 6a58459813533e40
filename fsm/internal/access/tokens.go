package access

import (
	"encoding/hex"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// spentKept is as long as a made-up idempotency key surely lasts.
const spentKept = 10 * 60 * timers.Second

var (
	tokens          = store.SwarmTable[token](store.Tokens)                // by id
	tokensByAccount = store.SwarmTable[store.Empty](store.TokensByAccount) // by account and id
)

// token is also the record of a sign-in link, whose only and grantExpires are
// those of the token that it will give.
type token struct {
	hash      string
	account   string
	createdAt int64
	expires   int64
	only      []string
	madeBy    string
	// sole is the one operation that it is good for, if it is no ordinary token.
	sole string
	// spent says that this operation is done, and can only be repeated under its key.
	spent        bool
	grantExpires int64
}

func (t *token) Fields(c *store.Codec) {
	store.String(c, 1, &t.hash)
	store.String(c, 2, &t.account)
	store.Int(c, 3, &t.createdAt)
	store.Int(c, 4, &t.expires)
	store.Strings(c, 5, &t.only)
	store.String(c, 6, &t.madeBy)
	store.String(c, 7, &t.sole)
	store.Bool(c, 8, &t.spent)
	store.Int(c, 9, &t.grantExpires)
}

func (t *token) isLink() bool { return t.sole == contracts.SignInRedeem.Name() }

func (t *token) expired(tx *store.Tx) bool { return t.expires != 0 && t.expires <= tx.Now }

func tokenOf(tx *store.Tx, id string) *token { return tokens.Get(tx, store.K().Tail(id)) }

// SecretID is the public name of a token or an invite: the start of its hash.
func SecretID(hash [32]byte) string { return hex.EncodeToString(hash[:8]) }

func expiry(id string, at int64) timers.Timer {
	return timers.Timer{Due: at, Kind: timers.TokenExpiry, ID: id}
}

func (t *token) save(tx *store.Tx, id string) {
	tokens.Put(tx, store.K().Tail(id), t)
	if t.expires != 0 {
		defer tx.Bind(tx.Domain())
		tx.Bind(store.Swarm) // where token.revoke will look for the timer
		expiry(id, t.expires).Set(tx)
	}
}

func addToken(tx *store.Tx, hash [32]byte, t *token) error {
	id := SecretID(hash)
	if hash == [32]byte{} || tokenOf(tx, id) != nil {
		return contracts.ErrConflict.Errorf("the new token is empty or in use already: try again with another")
	}
	t.hash, t.createdAt = string(hash[:]), tx.Now
	t.save(tx, id)
	tokensByAccount.Put(tx, store.K().Str(t.account).Tail(id), &store.Empty{})
	countTokens(tx, t.account, 1)
	recordToken(tx, id, t)
	return nil
}

func countTokens(tx *store.Tx, name string, by int) {
	a := accountOf(tx, name)
	a.tokens += by
	a.save(tx, name)
}

func removeToken(tx *store.Tx, id string, t *token) {
	tokens.Delete(tx, store.K().Tail(id))
	tokensByAccount.Delete(tx, store.K().Str(t.account).Tail(id))
	countTokens(tx, t.account, -1)
	if t.expires != 0 {
		expiry(id, t.expires).Cancel(tx)
	}
	tx.WakeAll(WaitKey(t.account))
}

// removeTokens ends an account's tokens and links, but for one. It does not
// stop when the command is busy: contracts.MaxTokens bounds it.
func removeTokens(tx *store.Tx, name, except string) (ended int) {
	for key := range tokensByAccount.Scan(tx, store.K().Str(name)) {
		if id := key.Tail(); id != except {
			t := tokenOf(tx, id)
			if removeToken(tx, id, t); !t.spent {
				ended++
			}
		}
	}
	return ended
}

// spend ends a token by its own call. It stays known for a while, so that a
// repeat of that call gets as far as its idempotency key.
func spend(tx *store.Tx, id string, on *contracts.Operation) {
	t := tokenOf(tx, id)
	if t.expires != 0 {
		expiry(id, t.expires).Cancel(tx)
	}
	t.sole, t.spent, t.expires = on.Name(), true, tx.Now+spentKept
	t.save(tx, id)
	tx.WakeAll(WaitKey(t.account))
}

// ExpireToken is the callback of timers.TokenExpiry. Deleting the token keeps
// it expired if the clock goes back.
func ExpireToken(tx *store.Tx, id string) {
	if t := tokenOf(tx, id); t != nil && t.expired(tx) {
		removeToken(tx, id, t)
	}
}
