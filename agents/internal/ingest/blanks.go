package ingest

import (
	"slices"
	"strings"
)

var (
	// These say "no value" in any column. Their case matters: Null and Nan are names.
	blanks = setOf(`NA N/A n/a N/a #N/A #NA #NV <NA> N.A. n.a. NULL null (null) <null> \N NaN nan NaT (blank) - -- --- – — − ? . .. ... …`)
	// These say it only among numbers and dates.
	blankWords = setOf(`na n/a n.a n.a. n/d n.d. nd none null nil nan missing unknown undefined blank empty k.a. not_available not_applicable no_data $- $_- -_€`)
	regions    = setOf(`EMEA APAC LATAM APJ ANZ EU Europe Asia`)
	answers    = setOf(`NO OK`)
)

func isBlankWord(text string) bool {
	return len(text) <= 14 && (blanks[text] || blankWords[strings.ToLower(strings.Join(strings.Fields(text), "_"))])
}

// textBlanks gives the texts that mean no value in a column of text.
func (t *typing) textBlanks(report *Report) (empty []string) {
	for _, text := range t.blankWords {
		switch {
		case text == "NA" && t.hasPlaceCodes():
			report.note(t.name, "NA is read as a value, since it stands among codes such as those of countries or regions; list it in the option empty if it means none")
		case text == "-" && slices.Contains(t.texts, "+"):
		case blanks[text]:
			empty = append(empty, text)
		case strings.EqualFold(text, "none"):
			report.note(t.name, "None is read as a value; list it in the option empty if it means none")
		}
	}
	return empty
}

// hasPlaceCodes reports that NA could be Namibia or North America here.
func (t *typing) hasPlaceCodes() bool {
	pairs, others := 0, 0
	for _, text := range t.texts {
		switch {
		case regions[text]:
			return true
		case text == "" || blanks[text] || answers[text]:
		case len(text) == 2 && text[0]-'A' < 26 && text[1]-'A' < 26:
			pairs++
		default:
			others++
		}
	}
	return pairs > 0 && pairs >= others
}
