package knowledge

import (
	"fmt"
	"testing"

	"github.com/moot/moot/contracts"
)

func TestEachEarlierVersionIsOfferedOnce(t *testing.T) {
	var changes contracts.Page[contracts.KnowledgeChange]
	for seq := uint64(9); seq > 0; seq-- {
		changes.Items = append(changes.Items, contracts.KnowledgeChange{Seq: seq, Version: (seq + 2) / 3})
	}
	var offered []uint64
	for _, step := range history(changes, 3).Items {
		if step.Reverts {
			offered = append(offered, step.Seq)
		}
	}
	if fmt.Sprint(offered) != "[6 3]" {
		t.Errorf("the steps %v bring a version back", offered)
	}
}
