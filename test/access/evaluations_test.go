package access_test

// evaluate confirms a set of one question, and waits for its run.
func (u user) evaluate(set, question string) {
	u.do("question_set.put", `{"name": %q, "questions": [{"text": %q}]}`, set, question)
	u.do("question_set.confirm", `{"name": %q}`, set)
}
