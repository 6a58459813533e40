package domains_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

var (
	byCustomer = contracts.Join{Table: "orders", Column: "customer_id", ToTable: "customers", ToColumn: "id"}.Key()
	placed     = contracts.ColumnKey("orders", "placed")
)

// fate checks what has become of an item of the chosen source.
func (u user) fate(key string, status contracts.CarryoverStatus, reason string) {
	u.t.Helper()
	all := must(u.DomainGetCarryover(u.t.Context(), contracts.GetCarryover{}))(u.t).Items
	if i := slices.IndexFunc(all, func(it contracts.CarriedItem) bool { return it.Key == key }); i < 0 || all[i].Status != status || !strings.Contains(all[i].Reason, reason) {
		u.t.Errorf("%s should be %s (%s), in %s", key, status, reason, u.do("domain.get_carryover", "{}"))
	}
}

func TestPairsOfTheLifeCycle(t *testing.T) {
	t.Parallel()
	node := start(t)
	afterReset := func(t *testing.T, name string) user {
		t.Parallel()
		u := newDomain(t, node, name)
		u.teach()
		u.do("domain.reset", "{}")
		return u
	}

	t.Run("carryover_choice_needed", func(t *testing.T) {
		u := afterReset(t, "needed")
		u.contains(u.do("event.list", `{"types": ["carryover_choice_needed"]}`), `"sources":["reset-1"]`)
		u.answers("highest price", "[]")
		u.do("domain.choose_carryover", `{"source": "none"}`)
		u.upload("orders", "sales", strings.ReplaceAll(orders, ",30,", ",31,"))
		u.answers("highest price", "[[31]]")
		u.answers("total quantity", "[[6]]")
		u.contains(u.do("table.list", "{}"), `"version":3`)
		if tier := u.item(contracts.TableKey("orders")).Tier; tier != contracts.TierCandidate {
			t.Errorf("without a carry-over the table is %s", tier)
		}
		u.do("structure.edit", `{"table": "orders", "column": "placed", "day_first": true}`)
		u.answers("total price in February 2030", "[[10]]")
	})

	t.Run("carryover_ready", func(t *testing.T) {
		u := afterReset(t, "ready")
		u.upload("orders", "sales", orders)
		u.contains(u.do("domain.choose_carryover", `{"source": "reset-1"}`), `"matched":true`)
		u.fate("office", contracts.CarryoverRestored, "")
		u.fate(placed, contracts.CarryoverRestored, "")
		u.fate(byCustomer, contracts.CarryoverWaiting, `no table "customers"`)
		for _, used := range u.answers("total price in February 2030", "[[10]]") {
			if used.Tier != contracts.TierConfirmed {
				t.Errorf("the answer rests on %v", used)
			}
		}
		u.upload("customers", "staff", customers)
		if join := u.item(byCustomer); join.Tier != contracts.TierConfirmed || !slices.Equal(join.Supporters, []string{"owner"}) {
			t.Errorf("the join is %+v", join)
		}
	})

	t.Run("what does not fit waits for a table that does", func(t *testing.T) {
		u := afterReset(t, "later")
		u.do("domain.choose_carryover", `{"source": "latest"}`)
		u.fate(placed, contracts.CarryoverWaiting, `no table "orders"`)
		for _, upload := range [][3]string{
			{"other", orders, "another data type"},
			{"sales", "a,b\n1,2\n", `no column "placed"`},
			{"sales", strings.ReplaceAll(orders, "/0", "/2"), "speak against"},
		} {
			u.upload("orders", upload[0], upload[1])
			u.fate(placed, contracts.CarryoverWaiting, upload[2])
		}
		u.upload("orders", "sales", orders)
		u.fate(contracts.TableKey("orders"), contracts.CarryoverRestored, "")
		u.answers("total price in February 2030", "[[10]]")
	})
}
