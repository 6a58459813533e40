package contracts

// KeysRotate replaces the key of gossip. Each call makes a new key, also one
// that is repeated under its idempotency key.
var KeysRotate = declare[Empty, RotatedKey]("keys.rotate", write|swarmWide|byNode|shrinks, MayManageSwarm,
	"Replace the key that encrypts gossip, on all members, while the swarm serves.")

// LedgerGossipKeyRotated is in the swarm's ledger alone.
var LedgerGossipKeyRotated = ledgerKind("gossip_key_rotated", "The members that answered took the gossip key with this id, and were told to use it.")

// RotatedKey is the output of keys.rotate.
type RotatedKey struct {
	KeyID   string   `json:"key_id" help:"The new key's id, which tells nothing of the key."`
	Members []string `json:"members" help:"The members that now refuse every earlier key."`
	Absent  []string `json:"absent" help:"The members that did not answer. Each takes the key when it next reaches another."`
}
