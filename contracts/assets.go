package contracts

import (
	"cmp"
	"strings"
	"time"
)

// The operations on what a swarm has for all its domains.
var (
	AssetAdopt = declare[AdoptAsset, OneAsset]("asset.adopt", write|swarmWide, MayAdoptAsset,
		"Adopt a formula or a prompt for all domains, or replace one.")
	AssetList = declare[ListAssets, Assets]("asset.list", read|swarmWide, MayUseSwarm,
		"List the formulas and prompts that hold in all domains.")
	AssetRemove = declare[RemoveAsset, OneAsset]("asset.remove", write|swarmWide|shrinks, MayAdoptAsset,
		"Remove an adopted formula or prompt.")
)

// AssetFormulas is asset.list for the built-in agents, which make no call on the swarm as a whole.
var AssetFormulas = grant(declare[Empty, Assets]("asset.formulas", read, MayBeBuiltin, "List the adopted formulas."))

// The entries about assets, in the swarm's ledger.
var (
	LedgerAssetAdopted = ledgerKind("asset_adopted", "A server admin adopted the subject for all domains. The detail has kind, version, text and any for.")
	LedgerAssetRemoved = ledgerKind("asset_removed", "A server admin removed the asset that is the subject.")
)

// Limits on assets. Each question reads them, and a model is paid by the word.
const (
	MaxFormulas     = 200
	MaxFormulaBytes = 500
	MaxPrompts      = 8
	MaxPromptBytes  = 2000
)

// AssetPrefix starts the key under which an answer names an adopted formula.
const AssetPrefix = "asset/"

// AssetKind says what an asset is.
type AssetKind string

// The kinds.
const (
	AssetFormula AssetKind = "formula"
	AssetPrompt  AssetKind = "prompt"
)

// PromptUse says to which of a model's instructions a prompt is added.
type PromptUse string

// The uses.
const (
	ForPlans   PromptUse = "plans"
	ForWording PromptUse = "wording"
)

// Asset is a formula or a prompt that holds in all domains.
type Asset struct {
	Kind      AssetKind `json:"kind" help:"formula or prompt."`
	Name      string    `json:"name" help:"Its name. A formula's is the term that questions use."`
	Text      string    `json:"text" help:"A formula's defining words, or the prompt."`
	For       PromptUse `json:"for,omitzero" help:"Of a prompt: plans or wording."`
	Version   uint64    `json:"version" help:"It is new with each change, and never repeats among the swarm's assets."`
	AdoptedBy string    `json:"adopted_by" help:"The server admin who adopted it."`
	AdoptedAt time.Time `json:"adopted_at" help:"When."`
}

// OneAsset is the output of operations on an asset.
type OneAsset struct {
	Asset Asset `json:"asset" help:"The asset."`
}

// Assets is a list that needs no pages.
type Assets struct {
	Assets []Asset `json:"assets" help:"The assets, by kind and name."`
}

// AdoptAsset is the input of asset.adopt.
type AdoptAsset struct {
	Kind AssetKind `json:"kind" help:"formula or prompt."`
	Name string    `json:"name" help:"Its name, in any case. A formula's is the term that questions use, such as revenue."`
	Text string    `json:"text" help:"A formula's defining words, such as: price times quantity. Or the prompt."`
	For  PromptUse `json:"for,omitzero" help:"Of a prompt: the model's instructions that it is added to, plans (the default) or wording."`
}

func (in *AdoptAsset) prepare() error {
	most := MaxFormulaBytes
	if in.Text = strings.TrimSpace(in.Text); in.Kind == AssetPrompt {
		in.For, most = cmp.Or(in.For, ForPlans), MaxPromptBytes
	}
	switch {
	case in.Text == "" || in.Kind == "":
		return ErrInvalid.Errorf(`kind or text is missing: give all of {"kind": "formula", "name": "revenue", "text": "price times quantity"}`)
	case len(in.Text) > most:
		return ErrTooLarge.Errorf("text has %d bytes, and may have %d: shorten it", len(in.Text), most)
	case in.Kind == AssetFormula && in.For != "":
		return ErrInvalid.Errorf("for is about a prompt: leave it out")
	}
	return cmp.Or(checkAsset(in.Kind, &in.Name), checkChoice("for", cmp.Or(in.For, ForPlans), ForPlans, ForWording))
}

func checkAsset(kind AssetKind, name *string) error {
	*name = strings.ToLower(strings.Join(strings.Fields(*name), " "))
	return cmp.Or(checkChoice("kind", kind, AssetFormula, AssetPrompt), CheckName("name", *name))
}

// ListAssets is the input of asset.list.
type ListAssets struct {
	Stale bool `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (*ListAssets) prepare() error { return nil }

// RemoveAsset is the input of asset.remove.
type RemoveAsset struct {
	Kind AssetKind `json:"kind" help:"formula or prompt."`
	Name string    `json:"name" help:"Its name."`
}

func (in *RemoveAsset) prepare() error { return checkAsset(in.Kind, &in.Name) }
