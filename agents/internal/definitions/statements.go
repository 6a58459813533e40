package definitions

import (
	"regexp"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/agents/internal/lazy"
)

// Statement is what a document says about how a column is read. It has one of
// Unit, Empty, DateOrder and Refers.
type Statement struct {
	// Subject is the words for a column or a table, or empty for all.
	Subject   string
	Unit      string
	Empty     []string
	DateOrder string
	// Refers is the words for the column or the table that the subject refers to.
	Refers string
	Line   int
	// Titled says that the subject is the heading above, which may name no table and no column.
	Titled bool
}

const (
	missing = `(?:an? )?(?:missing|unknown|empty|null|blank|no (?:value|data|reading|answer)|not (?:available|known|recorded|measured|given))(?: (?:values?|data|cells?|readings?))?`
	marker  = `(?:"[^"]{1,40}"|'[^']{1,40}'|[^\s,"']{1,40})`
	markers = `(` + marker + `(?:(?:,? or|,? and|,) ` + marker + `){0,9})`
	subject = `(?:(?:in|for) (.+?),? )?`
)

var (
	inUnit   = lazy.Regexp(`(?i)^(?:(.+?) (?:is|are) )?(?:(?:always |all )?(?:measured|given|recorded|stated|expressed|reported|stored) )?in (\S+(?: \S+)?)$`)
	hasUnit  = lazy.Regexp(`(?i)^(?:the )?unit (?:of|for) (.+?) is (\S+)$`)
	endsUnit = lazy.Regexp(`(?i)^[\pL' ]+?,? \(?(?:measured )?in ([^\s()]+)\)?$`)
	means    = lazy.Regexp(`(?i)^` + subject + `(?:(?:a|the) value (?:of )?)?` + markers + `(?: in (.+?))? (?:means?|stands? for|indicates?|marks?|denotes?|=) ` + missing + `(?: (?:in|for) (.+))?$`)
	codedAs  = lazy.Regexp(`(?i)^` + subject + missing + `(?: (?:in|for|of) (.+?))? (?:is|are) (?:coded|written|marked|recorded|shown|stored|entered) (?:as|with) ` + markers + `$`)
	refers   = lazy.Regexp(`(?i)^(?:(.+?) )??(refers? to|references?|(?:links?|points?|joins?) (?:to|with)|(?:is )?(?:a |the )?foreign key (?:to|into|of)|->|→) (.+)$`)
	inTable  = lazy.Regexp(`(?i)\pL\.\pL|\btable\b|\b(?:id|key|code) (?:of|in) `)
	ordered  = lazy.Regexp(`(?i)^(?:(.+?) (?:is|are) )?(?:(?:written|given|formatted) )?(?:as |in )?(?:the format )?(day first|month first|dd?[-/.]mm?[-/.]yy(?:yy)?|mm?[-/.]dd?[-/.]yy(?:yy)?)(?: format)?$`)
	markerAt = lazy.Regexp(marker)
)

// Statements gives what a document says about units, empty cells, dates and joins.
func Statements(text string) (found []Statement) {
	for _, e := range entriesOf(text) {
		label := e.label
		for _, s := range e.sentences() {
			stated := statementsIn(s.text, label)
			if m := endsUnit().FindStringSubmatch(s.text); stated == nil && m != nil && !e.heading && label != "" && isUnit(m[1]) {
				stated = []Statement{{Subject: label, Unit: m[1]}}
			}
			for _, statement := range stated {
				if statement.Line, statement.Titled = s.line, e.heading && statement.Subject == termIntro().ReplaceAllString(label, ""); len(found) < MaxFound {
					found = append(found, statement)
				}
			}
		}
	}
	return found
}

func onlyStates(text, label string) bool { return statementsIn(text, label) != nil }

func isUnit(words string) bool {
	return english.UnitOf(strings.ToLower(words)) != "" || among(words, "celsius|fahrenheit|kelvin|degrees celsius|degrees fahrenheit|kwh|chf|jpy|gbp|eur|usd|percent|litre|liter|ml") ||
		slices.Contains([]string{"%", "°C", "°F"}, words)
}

// statementsIn reads one sentence, whose subject is the label if it has none of its own.
func statementsIn(text, label string) []Statement {
	text = strings.TrimSuffix(text, ".")
	about := func(s Statement, subjects ...string) (all []Statement) {
		words := strings.Join(subjects, "")
		if words == "" || among(words, "it|they|this|value") {
			words = label
		}
		for _, part := range strings.Split(strings.ReplaceAll(words, " and ", ", "), ", ") {
			s.Subject = strings.Trim(termIntro().ReplaceAllString(part, ""), `"' ,`)
			all = append(all, s)
		}
		return all
	}
	if m := means().FindStringSubmatch(text); m != nil {
		return about(Statement{Empty: markersIn(m[2])}, m[1], m[3], m[4])
	}
	if m := codedAs().FindStringSubmatch(text); m != nil {
		return about(Statement{Empty: markersIn(m[3])}, m[1], m[2])
	}
	if m := ordered().FindStringSubmatch(text); m != nil {
		return about(Statement{DateOrder: map[byte]string{'d': "dmy", 'm': "mdy"}[m[2][0]|0x20]}, m[1])
	}
	for _, pattern := range []*regexp.Regexp{inUnit(), hasUnit()} {
		if m := pattern.FindStringSubmatch(text); m != nil && m[1]+label != "" && isUnit(m[2]) {
			return about(Statement{Unit: m[2]}, m[1])
		}
	}
	if m := refers().FindStringSubmatch(text); m != nil && m[1]+label != "" && (inTable().MatchString(m[1]+" "+m[3]) || !among(m[2], "refers to")) {
		return about(Statement{Refers: strings.Trim(termIntro().ReplaceAllString(m[3], ""), `"'`)}, m[1])
	}
	return nil
}

func markersIn(list string) (texts []string) {
	for _, text := range markerAt().FindAllString(list, -1) {
		if text != "or" && text != "and" {
			texts = append(texts, strings.Trim(text, `"'`))
		}
	}
	return texts
}
