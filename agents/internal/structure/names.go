package structure

import (
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/sheet"
)

var (
	// idWords end the name of a column that names things.
	idWords = strings.Fields("id key code no nr num number uuid guid ref pk fk sk")
	// codeWords are such names by themselves, and say of what.
	codeWords = strings.Fields("sku isbn ean upc gtin zip zipcode postcode fip iso iata icao ssn vin phone fax")
	// fillers say nothing about what a table holds.
	fillers = strings.Fields("csv tsv xlsx jsonl data dataset table tbl list master dim fact export lookup info all new final copy v")
	// vagueWords name different things in different tables.
	vagueWords = strings.Fields("name title label value type kind status category class group level item line row index rank description note date")
)

// name is a column's or a table's, in singular words.
type name struct {
	// stem is without a last word such as id.
	stem []string
	tail string
}

func columnName(text string) name {
	words := sheet.Words(text)
	if len(words) > 1 && (len(words[0]) == 1 && !slices.Contains(idWords, words[1]) || words[0] == "fk") {
		words = words[1:] // as in o_custkey
	}
	if len(words) == 0 {
		return name{}
	}
	last, rest := words[len(words)-1], words[:len(words)-1]
	switch {
	case slices.Contains(idWords, last):
		return name{rest, last}
	case len(rest) > 0 && words[0] == "id":
		return name{words[1:], "id"}
	}
	return name{stem: words}
}

func tableName(text string) []string {
	return slices.DeleteFunc(sheet.Words(text), func(word string) bool {
		return slices.Contains(fillers, word) || word[0] >= '0' && word[0] <= '9'
	})
}

// glued reads customerid as customer id. Too many words end in id for that to
// be more than a second try.
func (n name) glued() name {
	if n.tail != "" || len(n.stem) == 0 {
		return n
	}
	at := len(n.stem) - 1
	for _, tail := range []string{"id", "key", "code", "no"} {
		if word, ok := strings.CutSuffix(n.stem[at], tail); ok && len(word) >= 3 {
			return name{append(slices.Clone(n.stem[:at]), word), tail}
		}
	}
	return n
}

// vague reports a name such as id or type, which any two tables can have.
func (n name) vague() bool {
	return len(n.stem) == 0 || len(n.stem) == 1 && slices.Contains(vagueWords, n.stem[0]) && (n.tail != "id" || n.stem[0] == "row")
}

// names reports whether the name is about what a table holds, as billing_customer_id
// is about northwind_customers.
func (n name) names(table []string) bool {
	if len(n.stem) == 0 || len(table) == 0 {
		return false
	}
	own, its := n.stem[len(n.stem)-1], table[len(table)-1]
	switch {
	case strings.Join(n.stem, "") == strings.Join(table, ""):
		return true
	case own != its:
		return n.tail != "" && len(own) >= 3 && len(its) >= len(own)+3 && strings.HasPrefix(its, own) // cust_id
	case slices.Contains(vagueWords, own) && len(n.stem) > 1 && len(table) > 1:
		return n.stem[len(n.stem)-2] == table[len(table)-2]
	}
	return true
}

// agreement is how well the names of two columns say that one refers to the other.
type agreement int

const (
	unrelated  agreement = iota
	sameName             // country and country
	sameID               // customerID and customer_id
	namesTable           // customer_id and customers.id
)

func agree(from, key name, keyTable []string) agreement {
	return max(agreeAsWritten(from, key, keyTable), agreeGlued(from.glued(), key.glued(), keyTable))
}

func agreeGlued(from, key name, keyTable []string) agreement {
	if agreeAsWritten(from, key, keyTable) == namesTable {
		return namesTable
	}
	return unrelated
}

func agreeAsWritten(from, key name, keyTable []string) agreement {
	// A customer_id is no customers.code, but a customer can be either.
	tailsFit := from.tail == key.tail || from.tail == "" || key.tail == "id" && from.tail != "code"
	ownKey := len(key.stem) == 0 && key.tail != "" || key.names(keyTable)
	if from.names(keyTable) && ownKey && tailsFit {
		return namesTable
	}
	own, its := strings.Join(from.stem, ""), strings.Join(key.stem, "")
	endsAlike := len(from.stem) > len(key.stem) && slices.Equal(from.stem[len(from.stem)-len(key.stem):], key.stem)
	switch {
	case key.vague() || own+from.tail != its+key.tail && (!endsAlike || from.tail != key.tail):
		return unrelated
	case from.isID() || key.isID():
		return sameID
	}
	return sameName
}

func (n name) isID() bool {
	return n.tail != "" || len(n.stem) > 0 && slices.Contains(codeWords, n.stem[len(n.stem)-1])
}
