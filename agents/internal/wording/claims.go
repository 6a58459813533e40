package wording

import (
	"errors"
	"fmt"
	"slices"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/choose"
)

func (t tokens) has(words string) bool {
	return slices.ContainsFunc(t, func(w token) bool { return among(w.lower, words) })
}

func (r *reading) says(at spot) bool {
	return slices.ContainsFunc(r.mentions, func(m mention) bool { return slices.Contains(m.cells, at) })
}

// checkAnswer refuses a sentence that lacks what was asked for.
func (r *reading) checkAnswer() error {
	rows, t := r.result.Rows, r.tokens
	switch {
	case len(rows) == 0 || len(rows) == 1 && r.blank():
		if !t.has(nothings) {
			return errors.New("the sentence does not say that there is no value")
		}
	case len(rows) == 1 && len(rows[0]) == 1 && rows[0][0].Kind == calculator.YesNo:
		right, wrong := r.cell(0, 0), choose.Either(rows[0][0].Text == "true", "no", "yes")
		if t.at(0) != right || slices.ContainsFunc(r.others, func(i int) bool { return t.at(i) == wrong }) {
			return fmt.Errorf("the answer is %s, and the sentence must start with that and keep to it", right)
		}
	case len(rows) == 1:
		needed := r.labels
		if r.selection() == "" {
			needed = slices.Concat(r.labels, r.values)
		}
		for _, c := range needed {
			isZero := rows[0][c].Text == "0" && len(rows[0]) == 1 && t.has("no none")
			if c < shownColumns && !r.says(spot{0, c}) && !isZero {
				return fmt.Errorf("the sentence does not give the answer, %s", r.cell(0, c))
			}
		}
	case len(r.mentions) == 0:
		return errors.New("the sentence gives nothing of the result")
	case r.plan.Limit > 0:
		for _, m := range r.mentions {
			if slices.ContainsFunc(m.cells, func(at spot) bool { return at.row == 0 }) {
				return nil
			} else if !m.free {
				break
			}
		}
		return fmt.Errorf("the ranking starts with %s, and the sentence does not", r.cell(0, r.labels[0]))
	}
	return nil
}

// checkClaims refuses a sentence that speaks of another calculation, or drops a negation.
func (r *reading) checkClaims() error {
	denies := r.blank() || r.result.Rows[0][0].Kind == calculator.YesNo && r.result.Rows[0][0].Text == "false"
	for _, i := range r.others {
		word := r.tokens.at(i)
		if r.tokens.at(i-1) == "at" || among(word, "first last") || denies && among(word, negations) {
			continue
		}
		for _, kind := range claims {
			if among(word, kind) && !r.template.has(kind) {
				return fmt.Errorf("the plan does not bear out the word %q", choose.Either(word == "t", "not", word))
			}
		}
	}
	if where := r.plan.Where; where != nil && tokenize(r.condition(*where, false)).has("not") && !r.tokens.has(negations+" no other besides apart") {
		return errors.New("the sentence drops a negation of the plan")
	}
	return nil
}

// checkRows cuts the mentions into runs that each speak of one row, and refuses
// a sentence that cannot be cut so. A value needs its row's labels in its run.
func (r *reading) checkRows() error {
	if len(r.result.Rows) < 2 {
		return nil
	}
	reached := make([]bool, len(r.mentions)+1)
	reached[0] = true
	furthest := 0
	for i, m := range r.mentions {
		if !reached[i] {
			continue
		}
		furthest, reached[i+1] = i, reached[i+1] || m.free
		tried := map[int]bool{}
		for _, cell := range m.cells {
			if !tried[cell.row] {
				tried[cell.row] = true
				r.extend(i, cell.row, reached)
			}
		}
	}
	if !reached[len(r.mentions)] {
		m := r.mentions[furthest]
		return fmt.Errorf("%s does not stand beside the name of its own row", r.tokens[m.start:m.end])
	}
	return nil
}

// extend marks where a run about one row can end, if it starts at a mention.
func (r *reading) extend(start, row int, reached []bool) {
	var taken []int
	untaken := func(c int) bool { return !slices.Contains(taken, c) }
	isValue := func(c int) bool { return slices.Contains(r.values, c) }
	isLabel := func(at spot) bool { return !isValue(at.column) }
	columns := slices.Concat(r.labels, r.values)
	for i := start; i < len(r.mentions); i++ {
		m := r.mentions[i]
		// A value that comes before its name must be in the same clause, or it would be read with the name before.
		if i > start && start > 0 && !slices.ContainsFunc(taken, func(c int) bool { return !isValue(c) }) &&
			r.tokens[r.mentions[i-1].end:m.start].has(", ; . ) and but while whereas") {
			return
		}
		next := slices.IndexFunc(columns, func(c int) bool { return untaken(c) && slices.Contains(m.cells, spot{row, c}) })
		if next >= 0 {
			taken = append(taken, columns[next])
		} else if !m.free || !isWord(r.tokens.at(m.start)) && slices.ContainsFunc(m.cells, isLabel) {
			return
		}
		if !slices.ContainsFunc(r.labels, untaken) || len(taken) == 1 && !isValue(taken[0]) {
			reached[i+1] = true
		}
	}
}
