package evaluations

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

func showQuality(v *site.Visit) error {
	quality, err := v.Client.QualityGet(v.Context(), contracts.GetQuality{})
	if err != nil {
		return err
	}
	return site.Render(v, "quality", struct {
		contracts.Quality
		Asked, Judged share
	}{quality, shareOf(quality.Answers, quality.Declines), shareOf(quality.Confirmations, quality.Rejections)})
}

// share has the fields of a report that its bar is drawn from.
type share struct{ Passed, Total int }

func shareOf(good, bad int64) share { return share{int(good), int(good + bad)} }

type feedbackView struct {
	Marks   contracts.Page[contracts.MarkedRows]
	Choices []contracts.Preference
}

func showFeedback(v *site.Visit) (err error) {
	var view feedbackView
	if view.Marks, err = v.Client.FeedbackList(v.Context(), contracts.ListFeedback{After: v.Query("after"), Limit: 20}); err != nil {
		return err
	}
	if v.Can(contracts.PreferenceList.Operation) {
		own, err := v.Client.PreferenceList(v.Context(), contracts.ListPreferences{Limit: contracts.MaxPreferences})
		if err != nil {
			return err
		}
		view.Choices = own.Items
	}
	return site.Render(v, "quality feedback", view)
}
