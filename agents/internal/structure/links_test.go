package structure_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/agents/internal/ingest"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/agents/internal/structure"
)

// tablesOf reads "name: header row row; name: ...", with commas between cells.
func tablesOf(text string) (tables []*sheet.Table) {
	for table := range strings.SplitSeq(text, ";") {
		name, lines, _ := strings.Cut(table, ":")
		var rows [][]string
		for line := range strings.FieldsSeq(lines) {
			rows = append(rows, strings.Split(line, ","))
		}
		tables = append(tables, ingest.FromRows(strings.TrimSpace(name), rows[0], rows[1:]))
	}
	return tables
}

func TestLinks(t *testing.T) {
	for _, c := range []struct{ name, tables, want string }{
		{"a plain id", "customers: id,name 1,A 2,B; orders: id,customer_id 1,2 2,2", "orders.customer_id>customers.id"},
		{"two spellings", "a: customerID,x K,1 L,2; b: customer_id,y K,1 K,2", "b.customer_id>a.customerID"},
		{"glued words", "customers: id,name 1,A 2,B; orders: customerid,y 1,5 1,6", "orders.customerid>customers.id"},
		{"a short form", "customers: id,name 1,A 2,B; orders: cust_id,y 1,5 1,6", "orders.cust_id>customers.id"},
		{"a plural in ies", "shop-categories: id,name 1,A 2,B; goods: category_id,y 1,5 1,6", "goods.category_id>shop-categories.id"},
		{"a number named for its table", "stores: Store,size 1,50 2,60; sales: Store,sum 1,5 1,6", "sales.Store>stores.Store"},
		{"one spelling of a number", "customers: id,name 1,A 2,B; orders: customer_id,y 1.0,5 1.0,6", "orders.customer_id>customers.id"},
		{"both sides unique", "orders: customer_id,y 1,5 2,6; customers: customer_id,name 1,A 2,B", "orders.customer_id>customers.customer_id"},
		{"a shared name", "gdp: country,gdp NO,5 PT,6 SE,7; cities: city,country Oslo,NO Bergen,NO", "cities.country>gdp.country"},
		{"a year", "rates: year,rate 2020,5 2021,6; sales: year,sum 2020,1 2020,2", "sales.year>rates.year"},
		{"two roles", "teams: id,name 1,A 2,B; games: home_team_id,away_team_id 1,2 1,2 2,1", "games.away_team_id>teams.id games.home_team_id>teams.id"},
		{"codes under other names", "airports: faa,alt JFK,1 LAX,2 SFO,3; flights: origin,dest JFK,LAX LAX,SFO SFO,JFK JFK,SFO", "flights.dest>airports.faa flights.origin>airports.faa"},
		{"a name beside the id", "customers: id,company 1,Aa 2,Bb 3,Cc; orders: customer_id,ship_to 1,Aa 2,Bb 3,Cc 1,Aa", "orders.customer_id>customers.id"},

		{"two ids", "cats: id,x 1,A 2,B 3,C; dogs: id,y 1,D 2,E 3,F", ""},
		{"small numbers", "products: id,x 1,A 2,B 3,C; orders: quantity,employee_id 1,1 2,2 3,3 1,1", ""},
		{"two ranks", "films: Rank,x 1,A 2,B 3,C; majors: Rank,y 1,D 2,E 3,F", ""},
		{"a count", "orders: id,x 1,A 2,B 3,C; shops: orders,num_orders 1,1 2,2 2,2", ""},
		{"a shared measure", "a: quantity,x 1,A 2,B; b: quantity,y 1,C 1,D", ""},
		{"a table of parts", "order_items: id,x 1,A 2,B; notes: order_id,y 1,C 1,D", ""},
		{"another kind of type", "customer_types: id,x 1,A 2,B; goods: product_type_id,y 1,C 1,D", ""},
		{"no key", "customers: id,x 1,A 1,B; orders: customer_id,y 1,C 1,D", ""},
		{"other values", "customers: id,x 1,A 2,B; orders: customer_id,y 2,C 7,D 8,E 8,F", ""},
		{"two years of a report", "y2020: order_id,x 1,A 2,B; y2021: order_id,x 1,C 2,D", ""},
	} {
		tables := tablesOf(c.tables)
		for range 2 {
			var got []string
			for _, l := range structure.Links(tables) {
				got = append(got, fmt.Sprintf("%s.%s>%s.%s", l.Table, l.Column, l.ToTable, l.ToColumn))
			}
			if slices.Sort(got); strings.Join(got, " ") != c.want {
				t.Errorf("%s, with %s first: got %q, want %q", c.name, tables[0].Name, got, c.want)
			}
			slices.Reverse(tables)
		}
	}
}
