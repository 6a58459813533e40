package contracts

import (
	"strings"
	"testing"
)

func TestBadNeedsAndBidsAreRefusedWithTheCause(t *testing.T) {
	for _, bad := range []struct {
		op          *Operation
		input, says string
	}{
		{TaskSubmit.Operation, `{"request_type": "a", "needs": {"gpu": 1}}`, `unknown field "needs.gpu"`},
		{TaskSubmit.Operation, `{"request_type": "a", "needs": {"resources": {"gpu": -1}}}`, "from 0"},
		{TaskSubmit.Operation, `{"request_type": "a", "needs": {"resources": {"gpu": 0.5}}}`, "whole number"},
		{TaskSubmit.Operation, `{"request_type": "a", "needs": {"resources": {"gpu-mem": 1, "GPU.mem": 1}}}`, "MOOT_RESOURCE_GPU_MEM"},
		{TaskSubmit.Operation, `{"request_type": "a", "needs": {"labels": {"": "x"}}}`, "missing"},
		{TaskSubmit.Operation, `{"request_type": "a", "bidding": "2d"}`, "1ms to 1d"},
		{TaskBid.Operation, `{"request_id": "a"}`, "cost is missing"},
		{TaskBid.Operation, `{"request_id": "a", "cost": "NaN"}`, "give a number"},
		{TaskBid.Operation, `{"request_id": "a", "cost": 1e999999999}`, "give a number"},
		{TaskBid.Operation, `{"request_id": "a", "cost": [1]}`, "give a number"},
	} {
		if _, err := bad.op.Decode([]byte(bad.input)); err == nil || !strings.Contains(err.Error(), bad.says) {
			t.Errorf("%s gave %v, want %s", bad.input, err, bad.says)
		}
	}
}
