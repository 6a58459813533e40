package cluster

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestBadInvitesAndStrangersAreTurnedAwayWithTheReason(t *testing.T) {
	t.Parallel()
	s, other := harness.Start(t, 1), harness.Start(t, 1)
	c := s.Client()
	good, revoked := s.Invite(contracts.CreateInvite{}), s.Invite(contracts.CreateInvite{})
	must(c.InviteRevoke(t.Context(), contracts.RevokeInvite{ID: revoked.ID}))(t)
	expired := s.Invite(contracts.CreateInvite{Expires: contracts.When{In: contracts.Duration(time.Millisecond)}})
	if len(good.Warnings) != 1 || !strings.Contains(good.Warnings[0], "other machines cannot reach") {
		t.Errorf("an invite on loopback warns %q", good.Warnings)
	}
	turnedAway := func(says string, args ...string) {
		t.Helper()
		n := s.NewNode()
		n.Launch(append([]string{"join"}, args...)...).Fails(says)
		if _, err := os.Stat(n.Dir); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%s: the folder was left behind", says)
		}
	}
	turnedAway("was revoked", revoked.Invite)
	turnedAway("expired at", expired.Invite)
	turnedAway("mistyped", good.Invite[:len(good.Invite)-3])
	turnedAway("cannot reach it at", good.Invite, "--advertise", harness.FreeAddr())

	stranger := other.Nodes[0]
	stranger.Stop()
	stranger.Launch("join", good.Invite).Fails("belongs to another swarm")
	if got := must(c.SwarmStatus(t.Context(), contracts.GetStatus{}))(t).Members; len(got) != 1 {
		t.Errorf("the members are %+v", got)
	}

	// Another swarm now listens where the invite points.
	s.Nodes[0].Stop()
	stranger.Cluster = s.Nodes[0].Cluster
	stranger.Start()
	turnedAway("another swarm", good.Invite)
}

func TestJoiningAgainIsHarmless(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	invite, n := s.Invite(contracts.CreateInvite{}), s.NewNode()
	for _, zone := range []string{"east", "west"} {
		n.Launch("join", invite.Invite, "--label", "zone="+zone, "--capacity", "gpu=2")
		n.AwaitReady()
		s.Await("the label", func(status contracts.Status) bool {
			m := member(status, n.Name)
			return len(status.Members) == 2 && m.Labels["zone"] == zone && m.Capacity["gpu"] == 2 && m.Role == contracts.MemberReplica
		})
		n.Stop()
		must(s.Client().InviteRevoke(t.Context(), contracts.RevokeInvite{ID: invite.ID}))(t)
	}
}

func TestALateJoinerCatchesUpFromASnapshot(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	first, c := s.Nodes[0], s.Client()
	put(t, c, "early", `"kept"`)
	filler := `"` + strings.Repeat("x", 1<<19) + `"`
	for i := 0; first.Metric("moot_log_first_index") <= 10; i++ {
		if i == 2000 {
			t.Fatal("the log is never trimmed")
		}
		put(t, c, fmt.Sprint("filler", i%8), filler)
	}
	late := s.Join()
	s.AwaitEqualStates()
	if late.Metric("moot_snapshot_index") == 0 {
		t.Error("the joiner has no snapshot")
	}
	harness.Eventually(t, "a successor", func() error {
		_, err := c.SwarmLeave(t.Context(), contracts.Empty{})
		return err
	})
	first.Wait()
	has(t, s.Client(late), "early", `"kept"`)
}

func foundTogether(t *testing.T, nodes int) (s *harness.Swarm, flags []string) {
	s = harness.New(t)
	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, []byte(moot.NewSecret()+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var peers []string
	for range nodes {
		peers = append(peers, s.NewNode().Cluster)
	}
	return s, []string{"node", "--secret-file", secret, "--peers", strings.Join(peers, ",")}
}

func TestPeersFoundOneSwarmOnlyOnceAllAreThere(t *testing.T) {
	t.Parallel()
	s, flags := foundTogether(t, 3)
	s.Nodes[0].Launch(flags...)
	s.Nodes[1].Launch(flags...)
	harness.Eventually(t, "the reason", func() error {
		if err := s.Nodes[0].Ready(); err == nil || !strings.Contains(err.Error(), "no answer yet from "+s.Nodes[2].Cluster+";") {
			return fmt.Errorf("readiness is %w", err)
		}
		return nil
	})
	doctor := harness.Run(t, nil, "doctor", "--data", s.Nodes[0].Dir)
	if doctor.Wait(); !strings.Contains(doctor.Output(), "no answer yet from") || strings.Contains(doctor.Output(), "about:blank") {
		t.Errorf("the doctor says:\n%s", doctor.Output())
	}
	s.Nodes[2].Launch(flags...)
	s.Nodes[2].AwaitReady()
	s.Token = s.Nodes[2].OwnerToken()
	old := member(s.AwaitVoters(3), "n1")
	put(t, s.Client(), "k", "1")

	// The same line brings back a node whose disk was lost.
	s.Nodes[0].Kill()
	if err := os.RemoveAll(s.Nodes[0].Dir); err != nil {
		t.Fatal(err)
	}
	s.Nodes[0].Launch(flags...)
	s.Nodes[0].AwaitReady()
	s.Await("the replacement", func(status contracts.Status) bool {
		m := member(status, "n1")
		return len(status.Members) == 3 && m.ID != old.ID && m.Role == contracts.MemberVoter
	})
	has(t, s.Client(s.Nodes[0]), "k", "1")
}

func TestPeersWithDifferentListsRefuseToFound(t *testing.T) {
	t.Parallel()
	s, flags := foundTogether(t, 2)
	s.Nodes[0].Launch(flags...)
	s.Nodes[1].Launch(append(flags[:4:4], flags[4]+","+harness.FreeAddr())...).Fails("give all the same list")
}
