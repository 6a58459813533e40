//go:build faults && linux

package faults

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/lab"
	"github.com/moot/moot/test/harness"
)

func TestTheDoctorAndARotationUnderOneWayBlocks(t *testing.T) {
	l := lab.Start(t, 3)
	leader := l.Leader()
	a, b := l.Others(leader)[0], l.Others(leader)[1]
	c := l.Client(a)
	defer c.Close()

	// The node that is asked can examine b only through the leader.
	l.BlockOpening("tcp", a, b)
	l.BlockOpening("udp", b, leader)
	d := harness.Must(c.SwarmDoctor(t.Context(), contracts.Empty{}))(t)
	if d.Outcome != contracts.CheckFault || len(d.Members) != 3 {
		t.Fatalf("the diagnosis is %+v", d)
	}
	for _, m := range d.Members {
		for _, from := range l.Hosts() {
			tcp := from.Name != m.Name && (from != a || m.Name != b.Name)
			udp := from.Name != m.Name && (from != b || m.Name != leader.Name)
			if slices.Contains(m.ReachedOverTCP, from.Name) != tcp || slices.Contains(m.ReachedOverUDP, from.Name) != udp {
				t.Errorf("from %s to %+v: want TCP %t and UDP %t", from, m, tcp, udp)
			}
		}
	}

	// To go on without b, which runs, would cut it off.
	if _, err := c.KeysRotate(t.Context(), contracts.Empty{}); !errors.Is(err, contracts.ErrConflict) {
		t.Errorf("a rotation that cannot reach a live member: %v", err)
	}

	// One that misses a rotation in a partition gets the key without a restart.
	l.Mend()
	l.Split(b)
	rotated := harness.Must(c.KeysRotate(t.Context(), contracts.Empty{}))(t)
	if !slices.Equal(rotated.Absent, []string{b.Name}) {
		t.Errorf("the rotation gave %+v", rotated)
	}
	l.Mend()
	l.AwaitHealth()
	harness.Eventually(t, "one key, and no fault", func() error {
		d := lab.Do(l, contracts.SwarmDoctor, contracts.Empty{})
		if d.Outcome == contracts.CheckFault || slices.ContainsFunc(d.Members, func(m contracts.ExaminedMember) bool { return m.KeyID != rotated.KeyID }) {
			return fmt.Errorf("the diagnosis is %+v", d)
		}
		return nil
	})
}
