package access

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

func setServerAdmin(tx *store.Tx, c *ops.Call, in *contracts.SetServerAdmin) (*store.Ref, error) {
	a, err := findAccount(tx, in.Name)
	if err != nil {
		return nil, err
	}
	wanted := in.ServerAdmin == nil || *in.ServerAdmin
	if wanted && a.kind == contracts.KindAgent {
		return nil, contracts.ErrInvalid.Errorf("%q is an agent, and can hold no role but agent: name a person", in.Name)
	}
	makeServerAdmin(tx, c.Caller.Account, in.Name, wanted)
	// The caller is one, so only a change to itself can leave none.
	if in.Name == c.Caller.Account && !hasServerAdmin(tx) {
		return nil, contracts.ErrConflict.Errorf("%q is the last server admin: make someone else one first", in.Name)
	}
	return &store.Ref{ID: in.Name}, nil
}

func makeServerAdmin(tx *store.Tx, by, name string, wanted bool) {
	if a := accountOf(tx, name); a.serverAdmin != wanted {
		a.serverAdmin = wanted
		a.save(tx, name)
		tx.WakeAll(WaitKey(name))
		recordOnSwarm(tx, contracts.LedgerServerAdminSet, by, name, ops.Object{}.Bool("server_admin", wanted))
	}
}

func hasServerAdmin(tx *store.Tx) bool {
	for _, a := range accounts.Scan(tx, nil) {
		if a.serverAdmin && !a.disabled {
			return true
		}
	}
	return false
}

func setDisabled(tx *store.Tx, by, name string, disabled bool) {
	a := accountOf(tx, name)
	if a.disabled == disabled {
		return
	}
	a.disabled = disabled
	a.save(tx, name)
	if disabled {
		recordEnded(tx, contracts.LedgerAccountDisabled, by, name, removeTokens(tx, name, ""))
		loseRoles(tx, by, name)
	} else {
		recordWidely(tx, contracts.LedgerAccountEnabled, by, name, nil)
	}
}

// disable lets no caller disable itself, and so always leaves a server admin.
func disable(tx *store.Tx, c *ops.Call, in *contracts.NameAccount) (*store.Ref, error) {
	if _, err := findAccount(tx, in.Name); err != nil {
		return nil, err
	}
	if in.Name == c.Caller.Account {
		return nil, contracts.ErrConflict.Errorf("%q cannot disable itself: ask another server admin, or use account.reset to end its tokens", in.Name)
	}
	setDisabled(tx, c.Caller.Account, in.Name, true)
	return &store.Ref{ID: in.Name}, nil
}

func enable(tx *store.Tx, c *ops.Call, in *contracts.NameAccount) (*minted, error) {
	a, err := findAccount(tx, in.Name)
	if err != nil {
		return nil, err
	}
	if !a.disabled {
		return nil, contracts.ErrConflict.Errorf("%q is not disabled: use account.reset if it needs a new token", in.Name)
	}
	setDisabled(tx, c.Caller.Account, in.Name, false)
	return mint(tx, c, like(c, in.Name))
}

func reset(tx *store.Tx, c *ops.Call, in *contracts.NameAccount) (*minted, error) {
	if tokenOf(tx, c.Caller.TokenID).spent {
		return nil, unknownToken()
	}
	if _, err := findAccount(tx, in.Name); err != nil {
		return nil, err
	}
	ended := removeTokens(tx, in.Name, c.Caller.TokenID)
	if in.Name == c.Caller.Account {
		// Or an answer that is lost would lock the caller out.
		spend(tx, c.Caller.TokenID, contracts.AccountReset.Operation)
		ended++
	}
	recordEnded(tx, contracts.LedgerAccountReset, c.Caller.Account, in.Name, ended)
	return mint(tx, c, like(c, in.Name))
}
