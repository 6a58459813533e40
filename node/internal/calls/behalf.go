package calls

import (
	"context"

	"github.com/moot/moot/contracts"
)

type behalfKey struct{}

type behalf struct {
	caller *Caller
	domain string
}

// Behalf gives a [Handler] its call's domain, and a caller that reads with the
// call's token. The token's narrowing, which the call has passed, does not
// hinder those reads; the account's role and allowed types do.
func Behalf(ctx context.Context) (_ contracts.Caller, domain string) {
	b, _ := ctx.Value(behalfKey{}).(behalf) // a handler gets no other context
	helper := *b.caller
	helper.helps = true
	return &helper, b.domain
}
