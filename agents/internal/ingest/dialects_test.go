package ingest_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/apd/v3"
	"golang.org/x/text/encoding/charmap"

	"github.com/moot/moot/agents/internal/ingest"
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// A maker gives a cell as a file has it, and as [values] shows it.
type maker func() (written, want string)

func amounts(random *rand.Rand, decimal string) maker {
	group := pick(random, "", map[string]string{".": ",", ",": "."}[decimal], " ", "'", "\u00a0")
	places, minus := random.IntN(4), pick(random, "-%s", "(%s)")
	unit := pick(random, [2]string{"%s", ""}, [2]string{"$%s", "$"}, [2]string{"%s €", "€"}, [2]string{"%s kg", "kg"})
	return func() (string, string) {
		value := apd.New(random.Int64N(pick[int64](random, 100, 1e5, 1e9))*pick[int64](random, 1, 1, -1), -int32(places))
		whole, fraction, _ := strings.Cut(new(apd.Decimal).Abs(value).Text('f'), ".")
		for at := len(whole) - 3; at > 0; at -= 3 {
			whole = whole[:at] + group + whole[at:]
		}
		written := fmt.Sprintf(unit[0], strings.TrimSuffix(whole+decimal+fraction, decimal))
		if value.Negative {
			written = fmt.Sprintf(minus, written)
		}
		value.Reduce(value)
		return written, value.Text('f') + unit[1]
	}
}

func days(random *rand.Rand, layout string) maker {
	return func() (string, string) {
		day := time.Date(1990, 1, 1+random.IntN(14000), 0, 0, 0, 0, time.UTC)
		return day.Format(layout), "@" + day.Format(time.DateOnly)
	}
}

func texts(random *rand.Rand) maker {
	return func() (string, string) {
		text := pick(random, "Zoë", "Lee, Ann", "a;b", `say "hi"`, "two\nlines", "Oslo", "x|y", "café crème")
		return text, "'" + text + "'"
	}
}

func codes(random *rand.Rand) maker {
	return func() (string, string) {
		code := fmt.Sprintf("%05d", random.IntN(9999))
		return code, "'" + code + "'"
	}
}

func TestARandomTableInARandomDialectIsReadRightOrDoubted(t *testing.T) {
	const tables = 1000
	unsure := 0
	for seed := range uint64(tables) {
		random := rand.New(rand.NewPCG(seed, 1))
		separator := pick(random, ',', ';', '\t', '|')
		// Where nothing in the cells decides, commas between them are taken to mean a decimal point.
		decimal := pick(random, ".", map[bool]string{true: ".", false: ","}[separator == ','])
		layout := pick(random, time.DateOnly, "02/01/2006", "1/2/2006", "02.01.06", "Jan 2, 2006", "2-Jan-06", time.RFC3339, "Monday, 2 January 2006")
		rows := make([][]string, 3+random.IntN(12))
		var want []string
		for column := range 2 + random.IntN(4) {
			next := pick(random, amounts(random, decimal), amounts(random, decimal), days(random, layout), texts(random), codes(random))
			if column == 0 {
				next = texts(random)
			}
			rows[0] = append(rows[0], "field "+strconv.Itoa(column))
			var cells []string
			for row := 1; row < len(rows); row++ {
				written, value := next()
				if column > 0 && row > 1 && random.IntN(8) == 0 {
					written, value = pick(random, "", "N/A", "NULL"), "_"
				}
				rows[row], cells = append(rows[row], written), append(cells, value)
			}
			want = append(want, strings.Join(cells, " "))
		}
		var text strings.Builder
		text.WriteString(pick(random, "", "", "Yearly report\n\n", "sep="+string(separator)+"\n"))
		out := csv.NewWriter(&text)
		out.Comma = separator
		if err := out.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		text.WriteString(pick(random, "", "\n\n", "\nSource: our books\n"))
		legacy, _ := charmap.Windows1252.NewEncoder().String(text.String())
		table, report := read(t, pick(random, text.String(), "\ufeff"+text.String(), utf16(text.String()), legacy), ingest.Options{})
		if len(table.Columns) != len(want) {
			t.Fatalf("seed %d: %s\nfrom\n%s", seed, show(table), &text)
		}
		for i, c := range table.Columns {
			if c.Name != rows[0][i] || values(c) != want[i] && c.Unsure == "" {
				t.Fatalf("seed %d: %s is %s, want %s\n%s", seed, c.Name, values(c), want[i], &text)
			}
		}
		unsure += min(1, len(report.Doubts))
	}
	if unsure > tables/5 {
		t.Errorf("%d of %d tables have doubts", unsure, tables)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range files {
		f.Add(c.file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		if _, _, err := try(file, ingest.Options{}); err != nil {
			if _, refused := errors.AsType[*ingest.Refusal](err); !refused {
				t.Fatal(err)
			}
			return
		}
		table, _ := read(t, file, ingest.Options{})
		for _, c := range table.Columns {
			if c.Name == "" || table.Column(c.Name) != c || len(c.Codes) != table.Rows() || len(c.Cells) != len(c.Texts) {
				t.Fatalf("%+v", c)
			}
		}
	})
}

func orders(rows int, distinct int) string {
	random := rand.New(rand.NewPCG(1, 1))
	var file strings.Builder
	file.WriteString("id,day,region,product,quantity,price\n")
	for i := range rows {
		fmt.Fprintf(&file, "%d,2024-%02d-%02d,%s,\"item, no. %d\",%d,%d.%02d\n", i%distinct, 1+random.IntN(12), 1+random.IntN(28),
			pick(random, "north", "south", "east", "west"), random.IntN(min(distinct, 500)), random.IntN(50), random.IntN(min(distinct, 1000)), random.IntN(100))
	}
	return file.String()
}

func TestARepeatedCellCostsNoAllocation(t *testing.T) {
	allocations := func(file string) float64 {
		return testing.AllocsPerRun(1, func() {
			if _, _, err := try(file, ingest.Options{}); err != nil {
				t.Error(err)
			}
		})
	}
	if few, many := allocations(orders(5000, 5)), allocations(orders(25000, 5)); many > few+1000 {
		t.Errorf("20,000 more rows cost %.0f more allocations", many-few)
	}
}

func BenchmarkRead(b *testing.B) {
	for _, rows := range []int{250_000, 1_000_000} {
		b.Run(strconv.Itoa(rows), func(b *testing.B) {
			file := orders(rows, rows)
			b.SetBytes(int64(len(file)))
			b.ReportAllocs()
			for b.Loop() {
				if _, _, err := try(file, ingest.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
