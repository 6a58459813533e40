package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) lock() *cobra.Command {
	return group("lock", "Take, list and break locks", "moot lock run deploy -- ./deploy.sh\nmoot lock list",
		a.lockRun(),
		operation(a, contracts.LockAcquire, verb{"acquire NAME...", "names", "moot lock acquire deploy --lease 10m --wait 1m\nmoot lock acquire db cache"}, a.showLease),
		operation(a, contracts.LockList, verb{"list [NAME]", "name", "moot lock list"},
			func(page contracts.Page[contracts.Lock]) { a.showLocks(page.Items...) }),
		operation(a, contracts.LockBreak, verb{"break NAME", "name", "moot lock break deploy"}, func(lock contracts.Lock) {
			a.screen.Remark("These holds are ended:")
			a.showLocks(lock)
		}),
	)
}

func (a *app) showLocks(locks ...contracts.Lock) {
	rows := [][]string{{"NAME", "SLOTS", "HOLDER", "FENCE", "LEASE-ENDS"}}
	for _, lock := range locks {
		for _, hold := range lock.Holders {
			rows = append(rows, []string{lock.Name, fmt.Sprintf("%d/%d", len(lock.Holders), lock.Slots), hold.Holder, count(hold.Fence), moment(hold.LeaseExpiresAt)})
		}
	}
	a.screen.Table(rows)
}
