package work

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

const holdersShown = 10

type locksView struct {
	Rows []lockRow
	Next string
}

type lockRow struct {
	contracts.Lock
	Shown  []contracts.LockHolder
	Hidden int
}

func listLocks(v *site.Visit) error {
	in := contracts.ListLocks{Name: v.Query("name"), After: v.Query("after"), Limit: pageSize}
	page, err := v.Client.LockList(v.Context(), in)
	if err != nil {
		return err
	}
	view := locksView{Next: page.Next}
	for _, lock := range page.Items {
		shown := lock.Holders
		if in.Name == "" {
			shown = shown[:min(len(shown), holdersShown)]
		}
		view.Rows = append(view.Rows, lockRow{lock, shown, len(lock.Holders) - len(shown)})
	}
	return site.Render(v, "locks", view)
}
