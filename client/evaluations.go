package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// QuestionSetPut stores a set of questions with their expected answers.
func (c *Client) QuestionSetPut(ctx context.Context, in contracts.PutQuestionSet, opts ...Option) (contracts.OneQuestionSet, error) {
	return Do(ctx, c, contracts.QuestionSetPut, in, opts...)
}

// QuestionSetConfirm confirms a question set, and waits for its first run.
func (c *Client) QuestionSetConfirm(ctx context.Context, in contracts.ConfirmQuestionSet, opts ...Option) (contracts.OneQuestionSet, error) {
	return Do(ctx, c, contracts.QuestionSetConfirm, in, opts...)
}

// QuestionSetGet shows a question set.
func (c *Client) QuestionSetGet(ctx context.Context, in contracts.GetQuestionSet, opts ...Option) (contracts.OneQuestionSet, error) {
	return Do(ctx, c, contracts.QuestionSetGet, in, opts...)
}

// QuestionSetList lists the question sets, without their questions.
func (c *Client) QuestionSetList(ctx context.Context, in contracts.ListQuestionSets, opts ...Option) (contracts.Page[contracts.QuestionSet], error) {
	return Do(ctx, c, contracts.QuestionSetList, in, opts...)
}

// QuestionSetDelete deletes a question set, with its evaluations.
func (c *Client) QuestionSetDelete(ctx context.Context, in contracts.DeleteQuestionSet, opts ...Option) (contracts.Empty, error) {
	return Do(ctx, c, contracts.QuestionSetDelete, in, opts...)
}

// EvaluationRun runs confirmed question sets, and waits. The result's payload is
// a [contracts.EvaluationOutcome].
func (c *Client) EvaluationRun(ctx context.Context, in contracts.RunEvaluation, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.EvaluationRun, in, opts...)
}

// EvaluationGet shows a run of a question set.
func (c *Client) EvaluationGet(ctx context.Context, in contracts.GetRun, opts ...Option) (contracts.OneEvaluation, error) {
	return Do(ctx, c, contracts.EvaluationGet, in, opts...)
}

// EvaluationList lists the runs of question sets, newest first.
func (c *Client) EvaluationList(ctx context.Context, in contracts.ListRuns, opts ...Option) (contracts.Page[contracts.Run[contracts.Evaluation]], error) {
	return Do(ctx, c, contracts.EvaluationList, in, opts...)
}

// SuggestionList lists the suggested questions, the most interesting first.
func (c *Client) SuggestionList(ctx context.Context, in contracts.ListSuggestions, opts ...Option) (contracts.Page[contracts.Suggestion], error) {
	return Do(ctx, c, contracts.SuggestionList, in, opts...)
}
