// Package evaluations is the console's pages of how good the answers are:
// question sets, their runs, the quality figures, and people's feedback.
package evaluations

import (
	"embed"
	"html/template"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
	"github.com/moot/moot/internal/questions"
)

//go:embed *.html
var templates embed.FS

const (
	pageItems = 50
	// unannounced is how soon a page shows a run or a verdict, of which no event tells.
	unannounced = 3 * time.Second
)

// Area gives the pages.
func Area() site.Area {
	const menu = "evaluations"
	return site.Area{
		Templates: templates,
		Funcs:     template.FuncMap{"answerInWords": inWords, "percentOf": percentOf, "questionsAsCSV": questions.CSV},
		Pages: []site.Page{
			{Path: menu, Title: "Evaluations", Group: site.Data, Needs: contracts.QualityGet.Operation, Every: unannounced, Serve: listSets},
			{Path: "question-set", Under: menu, Needs: contracts.QuestionSetGet.Operation, Every: unannounced, Serve: showSet},
			{Path: "POST question-set", Needs: contracts.QuestionSetPut.Operation, Serve: putSet},
			{Path: "evaluation-runs", Title: "Runs", Under: menu, Needs: contracts.EvaluationList.Operation, Every: unannounced, Serve: listRuns},
			{Path: "evaluation", Under: menu, Needs: contracts.EvaluationGet.Operation, Serve: showRun},
			{Path: "POST evaluation", Needs: contracts.EvaluationRun.Operation, Serve: startRun},
			{Path: "quality", Title: "Quality", Under: menu, Needs: contracts.QualityGet.Operation, Every: unannounced, Serve: showQuality},
			{Path: "feedback", Title: "Feedback", Under: menu, Needs: contracts.FeedbackList.Operation, Every: unannounced, Serve: showFeedback},
		},
	}
}
