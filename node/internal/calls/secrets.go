package calls

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/leader"
)

// secret derives a new secret from the caller's token. So a repeat of the call
// can give it again on any node, although the log holds only its hash.
func (c *Caller) secret(nonceHex string) string {
	mac := hmac.New(sha256.New, []byte(c.token))
	mac.Write([]byte("moot secret 1 " + nonceHex))
	return "moot_" + hex.EncodeToString(mac.Sum(nil)[:24])
}

func (c *Caller) mint(command *fsm.Command) {
	rand.Read(command.Nonce[:])
	if c.builtin || command.Op == contracts.SubscriptionPut.Name() || command.Op == contracts.SubscriptionRotate.Name() {
		return // no token goes into a webhook's secret, and a built-in agent has none to derive from
	}
	command.SecretHash = sha256.Sum256([]byte(c.secret(hex.EncodeToString(command.Nonce[:]))))
}

// reveal adds to an output what the state machine cannot: a secret in the place
// of its nonce, or a signature.
func (c *Caller) reveal(p *prepared) {
	out := p.op.NewOutput()
	if err := json.Unmarshal(p.reply.Output, out); err != nil {
		*p.reply = contracts.Reply{Error: contracts.AsError(err)}
		return
	}
	derive := c.secret
	if _, signs := out.(*contracts.SavedSubscription); signs {
		derive = c.door.WebhookSecret // every node must be able to sign with it
	}
	if field := p.op.Secret(out); field != nil && *field != "" {
		*field = derive(*field)
	}
	c.door.Dress(out)
	*p.reply = toReply(leader.Render(fsm.Result{Output: out}))
}
