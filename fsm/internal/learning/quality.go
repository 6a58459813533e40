package learning

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// figures has a count for each figure and each label, so a caller gets the sum of what it may see.
var figures = store.DomainTable[store.Count](store.QualityFigures)

// figure is part of the stored format: add at the end.
type figure byte

const (
	answers figure = iota + 1
	declines
	choices
	confirmations
	rejections
	confirmedRows
	meaningChanges
	structureChanges
	confirmedReuses
	deliberationQuestions
	exploratoryQuestions
)

var figureOfEvent = map[string]figure{
	contracts.EventMeaningChanged.Name():       meaningChanges,
	contracts.EventStructureChanged.Name():     structureChanges,
	contracts.EventConfirmedReuse.Name():       confirmedReuses,
	contracts.EventDeliberationQuestion.Name(): deliberationQuestions,
	contracts.EventExploratoryQuestion.Name():  exploratoryQuestions,
}

func count(tx *store.Tx, label contracts.DataTypes, f figure, more int64) {
	if more == 0 {
		return
	}
	key := store.K().Byte(byte(f))
	for _, kind := range label {
		key = key.Str(kind)
	}
	// What is taken back may have been counted before a reset.
	figures.Put(tx, key, &store.Count{N: max(0, figures.GetOrZero(tx, key).N+more)})
}

func getQuality(tx *store.Tx, c *ops.Call, _ *contracts.GetQuality) (*contracts.Quality, error) {
	sums := map[figure]int64{}
	for key, n := range figures.Scan(tx, nil) {
		var label contracts.DataTypes
		f := figure(key.Byte())
		for key != "" {
			label = append(label, key.Str())
		}
		if c.Caller.Sees(label) {
			sums[f] += n.N
		}
	}
	return &contracts.Quality{
		Answers: sums[answers], Declines: sums[declines], Choices: sums[choices],
		Confirmations: sums[confirmations], Rejections: sums[rejections], ConfirmedRows: sums[confirmedRows],
		MeaningChanges: sums[meaningChanges], StructureChanges: sums[structureChanges], ConfirmedReuses: sums[confirmedReuses],
		DeliberationQuestions: sums[deliberationQuestions], ExploratoryQuestions: sums[exploratoryQuestions],
	}, nil
}
