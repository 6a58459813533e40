package learning

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

const (
	suspectsKept = 2000
	verdictNote  = "verdict:"
)

var suspects = newShelf[suspect](store.RejectedThings, suspectsKept) // by cause and name

// suspect is a thing whose answers were rejected. Its next version starts anew.
type suspect struct {
	version    uint64
	told       bool // by repeated_rejection
	complaints []complaint
}

func (s *suspect) Fields(c *store.Codec) {
	store.Uint(c, 1, &s.version)
	store.Bool(c, 2, &s.told)
	store.List(c, 3, &s.complaints)
}

type complaint struct {
	account, requestID, text string
	label                    contracts.DataTypes // of the question
}

func (r *complaint) Fields(c *store.Codec) {
	store.String(c, 1, &r.account)
	store.String(c, 2, &r.requestID)
	store.String(c, 3, &r.text)
	store.Strings(c, 4, (*[]string)(&r.label))
}

// thing is what a rejection is held against.
type thing struct {
	cause     contracts.RejectionCause
	name, key string
	version   uint64
}

func (t thing) row() string { return string(t.cause) + " " + t.name }

// things gives the concepts that an answer used, or else its question and its table.
func (a answer) things(subject string) (all []thing) {
	for _, item := range a.Knowledge {
		if strings.HasPrefix(item.Key, contracts.MeaningPrefix) {
			all = append(all, thing{contracts.CauseMeaning, item.Key, item.Key, item.Version})
		}
	}
	switch {
	case len(all) > 0:
		return all
	case len(a.Tables) == 0:
		return []thing{{contracts.CauseQuestion, subject, a.Text, 0}}
	}
	table := a.Tables[0]
	return []thing{{contracts.CauseQuestion, subject, cmp.Or(a.Text, table.Table), table.Version}, {contracts.CauseTable, table.Table, table.Table, table.Version}}
}

func recordFeedback(tx *store.Tx, c *ops.Call, in *contracts.RecordFeedback) (*store.Empty, error) {
	held := tasks.Held(tx, c)
	if !teaches(c, held) {
		return nil, contracts.ErrDenied.Errorf("feedback counts only from a person who may learn: ask an admin of the domain for the role learner")
	}
	q, err := tasks.Question(tx, c, in.Question)
	if err != nil {
		return nil, err
	}
	a := answerTo(tx, q)
	if in.Verdict != "" {
		judge(tx, c, held.Requester, q, a, in)
	}
	if in.Calculation != "" {
		err = mark(tx, held.Requester, a.label(tx, q), in)
	}
	return &store.Empty{}, err
}

var figureOfVerdict = map[contracts.Judgement]figure{contracts.JudgedRight: confirmations, contracts.JudgedWrong: rejections}

// judge puts a person's verdict on an answer in place of their last.
func judge(tx *store.Tx, c *ops.Call, person string, q *tasks.Asked, a answer, in *contracts.RecordFeedback) {
	was, label := contracts.Judgement(q.Note(verdictNote+person)), a.label(tx, q)
	if was == in.Verdict {
		return
	}
	q.SetNote(tx, verdictNote+person, string(in.Verdict))
	if count(tx, label, figureOfVerdict[in.Verdict], 1); was != "" {
		count(tx, label, figureOfVerdict[was], -1)
	}
	this := complaint{person, q.ID, a.Text, q.Label}
	// A question that is looked into takes its rejections away from its table.
	var settled []complaint
	if in.Verdict == contracts.JudgedRight {
		settled = []complaint{this}
	}
	for _, t := range a.things(in.Subject) {
		s := suspects.get(tx, t.row())
		if t.version < s.version || s.complaints == nil && settled != nil {
			continue
		} else if t.version > s.version {
			s = &suspect{version: t.version}
		}
		if !s.told {
			s.complaints = slices.DeleteFunc(append(s.complaints, this), func(r complaint) bool {
				return slices.ContainsFunc(settled, func(other complaint) bool { return r.account == other.account && r.requestID == other.requestID })
			})
		}
		if !s.told && len(s.complaints) >= contracts.RejectionThreshold {
			s.told = true
			s.report(tx, c, t, a, label)
		}
		if s.told && t.cause == contracts.CauseQuestion {
			settled = append(slices.Clone(s.complaints), this)
		}
		suspects.put(tx, t.row(), s)
	}
}

// report names only the questions that the work which follows may know of.
func (s *suspect) report(tx *store.Tx, c *ops.Call, t thing, a answer, label contracts.DataTypes) {
	var texts, ids []string
	for _, r := range s.complaints {
		if !c.Caller.Sees(r.label) {
			continue
		}
		if label, ids = label.With(r.label), latest(ids, r.requestID, len(s.complaints)); r.text != "" {
			texts = latest(texts, r.text, len(s.complaints))
		}
	}
	payload := ops.Object{}.Text("key", t.key).Text("cause", string(t.cause))
	if len(a.Tables) > 0 {
		payload = payload.Text("table", a.Tables[0].Table)
	}
	tell(tx, c, contracts.EventRepeatedRejection, payload.Number("count", int64(len(s.complaints))).Texts("questions", texts).Texts("request_ids", ids), label)
}
