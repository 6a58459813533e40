package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// ConceptList lists the concepts, each with its tier and whether answers use it.
func (c *Client) ConceptList(ctx context.Context, in contracts.ListConcepts, opts ...Option) (contracts.Page[contracts.KnownConcept], error) {
	return Do(ctx, c, contracts.ConceptList, in, opts...)
}

// ConceptGet gives a result whose payload is a [contracts.ConceptDetail].
func (c *Client) ConceptGet(ctx context.Context, in contracts.GetConcept, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.ConceptGet, in, opts...)
}

// ConceptQuestions gives a result whose payload is [contracts.OpenQuestions].
func (c *Client) ConceptQuestions(ctx context.Context, in contracts.ListConceptQuestions, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.ConceptQuestions, in, opts...)
}

// ConceptDefine says what a word means. Words that fit no table are no error: the
// result is failed. Otherwise its payload is a [contracts.ConceptOutcome].
func (c *Client) ConceptDefine(ctx context.Context, in contracts.DefineConcept, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.ConceptDefine, in, opts...)
}

// ConceptApply makes several changes to concepts, all or none.
func (c *Client) ConceptApply(ctx context.Context, in contracts.ApplyConcepts, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.ConceptApply, in, opts...)
}

// ConceptPrecheck changes nothing, and gives a result whose payload is a [contracts.Precheck].
func (c *Client) ConceptPrecheck(ctx context.Context, in contracts.PrecheckConcept, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.ConceptPrecheck, in, opts...)
}

// ConceptResolve picks one of a concept's rival meanings.
func (c *Client) ConceptResolve(ctx context.Context, in contracts.ResolveConcept, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.ConceptResolve, in, opts...)
}

// ConceptRevert brings back an earlier version of a concept.
func (c *Client) ConceptRevert(ctx context.Context, in contracts.RevertConcept, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.ConceptRevert, in, opts...)
}
