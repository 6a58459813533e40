package moot_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moot/moot"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestTheDoctorFindsRealFaults(t *testing.T) {
	var ahead atomic.Int64
	clock := func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	cfg := local(t)
	cfg.Name, cfg.NoAgents = "ash", true
	ash := start(t, cfg)
	c := owner(t, ash)
	join := func(name string, change func(*moot.Config)) *moot.Node {
		cfg := local(t)
		cfg.Name, cfg.NoAgents, cfg.Invite = name, true, must(c.InviteCreate(t.Context(), contracts.CreateInvite{}))(t).Invite
		change(&cfg)
		return start(t, cfg)
	}
	birch := join("birch", func(cfg *moot.Config) { cfg.Clock = clock })
	cedar := join("cedar", func(*moot.Config) {})
	status := func() contracts.Status { return must(c.SwarmStatus(t.Context(), contracts.GetStatus{}))(t) }
	harness.Eventually(t, "three voters", func() error {
		if s := status(); s.FailuresTolerated != 1 {
			return fmt.Errorf("%+v", s)
		}
		return nil
	})
	// A busy machine may add warnings, so only faults are compared.
	finds := func(t *testing.T, want string) contracts.Diagnosis {
		t.Helper()
		d := must(c.SwarmDoctor(t.Context(), contracts.Empty{}))(t)
		var faults []string
		for _, check := range d.Checks {
			if check.Outcome == contracts.CheckFault {
				faults = append(faults, check.Topic+"/"+check.Member)
			}
		}
		if got := strings.Join(faults, " "); got != want || (d.Outcome == contracts.CheckFault) != (want != "") {
			t.Fatalf("the faults are %q, want %q: %+v", got, want, d)
		}
		return d
	}

	t.Run("none, and it writes nothing", func(t *testing.T) {
		var d contracts.Diagnosis
		// The swarm's last changes may still be on their way at first.
		harness.Eventually(t, "an examination without a write", func() error {
			before := status().Members[0].AppliedIndex
			if d = finds(t, ""); status().Members[0].AppliedIndex != before {
				return fmt.Errorf("the log has grown from %d", before)
			}
			return nil
		})
		m, others := d.Members[1], []string{"ash", "cedar"}
		if !slices.Equal(m.ReachedOverTCP, others) || !slices.Equal(m.ReachedOverUDP, others) || m.SyncMs <= 0 || m.FreeBytes == 0 {
			t.Errorf("birch is %+v", m)
		}
	})
	t.Run("a clock that is years off, and the certificate that follows it", func(t *testing.T) {
		defer ahead.Store(0)
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(must(moot.FindLocal(birch.DataDir()))(t).CA)
		browser := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, Time: clock}, DisableKeepAlives: true}}
		for _, years := range []int64{3, -20} {
			ahead.Store(years * int64(365*24*time.Hour))
			// The examination is by new connections, so the cluster port still admits it.
			if d := finds(t, "clocks/birch"); (d.Members[1].ClockAheadMs > 0) != (years > 0) {
				t.Errorf("birch is %+v", d.Members[1])
			}
			response, err := browser.Get(strings.Replace(birch.URL(), "http:", "https:", 1) + "/healthz")
			if err != nil {
				t.Fatal(err)
			}
			if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
				t.Error(response.Status)
			}
		}
	})
	t.Run("a low disk", func(t *testing.T) {
		dirk := join("dirk", func(cfg *moot.Config) { cfg.Replica, cfg.DiskReserve = true, 1<<60 })
		finds(t, "disks/dirk")
		must(c.SwarmRemove(t.Context(), contracts.RemoveMember{Name: dirk.Name()}))(t)
	})
	t.Run("a stopped node", func(t *testing.T) {
		must(0, cedar.Close())(t)
		finds(t, "ports/cedar")
	})
	t.Run("no quorum", func(t *testing.T) {
		must(0, birch.Close())(t)
		finds(t, "quorum/ ports/birch ports/cedar")
	})
}
