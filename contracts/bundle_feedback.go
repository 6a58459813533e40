package contracts

import (
	"cmp"
	"slices"
	"time"
)

// BundleQuestionSet is a question set, without its evaluations.
type BundleQuestionSet struct {
	Name        string        `json:"name" help:"Its name."`
	Version     uint64        `json:"version" help:"Its version."`
	DataTypes   DataTypes     `json:"data_types,omitzero" help:"Those that an account must be allowed to see it."`
	Questions   []SetQuestion `json:"questions" help:"The questions, with the answers that were taken at confirmation."`
	UpdatedBy   string        `json:"updated_by" help:"The account that stored it."`
	UpdatedAt   time.Time     `json:"updated_at" help:"When it did."`
	ConfirmedBy string        `json:"confirmed_by,omitzero" help:"The person who confirmed it."`
	ConfirmedAt time.Time     `json:"confirmed_at,omitzero" help:"When they did."`
}

func (s *BundleQuestionSet) check() error {
	// Taken answers do not count towards a set's size.
	given := slices.Clone(s.Questions)
	for i, q := range given {
		if q.Taken {
			given[i] = SetQuestion{Text: q.Text, Table: q.Table}
		}
	}
	err := cmp.Or((&PutQuestionSet{Name: s.Name, Questions: given}).prepare(), s.DataTypes.check(), checkVersion(s.Version),
		CheckName("updated_by", s.UpdatedBy), optionalName("confirmed_by", s.ConfirmedBy))
	for i := range s.Questions {
		err = cmp.Or(err, s.Questions[i].check())
	}
	return err
}

// BundleMarks is what feedback has said of the rows of one calculation.
type BundleMarks struct {
	Calculation string      `json:"calculation" help:"The name of a plan on certain versions of its tables."`
	DataTypes   DataTypes   `json:"data_types,omitzero" help:"Those of its tables."`
	Rows        []MarkedRow `json:"rows" help:"The rows."`
}

func (m *BundleMarks) check() error {
	if len(m.Rows) == 0 || len(m.Rows) > MaxMarkedRows {
		return ErrInvalid.Errorf("rows has %d: give 1 to %d", len(m.Rows), MaxMarkedRows)
	}
	err := cmp.Or(CheckName("calculation", m.Calculation), m.DataTypes.check())
	for _, r := range m.Rows {
		if r.Row < 1 {
			return ErrInvalid.Errorf("row is %d: count rows from 1", r.Row)
		}
		err = cmp.Or(err, CheckName("table", r.Table), CheckName("by", r.By), checkChoice("mark", r.Mark, RowIncluded, RowExcluded, RowConfirmed))
	}
	return err
}
