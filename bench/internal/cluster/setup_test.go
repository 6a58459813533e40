package cluster

import (
	"reflect"
	"testing"
)

func TestASetupPlacesWorkersAroundTheLeader(t *testing.T) {
	for setup, want := range map[Setup]Plan{
		"leader/1/a":       {64, 1, []int{2}, "a"},
		"leader/each/a":    {64, 64, []int{2}, "a"},
		"followers/2/b":    {64, 4, []int{0, 1}, "b"},
		"spread/1/a":       {64, 3, []int{2, 0, 1}, "a"},
		"spread/100/fetch": {64, 64, []int{2, 0, 1}, "fetch"},
	} {
		if got, err := setup.Plan(64, 3, 2); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v: %v", setup, got, err)
		}
	}
	for _, setup := range []Setup{"", "leader", "near/1/a", "leader/0/a", "leader/many/a"} {
		if _, err := setup.Plan(64, 3, 2); err == nil {
			t.Errorf("%q passes", setup)
		}
	}
}
