package contracts

import (
	"cmp"
	"strings"
)

// StructureRevert has a failed result if the table cannot be read as the earlier version says.
var StructureRevert = declareErrand[RevertStructure]("structure.revert", RequestRevertKnowledge, MayJudgeKnowledge,
	"Bring back an earlier version of what is known about a table, a column or a join.")

// RevertStructure is the input of structure.revert, and A6's payload of
// revert_knowledge. The result_payload is a [StructureOutcome].
type RevertStructure struct {
	Key     string    `json:"key" help:"The knowledge item, such as structure/column/orders/weight."`
	Version uint64    `json:"version,omitzero" help:"The version to bring back (the one before). With to, it is the current version that you have seen."`
	To      uint64    `json:"to,omitzero" help:"The version to bring back, only if the item is still at version."`
	Reason  string    `json:"reason,omitzero" help:"Why. It goes in the ledger."`
	Target  string    `json:"target,omitzero" help:"The agent that gets the request, which is A6, the structure agent."`
	Wait    *Duration `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m)."`
}

func (in *RevertStructure) prepare() error {
	switch in.Target = cmp.Or(in.Target, "A6"); {
	case !AgentStructure.answersTo(in.Target):
		return ErrInvalid.Errorf("target is %s, and structure is A6's: leave it out", quote(in.Target))
	case !strings.HasPrefix(in.Key, StructurePrefix):
		return ErrInvalid.Errorf(`key is %s, and A6's keys start with %s: give such as {"target": "A6", "key": "structure/column/orders/weight", "version": 1}`,
			quote(in.Key), StructurePrefix)
	case in.Version == 0:
		in.Version, in.To = in.To, 0
	}
	return cmp.Or(CheckName("key", in.Key), checkText("reason", in.Reason), checkErrandWait(&in.Wait))
}

func (in *RevertStructure) waitField() *Duration { return in.Wait }
func (in *RevertStructure) names() []string      { return []string{in.Key} }

// takesBackStructure reports a knowledge_changed after which a table may be read in another way than it is described.
func takesBackStructure(payload []byte) bool {
	if !strings.HasPrefix(payloadText(payload, "key"), StructurePrefix) {
		return false
	}
	change := Change(payloadText(payload, "change"))
	return change == ChangeReverted || change == ChangeResolved || Tier(payloadText(payload, "tier")) == TierRejected
}
