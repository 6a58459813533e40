package access

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

func recordOnSwarm(tx *store.Tx, kind contracts.LedgerKind, by, subject string, detail ops.Object) {
	defer tx.Bind(tx.Domain())
	tx.Bind(store.Swarm)
	ledger.Append(tx, kind, by, subject, detail)
}

// recordWidely is for a change in who can act as an account. Every domain where
// it has a role reads the same detail, which therefore names nothing of any.
func recordWidely(tx *store.Tx, kind contracts.LedgerKind, by, account string, detail ops.Object) {
	recordOnSwarm(tx, kind, by, account, detail)
	defer tx.Bind(tx.Domain())
	for domain := range memberships.Scan(tx, store.K().Str(account)) {
		Enter(tx, domain.Tail())
		ledger.Append(tx, kind, by, account, detail)
	}
}

func recordAccount(tx *store.Tx, by, name string, a *account) {
	detail := ops.Object{}.Text("kind", string(a.kind)).TextIfAny("public_key", a.show(name).PublicKey)
	recordOnSwarm(tx, contracts.LedgerAccountCreated, by, name, detail)
	if tx.Domain() != store.Swarm {
		ledger.Append(tx, contracts.LedgerAccountCreated, by, name, detail)
	}
}

func recordEnded(tx *store.Tx, kind contracts.LedgerKind, by, name string, tokens int) {
	recordWidely(tx, kind, by, name, ops.Object{}.Number("tokens_ended", int64(tokens)))
}

// recordToken leaves out what the token is narrowed to, since that has names.
func recordToken(tx *store.Tx, id string, t *token) {
	kind, field := contracts.LedgerTokenCreated, "token_id"
	if t.isLink() {
		kind, field = contracts.LedgerSignInCreated, "link_id"
	}
	recordWidely(tx, kind, t.madeBy, t.account, ops.Object{}.Text(field, id).Bool("narrowed", len(t.only) > 0).Time("expires_at", t.expires))
}

func recordRole(tx *store.Tx, kind contracts.LedgerKind, by, account string, r *role) {
	ledger.Append(tx, kind, by, account, ops.Object{}.Text("role", string(r.role)).Texts("allowed_types", r.allowedTypes))
}

func recordDomain(tx *store.Tx, by, name, admin string) {
	detail := ops.Object{}.Text("admin", admin)
	recordOnSwarm(tx, contracts.LedgerDomainCreated, by, name, detail)
	ledger.Append(tx, contracts.LedgerDomainCreated, by, name, detail)
}

func recordSettings(tx *store.Tx, by string, d contracts.Domain) {
	ledger.Append(tx, contracts.LedgerDomainChanged, by, d.Name, ops.Object{}.
		Text("retention", d.Retention.String()).
		Number("max_depth", int64(d.MaxDepth)).
		Number("max_descendants", int64(d.MaxDescendants)).
		Bool("strict", d.Strict).
		Text("usable_tier", string(d.UsableTier)))
}

// RecordRestore marks, in every ledger, where a new incarnation goes on.
func RecordRestore(tx *store.Tx) {
	recordOnSwarm(tx, contracts.LedgerSwarmRestored, "", "", nil)
	for name := range EachDomain(tx) {
		ledger.Append(tx, contracts.LedgerSwarmRestored, "", name, nil)
	}
}
