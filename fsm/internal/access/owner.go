package access

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// Owner is the person whom founding creates.
const Owner = "owner"

// Found creates the owner with a first token, and the default domain.
func Found(tx *store.Tx, ownerToken [32]byte) error {
	if err := addAccount(tx, "", Owner, &account{kind: contracts.KindPerson}); err != nil {
		return err
	}
	addDomain(tx, "", contracts.DefaultDomain, Owner)
	return AddOwnerToken(tx, ownerToken)
}

// ReplaceOwnerToken ends all the owner's tokens, since whoever found the lost
// one may have made more, and gives the owner a new one.
func ReplaceOwnerToken(tx *store.Tx, hash [32]byte) error {
	if _, err := findAccount(tx, Owner); err != nil {
		return err
	}
	recordEnded(tx, contracts.LedgerOwnerTokenReplaced, "", Owner, removeTokens(tx, Owner, ""))
	return AddOwnerToken(tx, hash)
}

// AddOwnerToken gives the owner one more token. It is the last way into a
// swarm, so it also undoes what another server admin did to the owner.
func AddOwnerToken(tx *store.Tx, hash [32]byte) error {
	if _, err := findAccount(tx, Owner); err != nil {
		return err
	}
	setDisabled(tx, "", Owner, false)
	makeServerAdmin(tx, "", Owner, true)
	return addToken(tx, hash, &token{account: Owner})
}
