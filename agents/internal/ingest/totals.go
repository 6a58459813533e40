package ingest

import (
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/lazy"
)

// claim is how plainly a cell says that its row sums up others.
type claim uint8

const (
	noClaim  claim = iota
	meanWord       // Average
	hint           // All, or Total for the north
	totalWord
	certain // Subtotal, or Total: with its colon, which is nobody's name
)

const totalWords = `(totals?|totale|totaal|totalt|totaux|totales|sum|summe|suma|soma|somme|gesamt|insgesamt|razem|итого|всего|合計|合计|总计)`

var (
	certainLabel = lazy.Regexp(`(?i)^(grand[ -]?totals?|sub[ -]?totals?|sous-total|total général|total general|gesamtsumme|gesamtergebnis|zwischensumme|` + totalWords + `( .*)?:):?$`)
	totalLabel   = lazy.Regexp(`(?i)^` + totalWords + `( \(.*\))?$`)
	hintLabel    = lazy.Regexp(`(?i)^((grand |sub-?)?` + totalWords + `[ :,(].*|.*[ (](sub-?)?` + totalWords + `[):]?|all( .*)?|overall|world|combined|career)$`)
	meanLabel    = lazy.Regexp(`(?i)^(average|avg\.?|mean|durchschnitt|mittelwert|moyenne):?$`)
	labelStarts  = setOf(`tot sum som ges ins raz gra sub sou zwi all ove wor com car ave avg mea dur mit moy`)
)

func claimOf(text string) claim {
	if len(text) < 3 || len(text) > 80 || isDigit(text[0]) && isDigit(text[len(text)-1]) {
		return noClaim
	}
	// Most texts are ruled out by their first and last words, which is far cheaper than the patterns.
	text = strings.Trim(text, "*=- ")
	if !mayStartLabel(text) && !mayStartLabel(text[strings.LastIndexAny(text, " (")+1:]) {
		return noClaim
	}
	switch {
	case certainLabel().MatchString(text):
		return certain
	case totalLabel().MatchString(text):
		return totalWord
	case hintLabel().MatchString(text):
		return hint
	case meanLabel().MatchString(text):
		return meanWord
	}
	return noClaim
}

func mayStartLabel(word string) bool {
	if len(word) < 3 {
		return false
	}
	start := [3]byte{word[0] | 0x20, word[1] | 0x20, word[2] | 0x20}
	return word[0] >= 0xd0 || labelStarts[string(start[:])]
}

// findTotals gives the lines that sum up other rows.
func (r *reading) findTotals(d draft) (totals []uint32) {
	if r.how.Totals == Keep || d.Rows() < 2 {
		return nil
	}
	a := newAudit(d.Table)
	var unchecked, guessed, doubted, kept []uint32
	// A total sums the rows since one of the last few totals, or all.
	starts := []int{-1}
	for i, row := range a.rows {
		line, claim := d.Lines[row], a.claims[i]
		if slices.Contains(r.how.KeepLines, line) {
			continue
		}
		last := d.Rows()-row == len(a.rows)-i
		numbers, matches, near := a.check(i, starts)
		bare := a.isBare(row)
		switch {
		case claim == hint && matches == 1 && !bare && !last && row > 0 && len(totals) == 0 && !a.repeatsLabel(i) && !a.hasKin(i):
			doubted = append(doubted, line) // Total Recall may add up by chance
		case matches > 0 && (matches*2 >= numbers || claim >= totalWord && (bare || last) || claim == hint && bare):
			totals = append(totals, line)
			if starts = append(starts, i); len(starts) > 64 {
				starts = slices.Delete(starts, 1, 2)
			}
		case claim == noClaim || claim == meanWord && (!last || len(totals) == 0):
		case claim == totalWord && last && bare && !near && numbers > 0 && r.how.Totals == "":
			totals, guessed = append(totals, line), append(guessed, line)
		case claim == meanWord || claim == certain && numbers > 0 && (bare || last || len(totals) > 0) || claim == totalWord && last && (bare || near) ||
			claim == hint && near && len(totals) > 0 || claim >= totalWord && r.how.Totals == Drop:
			totals, unchecked = append(totals, line), append(unchecked, line)
		case claim >= totalWord && numbers > 0 && (last || bare || claim == certain), claim == hint && numbers > 0 && (near || bare && last):
			doubted = append(doubted, line)
		case claim == totalWord:
			kept = append(kept, line)
		}
	}
	if r.how.Totals == Drop {
		totals, doubted = append(totals, doubted...), nil
	}
	if len(totals) > 0 {
		r.note("", "left out as a total of other rows: %s", listLines(totals))
		r.quoteRows(totals)
	}
	if len(unchecked) > 0 {
		r.note("", "the rows do not add up to the total on %s; set totals to keep if it is a row like any other", listLines(unchecked))
	}
	if len(kept) > 0 {
		r.note("", "read as data, since it is labelled like a total and is not the sum of other rows: %s", listLines(kept))
	}
	if len(guessed) > 0 {
		r.doubtRows("what is labelled as a total on "+listLines(guessed)+" is left out, though it is not the sum of the other rows", "totals", Drop, Keep)
	}
	if len(doubted) > 0 {
		r.doubtRows("what is labelled as a total on "+listLines(doubted)+" is not the sum of other rows, and is counted as data", "totals", Keep, Drop)
	}
	return totals
}
