// Package sales generates the benchmark's table, and knows its totals. The package
// makes no compatibility promise.
package sales

import (
	"bufio"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"time"
)

// Schema is the table in SQL.
const Schema = "create table sales (order_id integer, day text, region text, product text, customer text, quantity integer, amount real)"

var regions = []string{"Alps", "Baltic", "Coast", "Delta", "Fjords", "Highlands", "Islands", "Lakes", "Moors", "Plains", "Steppe", "Valley"}

// File is a CSV file of orders.
type File struct {
	Path  string
	Rows  int
	cents map[string]int64 // by region
}

// Write makes the file, the same each time. It has a column of which every value
// differs, and two with very many values.
func Write(path string, rows int) (*File, error) {
	to, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	file, random := &File{Path: path, Rows: rows, cents: map[string]int64{}}, rand.New(rand.NewPCG(1, 2))
	out, first := bufio.NewWriter(to), time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	fmt.Fprintln(out, "order_id,day,region,product,customer,quantity,amount")
	for i := range rows {
		region, cents := regions[random.IntN(len(regions))], 1+random.Int64N(200_000)
		file.cents[region] += cents
		fmt.Fprintf(out, "%d,%s,%s,Part %d,C%d,%d,%d.%02d\n", i+1, first.AddDate(0, 0, random.IntN(1500)).Format(time.DateOnly),
			region, random.IntN(500), random.IntN(50_000), 1+random.IntN(20), cents/100, cents%100)
	}
	return file, errors.Join(out.Flush(), to.Close())
}

// Check holds the totals of amount by region, as decimal numbers, against the exact ones.
func (f *File) Check(totals map[string]string) error {
	if len(totals) != len(f.cents) {
		return fmt.Errorf("the answer has %d regions of %d", len(totals), len(f.cents))
	}
	for region, cents := range f.cents {
		if got, ok := new(big.Rat).SetString(totals[region]); !ok || got.Cmp(big.NewRat(cents, 100)) != 0 {
			return fmt.Errorf("the total of %s is %q, and should be %d cents", region, totals[region], cents)
		}
	}
	return nil
}
