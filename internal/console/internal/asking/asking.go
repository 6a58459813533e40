// Package asking is the console's pages of questions: the conversation, an
// answer, and its evidence.
package asking

import (
	"embed"
	"encoding/json"
	"html/template"
	"strings"
	"unicode"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
	"github.com/moot/moot/internal/exact"
)

//go:embed *.html
var templates embed.FS

// outdating are the events after which an answer may be marked as outdated.
var outdating = []string{contracts.EventDataUpdated.Name(), contracts.EventKnowledgeChanged.Name()}

// Area gives the pages.
func Area() site.Area {
	ask, get, evidence := contracts.QuestionAsk.Operation, contracts.QuestionGet.Operation, contracts.EvidenceGet.Operation
	return site.Area{Templates: templates, Funcs: template.FuncMap{"askOption": option}, Pages: []site.Page{
		{Path: "ask", Title: "Ask", Group: site.Data, Needs: ask, Serve: showConversation},
		{Path: "POST ask", Under: "ask", Needs: ask, Serve: takeQuestion},
		{Path: "answer", Title: "Answer", Under: "ask", Needs: get, Serve: showAnswer},
		{Path: "answer.csv", Under: "ask", Needs: get, Serve: downloadAnswer},
		{Path: "evidence", Title: "Evidence", Under: "ask", Needs: evidence, Serve: showEvidence},
		{Path: "POST evidence", Under: "ask", Needs: evidence, Serve: markRows},
		{Path: "evidence.csv", Under: "ask", Needs: evidence, Serve: downloadEvidence},
	}}
}

// option quotes a text only if something in it could not be seen.
func option(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) || strings.TrimSpace(text) != text || text == "" {
		return exact.Quoted(text)
	}
	return text
}

// cellText gives an unknown value as an empty cell.
func cellText(value json.RawMessage) string {
	if string(value) == "null" {
		return ""
	}
	return site.Text(value)
}
