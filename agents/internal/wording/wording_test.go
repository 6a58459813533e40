package wording_test

import (
	"strings"
	"testing"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/calculator/plantest"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/agents/internal/wording"
	"github.com/moot/moot/contracts"
)

var catalog = &sheet.Catalog{
	Tables: []*sheet.Table{
		plantest.Table("sales", "orderId:number|city|item|qty:number|unit_price:number:$|sold:date|shop",
			"10001|Oslo|tea|3|$1,200.50|2023-12-31|a",
			"10002|New York|jam|5|$40|2024-03-01|b",
			"10003|Oslo|oil|2|$1,234,567|2024-03-09|a",
			"10004|Rome|tea|1|$7|2024-07-04|b"),
		plantest.Table("shops", "code|owner|founded:number", "a|Ann\x1b[2J\nLee|1998", "b|Bo|2005"),
	},
	Links: []sheet.Link{{Table: "sales", Column: "shop", ToTable: "shops", ToColumn: "code"}},
}

func run(t *testing.T, text string) (*contracts.QueryPlan, *calculator.Result) {
	t.Helper()
	plan := plantest.Plan(text)
	result, err := calculator.Run(t.Context(), catalog, plan)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return plan, result
}

func TestSentences(t *testing.T) {
	for _, c := range [][2]string{
		{"sales select count()", `There are 4 rows in sales.`},
		{"sales where eq(city, 'Rome') select count()", `There is 1 row in sales where city is "Rome".`},
		{"sales where and(ne(city, 'Rome'), ge(sold, @2024-01-01)) select sum(multiply(qty, unit_price))", `In sales where city is not "Rome" and sold is on or after 2024-01-01, the total (qty times unit price) is $2,469,334.`},
		{"sales where not(or(eq(month(sold), 3), contains(item, 'j'))) select mean(qty), max(sold)", `In sales where the month of sold is not March and item does not contain "j", the average qty is 2 and the latest sold is 2024-07-04.`},
		{"sales where lt(qty, 5) select mean(unit_price)", `In sales where qty is less than 5, the average unit price is about $411,924.83.`},
		{"sales where eq(item, 'jam') select orderId", `In sales where item is "jam", the order id is 10002.`},
		{"shops select mean(founded)", `In shops, the average founded is 2001.5.`},
		{"sales group city select city, sum(qty) order sum(qty) desc limit 1", `In sales, the cities with the highest total qty are, in a tie, Oslo (5) and New York (5).`},
		{"sales group item select item, sum(qty) order sum(qty) desc limit 2", `In sales, the 2 items with the highest total qty are jam (5) and tea (4).`},
		{"sales select item order unit_price desc offset 1 limit 1", `In sales, the item with the 2nd highest unit price is tea.`},
		{"sales select city, qty order sold limit 1", `In sales, the city with the earliest sold is Oslo (qty: 3).`},
		{"sales select city order row() desc limit 1", `In sales, the city listed last is Rome.`},
		{"sales group year(sold) select year(sold), count()", `In sales, the number of rows by year of sold is: 2023 (1) and 2024 (3).`},
		{"sales group city having gt(count(), 1) select city", `In sales, for groups where the number of rows is more than 1, the city is Oslo.`},
		{"sales where gt(qty, 2) group city, item select city, item, sum(qty)", `In sales where qty is more than 2, the total qty by city and item is: Oslo / tea (3) and New York / jam (5).`},
		{"sales select city distinct", `In sales, the 3 different cities are Oslo, New York and Rome.`},
		{"sales select gt(sum(qty), 10)", `Yes: in sales, the total qty is more than 10.`},
		{"sales where eq(item, 'jam') select gt(qty, 10)", `No: in sales where item is "jam", qty is not more than 10.`},
		{"sales select percent(count(if eq(item, 'tea')), count())", `In sales, the share of rows where item is "tea" is 50%.`},
		{"sales group item select item, percent(sum(qty), sum(qty overall))", `In sales, the share of the overall total qty by item is: tea (36.36%), jam (45.45%) and oil (18.18%).`},
		{"sales select subtract(sum(qty if eq(item, 'tea')), sum(qty if eq(item, 'jam')))", `In sales, (total qty where item is "tea") minus (total qty where item is "jam") is -1.`},
		{"sales where gt(qty, {sales select mean(qty)}) select item", `In sales where qty is more than the average qty in all of sales, the 2 items are tea and jam.`},
		{"sales where eq(city, 'Paris') select sum(qty)", `There are no rows in sales where city is "Paris", so there is no total qty.`},
		{"sales group city having gt(count(), 9) select city", `In sales, for groups where the number of rows is more than 9, there is no city.`},
		{"sales join shops.code shop where eq(qty, 3) select shops.owner", `In sales where qty is 3, the shops' owner is Ann [2J Lee.`},
		{"sales select city", "In sales, the cities of the 4 rows are Oslo, New York, Oslo and Rome."},
		{"sales where eq(city, 'Paris') select gt(count(), 0)", `No: in sales where city is "Paris", there are no rows.`},
	} {
		plan, result := run(t, c[0])
		got := wording.Sentence(plan, result)
		if got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
		if err := wording.Guard(got, plan, result); err != nil {
			t.Errorf("%s: %v", got, err)
		}
	}
}

func TestSteps(t *testing.T) {
	got := wording.Steps(plantest.Plan(`sales join shops.code shop where not(in(item, 'tea', 'jam')) group shops.owner having ge(count(), 2)
		select shops.owner, median(unit_price) distinct order median(unit_price) desc offset 1 limit 3`))
	want := `Take the rows of sales.
Match each with the rows of shops whose code equals its shop.
Keep the rows where item is not "tea" or "jam".
Group them by shops' owner.
Keep the groups where the number of rows is at least 2.
For each group, give the shops' owner and the median unit price.
Sort by median unit price (highest first).
Drop repeats.
Skip the first.
Keep the next 3, with any ties.`
	if text := strings.Join(got, "\n"); text != want {
		t.Errorf("got\n%s", text)
	}
}

func TestGuard(t *testing.T) {
	// Each sentence has a part of its refusal, or nothing if it passes.
	for text, sentences := range map[string]map[string]string{
		"sales where ge(sold, @2024-01-01) select sum(unit_price)": {
			"Since January 1, 2024, prices add up to $1,234,614.": "",
			"The 2024 total comes to $1.2 million.":               "",
			"It is 1235k, or about 1,230,000.":                    "",
			"It is 1,230,000.":                                    "1,230,000 is not",
			"It is $1.3M.":                                        "$1.3M is not",
			"It is one million.":                                  "one million is not",
			"It is 1,234,614 million.":                            "is not",
			"It is €1,234,614.":                                   "is not",
			"It is -$1,234,614.":                                  "is not",
			"It fell by 1,234,614.":                               "is not",
			"It is 1,234,614, over three orders.":                 "three is not",
			"It is 1,234,614, over ３ orders.":                     "is not",
			"It is not 1,234,614.":                                `word "not"`,
			"The average is 1,234,614.":                           `word "average"`,
			"It is 1,234,614 in Oslo.":                            `"Oslo" is not`,
			"The total is 2024.":                                  "does not give",
			"It is 1,234,614.\x1b[2J":                             "control",
			"":                                                    "does not give",
		},
		"sales group item select item, sum(qty) order sum(qty) desc limit 3": {
			"The top three are jam with five, tea with 4 and oil with 2.": "",
			"Jam leads at 5, followed by 4 for tea.":                      "",
			"Jam sold 4 and tea sold 5.":                                  "own row",
			"Jam (5), tea (2), oil (2).":                                  "own row",
			"Jam (5), tea (3).":                                           "3 is not",
			"Jam (5), rice (4).":                                          `"rice" is not`,
			"Jam, tea and rice.":                                          `"rice" is not`,
			"Tea sold most.":                                              "starts with jam",
			"Jam sold least.":                                             `word "least"`,
			"Jam (5) and 7 more.":                                         "7 is not",
		},
		"sales where eq(item, 'tea') select sum(qty)":        {"We sold four of tea.": "", "We sold 4 jars of jam.": `"jam" is not`},
		"sales where ne(item, 'tea') select sum(qty)":        {"Apart from tea, 7.": "", "Without tea it is 7.": "", "For tea it is 7.": "negation"},
		"sales select divide(count(if gt(qty, 1)), count())": {"It is 75%.": "", "It is seventy-five per cent.": "", "It is 0.75%.": "is not", "It is 1.": "does not give"},
		"sales select subtract(min(qty), max(qty))":          {"It is minus four.": "", "It is −4.": "", "It is 4.": "is not"},
		"sales select gt(sum(qty), 10)":                      {"Yes, it exceeds 10.": "", "No, it is below 10.": "is yes", "Yes, it isn't above 10.": `word "not"`},
		"sales where eq(city, 'Paris') select item":          {"Nothing was sold in Paris.": "", "Paris bought some.": "no value"},
		"sales select max(sold)":                             {"The last was on 4 July 2024.": "", "It was 2024-04-07.": "is not"},
	} {
		plan, result := run(t, text)
		for sentence, want := range sentences {
			if err := wording.Guard(sentence, plan, result); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%q gives %v, want %q", sentence, err, want)
			}
		}
	}
}
