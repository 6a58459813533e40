package definitions_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/moot/moot/agents/internal/definitions"
)

func found(text string) string {
	var all []string
	for _, d := range definitions.Find(text) {
		all = append(all, fmt.Sprintf("%d %s: %s", d.Line, strings.Join(append([]string{d.Term}, d.Names...), "/"), d.Words))
	}
	return strings.Join(all, " | ")
}

func TestFind(t *testing.T) {
	for text, want := range map[string]string{
		"Revenue is price times quantity.":                                            "1 Revenue: price times quantity",
		"Hello all. \"Net\" means a minus b. Tax is defined as a * 0.2":               "1 Net: a minus b | 1 Tax: a * 0.2",
		"net = a - b\ngross = a + b":                                                  "1 net: a - b | 2 gross: a + b",
		"net is a minus b\ngross is a plus b":                                         "1 net: a minus b | 2 gross: a plus b",
		"Revenue, also called turnover or sales, is a times b.":                       "1 Revenue/turnover/sales: a times b",
		"Average order value (AOV) is a / b.":                                         "1 Average order value/AOV: a / b",
		"Freight, also called postage, rose last year.":                               "1 postage: Freight",
		"By margin we mean a less b.":                                                 "1 margin: a less b",
		"In this report, we define margin as a less b.":                               "1 margin: a less b",
		"A big order is an order with freight over 100.":                              "1 big order: an order with freight over 100",
		"An order is late if shipped is after due.":                                   "1 late: An order where shipped is after due",
		"Orders with freight over 100 are called big orders.":                         "1 big orders: Orders with freight over 100",
		"Qty stands for quantity; rev is short for revenue.":                          "1 Qty: quantity | 1 rev: revenue",
		"Client is another word for customer.":                                        "1 Client: customer",
		"Notes\n\nSo much for that. Net\nrevenue is a\ntimes b. Cost is\nc.\n":        "3 Net revenue: a times b | 5 Cost: c",
		"Revenue is a times b. But not for refunds.":                                  "1 Revenue: a times b. But not for refunds",
		"# Glossary\n\n- Net: a - b\n* **Gross** - a + b. Ask Kim.\n2. __Tax:__ a":    "3 Net: a - b | 4 Gross: a + b | 5 Tax: a",
		"Terms:\n1. Net — a less\n   b\n2) **Gross** is `a` plus b":                   "2 Net: a less b | 4 Gross: a plus b",
		"- Big: an order where\n  freight = 100":                                      "1 Big: an order where freight = 100",
		"## Net\n\nThis is a minus b.\n\n## Gross\nGross is a plus b.":                "1 Net: a minus b | 6 Gross: a plus b",
		"Net\n  a minus b\n\nGross\n: a plus b\n\nTax:\na times 2":                    "1 Net: a minus b | 4 Gross: a plus b | 7 Tax: a times 2",
		"Net\n---\nA minus b\n\n**Gross**\nA plus b":                                  "1 Net: A minus b | 5 Gross: A plus b",
		"| Term | Synonyms | Definition |\n|---|---|---|\n| **Net** | x, y | a - b |": "3 Net/x/y: a - b",
		"Metric\tDescription\tFormula\nNet\tWhat is left\ta - b\nBig\ta over 1\t":     "2 Net: a - b | 3 Big: a over 1",
		"Net\ta - b\nGross\ta + b":                                                    "1 Net: a - b | 2 Gross: a + b",
		"term,definition\nNet,\"the sum of a,\nb and c\"\nBig,a is over 1,000":        "2 Net: the sum of a, b and c | 4 Big: a is over 1,000",
		"Term;Meaning\nNet;a - b":                                                     "2 Net: a - b",
		"net,a minus b":                                                               "1 net: a minus b",
		"It is late. What is revenue? There are two files. Weight is in kg.":          "",
		"orders.customer refers to customers.id. -999 means missing.":                 "",
	} {
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n"} {
			if got := found(saved); got != want {
				t.Errorf("%q:\n got %s\nwant %s", saved, got, want)
			}
		}
	}
}

func TestOrdinaryProseGivesNothingThatResolves(t *testing.T) {
	c := shop(t, "")
	for _, d := range definitions.Find(`# Orders

The orders are exported every night. Freight is expensive, and the price is often wrong. Tea is our best product.
Our office is in France. The north is cold. Quality is more important than quantity. The problem is the price.
Status is important. Shipping is slow in Germany. Ada is a customer. The warehouse is open. Invoices are paid.

## Region

North and South have their own managers. Note: price times quantity was checked by Bo.`) {
		if m, err := d.Resolve(c, ""); err == nil {
			t.Errorf("%q means %s", d.Term, spell(m.Value))
		}
	}
}

func TestStatements(t *testing.T) {
	for text, want := range map[string]string{
		"Weight is in kg.":                                  "[{Weight kg []   1 false}]",
		"Price and cost are given in euros.":                "[{Price euros []   1 false} {cost euros []   1 false}]",
		"- weight: the parcel's mass in kg":                 "[{weight kg []   1 false}]",
		"- weight: net mass, in kg":                         "[{weight kg []   1 false}]",
		"column,unit\nweight,kg":                            "[{weight kg []   2 false}]",
		"# Notes\n\n-999 means missing.":                    "[{Notes  [-999]   3 true}]",
		"-999 means missing.":                               "[{  [-999]   1 false}]",
		`In weight, -1 or "n/a" stands for no value.`:       "[{weight  [-1 n/a]   1 false}]",
		"Missing values in age are coded as 99.":            "[{age  [99]   1 false}]",
		"Dates are written as DD/MM/YYYY.":                  "[{Dates  [] dmy  1 false}]",
		"orders.customer refers to customers.id":            "[{orders.customer  []  customers.id 1 false}]",
		"- buyer: references the customers table":           "[{buyer  []  customers table 1 false}]",
		"The office is in Paris. Turnover refers to sales.": "[]",
	} {
		if got := fmt.Sprint(definitions.Statements(text)); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestNoTextBreaksTheReaders(t *testing.T) {
	c := shop(t, glossary)
	parts := strings.Split("price|revenue|is|a|the|of|sum|total|and|per|times|-|(|)|,|;|.|:|=|\"|%|100|\n|\n\n|\t|**|# |- |é|\xff|also called|in|kg|days|between|order|term,definition\n|as a percentage", "|")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 14).Draw(t, "parts"), rapid.SampledFrom([]string{" ", ""}).Draw(t, "gap"))
		definitions.Statements(text)
		for _, d := range definitions.Find(text) {
			if d.Term == "" || d.Words == "" || d.Line < 1 || d.Line > 1+strings.Count(text, "\n") {
				t.Fatalf("%+v", d)
			}
		}
		if m, err := definitions.Resolve(c, "", text); (err == nil) == (m.Table == "") {
			t.Fatalf("%+v, %v", m, err)
		}
	})
}
