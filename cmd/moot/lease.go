package main

import (
	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) lease() *cobra.Command {
	lease := group("lease", "Renew, release and check the lease of a task or a lock", "moot lease renew 42",
		operation(a, contracts.LeaseRenew, verb{"renew [FENCE]", "fence", "moot lease renew 42\nmoot lease renew --progress '{\"rows\":500}'"}, a.showLease),
		operation(a, contracts.LeaseCheck, verb{"check [FENCE]", "fence", "moot lease check && ./publish.sh"}, a.showLease),
		operation(a, contracts.LeaseRelease, verb{"release [FENCE]", "fence", "moot lease release 42"},
			func(contracts.Empty) { a.screen.Line("The lease is released.") }),
	)
	for _, verb := range lease.Commands() {
		verb.Long += " Under a wrapper it is MOOT_FENCE by default."
	}
	return lease
}

func (a *app) showLease(lease contracts.Lease) {
	a.screen.Fields("fence", count(lease.Fence), "lease ends", moment(lease.LeaseExpiresAt))
}
