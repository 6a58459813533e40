package definitions

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/lazy"
)

// MaxFound is how many definitions, and how many statements, are taken from one document.
const MaxFound = 1000

const (
	maxTermWords = 5
	maxTermBytes = 80

	alsoCalled = `(?:(?:also|sometimes|often) (?:called|known as|named|referred to as)|a\.?k\.?a\.?|or simply|short:)`
	sameWord   = `stands? for|(?:is|are) short for|(?:is|are) (?:just )?(?:another|a different|our|an?) (?:word|name|term|abbreviation|synonym) (?:for|of)|(?:is|are) the same as`
	defines    = `(?:is|are) (?:defined|calculated|computed|worked out) (?:as|by)(?: follows)?|(?:is|are) equal to|(?:shall )?means?|equals?|refers? to|denotes?`
)

var (
	defining = lazy.Regexp(`(?i)^(.+?),? (?:(` + sameWord + `)|(` + defines + `)|is|are):? (.+)$`)
	// These have the term first.
	openings = []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(?:by|with|when we say) (.+?),? (?:we|i) mean:? (.+)$`),
		regexp.MustCompile(`(?i)^(?:(?:we|i) )?(?:define|calculate|compute) (.+?) (?:as|to be):? (.+)$`),
		regexp.MustCompile(`(?i)^(?:we|i) use (.+?) (?:to mean|for) (.+)$`),
	}
	// "An order is big if its freight is over 100."
	adjective = lazy.Regexp(`(?i)^((?:an? |the )?\S+(?: \S+)?) (?:is|are|counts? as) (?:considered |called )?(?:an? )?(\S+(?: \S+)?) (?:if|when|whenever) (?:its |their |the |it |they )?(.+)$`)
	// These have it last.
	called    = lazy.Regexp(`(?i)^(.+?),? (?:is|are) (?:` + alsoCalled + `|called|known as|referred to as) (.+)$`)
	weCall    = lazy.Regexp(`(?i)^(?:we|i) call (.+) (?:"([^"]+)"|an? (\S+(?: \S+){0,2}))$`)
	aside     = lazy.Regexp(`(?i)^([^,(]+?)(?:, ` + alsoCalled + ` (.+?)(?:, |$)| \((?:` + alsoCalled + `|or|also) ([^()]+)\) ?)(.*)$`)
	brackets  = lazy.Regexp(`\s*\(([^()]*)\)$`)
	nameIntro = lazy.Regexp(`(?i)^(?:` + alsoCalled + `|or|also):? `)
	nameGap   = lazy.Regexp(`(?i)\s*(?:,\s*or\s|[,;]|\sor\s|\s/\s)\s*`)
	termIntro = lazy.Regexp(`(?i)^(?:(?:the (?:term|word)|an?|the|our) )+`)
	leadIn    = lazy.Regexp(`(?i)^(?:(?:here|note|also|finally|similarly|likewise|for us|in (?:this|our|these) [\pL ]{1,30}|for (?:the|our) purposes?[\pL ]{0,30})[,:] |note that |and )`)
	restated  = lazy.Regexp(`(?i)^(?:(?:this|it|these) )?(?:` + sameWord + `|` + defines + `|(?:defined|calculated|computed) as|short for|same as|is|are|=):? `)
	fullStop  = lazy.Regexp(`[.!?]["')]*(?: |$)|; `)
	shortened = lazy.Regexp(`(?i)(?:\b(?:e\.g|i\.e|etc|vs|incl|excl|approx|no|nr|a\.k\.a|inc|ltd|st|mr|mrs|dr)|\b\pL\.\pL)$`)
	limiting  = lazy.Regexp(`(?i)^(?:(?:it|this|they|these) )?(?:but|except|exclud\w+|only|unless|not|without|does not|do not|plus|minus|less|and|or)\b`)
)

// noTerm has the words that show a clause or a remark, and that no term starts with or has.
var noTerm = strings.Fields(`it its this that these those there here he she we they you i what which who whom how why when where if
	because since while although but so then is are was were be been has have had will would should can could may must do does did not
	please see everything nothing something everyone`)

// Find gives the definitions in a document, in their order. What [Statements] takes is none.
func Find(text string) (found []Definition) {
	for _, e := range entriesOf(text) {
		for i, s := range e.sentences() {
			d, ok := inSentence(s.text)
			d.Line = s.line
			label := ""
			if i == 0 {
				label = e.label
			}
			if term, names := termOf(label); term != "" && !among(term, "note|example|warning|tip|todo|author|date|source|nb") && (!ok || !e.heading && keyOf(d.Term) != keyOf(term)) {
				d, ok = Definition{Term: term, Names: names, Words: restated().ReplaceAllString(s.text, ""), Line: e.line, Explicit: !e.heading}, true
			}
			if i == 0 {
				d.Names = choose.Distinct(slices.Concat(d.Names, e.names))
			}
			if ok && len(found) < MaxFound && keyOf(d.Words) != "" && !onlyStates(s.text, label) {
				found = append(found, d)
			}
		}
	}
	return found
}

type sentence struct {
	text string
	line int
}

// sentences keeps one that limits the one before with it, so that no condition is lost.
func (e *entry) sentences() (all []sentence) {
	start := 0
	for _, at := range append(fullStop().FindAllStringIndex(e.text, -1), []int{len(e.text), len(e.text)}) {
		if rest := e.text[at[1]:]; rest != "" && (shortened().MatchString(e.text[max(start, at[0]-8):at[0]]) || limiting().MatchString(rest) && !leadIn().MatchString(rest)) {
			continue
		}
		text := ""
		if start < at[0] {
			text = strings.TrimSpace(e.text[start:at[0]] + strings.Trim(e.text[at[0]:at[1]], ".!; "))
		}
		if text != "" && !strings.HasSuffix(text, "?") && len(text) <= maxEntryBytes {
			all = append(all, sentence{leadIn().ReplaceAllString(text, ""), e.lineAt(start)})
		}
		start = at[1]
	}
	return all
}

func inSentence(text string) (d Definition, ok bool) {
	define := func(term, words string, explicit bool) (Definition, bool) {
		term, names := termOf(term)
		return Definition{Term: term, Names: slices.Concat(names, d.Names), Words: words, Explicit: explicit || len(d.Names) > 0, SameWord: d.SameWord}, term != ""
	}
	if m := aside().FindStringSubmatch(text); m != nil && !defining().MatchString(m[1]) {
		if !defining().MatchString("x "+m[4]) || !restated().MatchString(m[4]) {
			d.SameWord = true
			return define(m[2]+m[3], m[1], true)
		}
		text, d.Names = m[1]+" "+m[4], namesIn(m[2]+m[3])
	}
	for _, opening := range openings {
		if m := opening.FindStringSubmatch(text); m != nil {
			return define(m[1], m[2], true)
		}
	}
	if m := adjective().FindStringSubmatch(text); m != nil {
		if noun, _ := termOf(m[1]); noun != "" {
			return define(m[2], m[1]+" where "+m[3], true)
		}
	}
	if m := called().FindStringSubmatch(text); m != nil {
		d.SameWord = true
		return define(m[2], m[1], true)
	}
	if m := weCall().FindStringSubmatch(text); m != nil {
		return define(m[2]+m[3], m[1], true)
	}
	m := defining().FindStringSubmatch(text)
	if e := labelled(text); strings.Contains(text, "=") && e.label != "" {
		return define(e.label, e.text, true)
	} else if m == nil {
		return d, false
	}
	d.SameWord = m[2] != ""
	return define(m[1], m[4], m[2]+m[3] != "")
}

// termOf parts "Revenue or turnover (rev)" into a term and its other names. It gives "" for what is no term.
func termOf(text string) (term string, names []string) {
	if len(text) > 4*maxTermBytes {
		return "", nil
	}
	text = strings.TrimSpace(text)
	if m := brackets().FindStringSubmatch(text); m != nil {
		// Any other remark, such as "(net)" or "(in $)", is no name.
		if text = text[:len(text)-len(m[0])]; nameIntro().MatchString(m[1]) || initials(m[1], text) || initials(text, m[1]) {
			names = namesIn(m[1])
		}
	}
	parts := nameGap().Split(text, -1)
	own := namesIn(text)
	if len(own) != len(parts) {
		return "", nil
	}
	return own[0], slices.Concat(own[1:], names)
}

// initials reports whether short is in capitals, and starts as long does.
func initials(short, long string) bool {
	return len(short) > 1 && long != "" && short == strings.ToUpper(short) && strings.EqualFold(short[:1], long[:1])
}

func namesIn(text string) (names []string) {
	for _, name := range nameGap().Split(text, -1) {
		name = termIntro().ReplaceAllString(nameIntro().ReplaceAllString(name, ""), "")
		name = strings.Trim(name, `"' .`)
		words := strings.Fields(strings.ToLower(name))
		if len(words) <= maxTermWords && len(name) <= maxTermBytes && strings.ContainsFunc(name, unicode.IsLetter) && !strings.ContainsAny(name, `:="()<>|`) &&
			!strings.ContainsFunc(name, unicode.IsControl) && !slices.ContainsFunc(words, func(w string) bool { return slices.Contains(noTerm, w) }) {
			names = append(names, name)
		}
	}
	return names
}
