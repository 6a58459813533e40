package mcp

import (
	"github.com/moot/moot/contracts"
)

func askQuestion(c *call) (contracts.Output, error) {
	if _, err := c.args.limitWait(maxWait); err != nil {
		return nil, err
	}
	out, err := askOrFollow(c)
	if err != nil {
		return nil, err
	}
	switch {
	case out.State == contracts.TaskWaiting:
		c.nextStep = "The question can be read in several ways. Call question_ask with only result.request_id, and one of result.result_payload.options as answer."
	case !out.State.Finished():
		out.Result.Reason = "the wait ran out, and the work goes on"
		c.nextStep = "There is no answer yet. To go on waiting, call question_ask with only result.request_id."
	case out.Result.Reason == contracts.ReasonDeclined:
		c.nextStep = "It was not answered, and result.result_payload.answer says why. The payload has any unknown_words, and the tables that are available: ask in their terms. If there are none, tell your user."
	}
	return out, nil
}

func askOrFollow(c *call) (*contracts.OneResult, error) {
	if !c.args.has("request_id") {
		if c.args.hasValue("answer") {
			return nil, contracts.ErrInvalid.Errorf("answer is for a question that waits: give its request_id, and no text")
		}
		delete(c.args, "request_id")
		delete(c.args, "answer")
		return do(c, contracts.QuestionAsk, c.args)
	}
	get, err := c.args.only([]string{"request_id", "wait"}, "answer", "thread_id", "table")
	if err != nil {
		return nil, err
	}
	if c.args.hasValue("answer") {
		if err := answerQuestion(c); err != nil {
			return nil, err
		}
	}
	out, err := do(c, contracts.QuestionGet, get)
	if err != nil && c.args.hasValue("answer") {
		c.nextStep = "Your answer was taken. For the result, call question_ask with only the request_id."
	}
	return out, err
}

func answerQuestion(c *call) error {
	if c.teaches {
		c.nextStep = "Ask again in words that leave no doubt. Or have your user answer the choice, and then call question_ask with only the request_id."
		return contracts.ErrDenied.Errorf("this is the token of a person whose answer can confirm knowledge, which no tool does: to answer choices, connect with an agent's token")
	}
	// Only a question passes this, and so no other task is answered here.
	if _, err := do(c, contracts.QuestionGet, arguments{"request_id": c.args["request_id"]}); err != nil {
		return err
	}
	_, err := do(c, contracts.ChoiceAnswer, arguments{"request_id": c.args["request_id"], "answer": c.args["answer"]})
	return err
}
