package structure_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/contracts"
)

func anUploadIsProfiledAndJoined(u user) {
	var report contracts.TableProfile
	table := u.upload("films", "film_id,year,budget,Length (km),title\n7,1999,$5,1.0,Secret\n8,1999,$6,1,\n")
	u.equal("the report", json.Unmarshal(table.Report, &report), nil)
	var got []string
	for _, c := range report.Columns {
		got = append(got, fmt.Sprintf("%s/%s/%s/%t/%d/%d", c.Type, c.Unit, c.Role, c.Key, c.Empty, c.Distinct))
	}
	u.equal("the profile", strings.Join(got, " "),
		"number//id/true/0/2 number//year/false/0/1 number/$/measure/false/0/2 number/km/measure/false/0/1 text//label/false/1/1")
	u.equal("a cell is in the item", strings.Contains(string(u.item(contracts.TableKey("films")).Value), "Secret"), false)
	u.hasTier(contracts.TierCandidate, contracts.TableKey("orders"), byCustomer.Key())
	u.equal("links", len(u.load().Links), 1)
	u.hears(contracts.EventDataUpdated, `{"table":"orders","version":1,"rows":3}`)
	u.hears(contracts.EventConnectivityBuilt, `"to_table":"customers"`)
}

func aRefusedFileChangesNothing(u user) {
	u.do("confirm", "")
	_, err := u.TableUpload(u.t.Context(), contracts.UploadTable{Name: "orders"}, strings.NewReader("%PDF-1.4\n\x00\x01\x02"))
	u.equal("it is refused", errors.Is(err, contracts.ErrInvalid), true)
	u.hasTier(contracts.TierConfirmed, contracts.TableKey("orders"), byCustomer.Key())
	u.equal("rows", u.load().Table("orders").Rows(), 3)
}

func aWideTableIsOneItem(u user) {
	name, header := strings.Repeat("a/", 100), make([]string, 1000)
	for i := range header {
		header[i] = fmt.Sprintf("in/out %d", i)
	}
	u.upload(name, strings.Join(header, ",")+"\n"+strings.Repeat("1,", 999)+"2\n")
	u.equal("items", len(must(catalog.ReadItems(u.t.Context(), u.Client))(u.t).All), 4)
	out := must(u.StructureEdit(u.t.Context(), contracts.EditStructure{Table: name, Column: "in/out 7", Unit: new("l")}))(u.t)
	u.equal("the edit's failure", out.Result.Reason, "")
	u.equal("the unit", u.load().Table(name).Column("in/out 7").Unit, "l")
}

func tablesThatComeTogetherAreJoined(u user) {
	var uploads sync.WaitGroup
	for _, thing := range []string{"cat", "dog", "hen"} {
		for name, file := range map[string]string{thing + "s": "id," + thing + "_age\n1,4\n2,4\n", thing + "_meals": thing + "_id,grams\n1,5\n1,5\n"} {
			uploads.Go(func() {
				_, err := u.TableUpload(u.t.Context(), contracts.UploadTable{Name: name}, strings.NewReader(file))
				u.equal("the upload's error", err, nil)
			})
		}
	}
	uploads.Wait()
	for _, thing := range []string{"cat", "dog", "hen"} {
		u.hears(contracts.EventConnectivityBuilt, `"to_table":"`+thing+`s"`)
	}
}

func aDeletedTableTurnsStale(u user) {
	u.do("edit", `"column": "placed", "day_first": true`)
	u.do("confirm", "")
	must(u.TableDelete(u.t.Context(), contracts.DeleteTable{Name: "orders"}))(u.t)
	u.hears(contracts.EventStructureChanged, `"deleted":true`)
	u.hasTier(contracts.TierStale, contracts.TableKey("orders"), contracts.ColumnKey("orders", "placed"), byCustomer.Key())

	u.upload("orders", orders)
	u.hasTier(contracts.TierCandidate, contracts.TableKey("orders"), byCustomer.Key())
	u.equal("the first day", firstDay(u.column("placed")), "Jan 2")
}

func aNewVersionKeepsWhatIsConfirmed(u user) {
	u.do("edit", `"column": "placed", "day_first": true`)
	u.do("confirm", "")
	u.equal("doubts", len(u.upload("orders", orders+"4,3,07/08/2030,3\n").Doubts), 0)
	u.hasTier(contracts.TierConfirmed, contracts.TableKey("orders"), contracts.ColumnKey("orders", "placed"), byCustomer.Key())
	u.equal("the first day", firstDay(u.column("placed")), "Feb 1")
	u.equal("the unit", u.column("weight_kg").Unit, "kg")
	u.hears(contracts.EventConfirmedReuse, byCustomer.Key())
}

func columnsComeAndGo(u user) {
	u.do("edit", `"column": "placed", "day_first": true`)
	u.do("confirm", "")
	u.upload("orders", "order_id,customer_id,price\n1,1,5\n2,1,6\n")
	u.hears(contracts.EventStructureChanged, `"added_columns":["price"],"lost_columns":["placed","weight_kg"]`)
	u.hasTier(contracts.TierConfirmed, contracts.TableKey("orders"), byCustomer.Key())
	u.hasTier(contracts.TierStale, contracts.ColumnKey("orders", "placed"), contracts.ColumnKey("orders", "weight_kg"))
	u.hasTier(contracts.TierCandidate, contracts.ColumnKey("orders", "price"))
	must(u.DomainSet(u.t.Context(), contracts.SetDomain{UsableTier: contracts.TierConfirmed}))(u.t)
	u.equal("the new column is usable", u.column("price") != nil, false)
	u.do("confirm", "")
	u.equal("the confirmed column is usable", u.column("price") != nil, true)

	u.contains(strings.Join(u.upload("orders", "a,b\n1,2\n").Notes, "\n"), "another shape")
	u.hasTier(contracts.TierCandidate, contracts.TableKey("orders"))
	u.hasTier(contracts.TierStale, byCustomer.Key())
	u.hears(contracts.EventMeaningConflict, "another shape")
}

func contradictingDataIsReported(u user) {
	u.do("edit", `"column": "placed", "day_first": true`)
	u.do("confirm", "")
	table := u.upload("orders", orders+"3,3,12/31/2030,3\n")
	u.contains(strings.Join(table.Doubts, "\n"), `"order_id": it is confirmed as a key`)
	u.hears(contracts.EventMeaningConflict, "version 2 has it as a date with the month first")
	u.hasTier(contracts.TierConfirmed, contracts.TableKey("orders"), contracts.ColumnKey("orders", "placed"))
	u.equal("it has a rival", u.item(contracts.ColumnKey("orders", "placed")).ConflictID != "", true)
	u.equal("the first day", firstDay(u.column("placed")), "Feb 1")
	u.contains(u.column("placed").Unsure, "confirmed as a date with the day first")

	u.do("edit", `"column": "placed", "day_first": false`)
	u.equal("the first day", firstDay(u.column("placed")), "Jan 2")
	u.equal("the warning", u.column("placed").Unsure, "")
	u.contains(u.column("order_id").Unsure, "as a key")
	u.do("confirm", "")
	u.equal("the warning", u.column("order_id").Unsure, "")
}

func aBrokenJoinTurnsStale(u user) {
	u.do("confirm", `"column": "customer_id", "to_table": "customers", "to_column": "id"`)
	u.upload("customers", customers+"1,Di\n")
	u.hasTier(contracts.TierStale, byCustomer.Key())
	u.hears(contracts.EventMeaningConflict, "counted twice")
	u.hears(contracts.EventStructureChanged, `"joins_changed":true`)
	u.move(byCustomer.Key(), contracts.TierCandidate)
	u.equal("links on a key that repeats", len(u.load().Links), 0)
	u.move(byCustomer.Key(), contracts.TierStale)
	u.upload("customers", customers)
	u.hasTier(contracts.TierCandidate, byCustomer.Key())
}

// BenchmarkUploadAmongTables gives the time of one small upload as the domain fills.
func BenchmarkUploadAmongTables(b *testing.B) {
	u := newDomain(b, start(b), "many")
	u.upload("customers", customers)
	for i := 0; b.Loop(); i++ {
		u.upload(fmt.Sprint("orders", i), strings.Replace(orders, "weight", fmt.Sprint("weight", i), 1))
	}
}

// BenchmarkColdTable gives the time that a node takes to load a million rows which it has not seen.
func BenchmarkColdTable(b *testing.B) {
	file := []byte("order_id,region,placed,price\n")
	for i := range 1_000_000 {
		file = fmt.Appendf(file, "%d,r%d,2030-01-%02d,%d.50\n", i, i%20, i%28+1, i%5000)
	}
	u := newDomain(b, start(b), "cold")
	u.upload("orders", string(file))
	for b.Loop() {
		u.catalog = catalog.New(catalog.DefaultBytes)
		u.equal("rows", u.load().Table("orders").Rows(), 1_000_000)
		u.catalog.Close()
	}
}
