package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func watch(t *testing.T, c *client.Client, name string, every time.Duration) contracts.Schedule {
	t.Helper()
	return must(c.SchedulePut(t.Context(), contracts.PutSchedule{
		Name: name, Subject: name + "-agent", Trigger: contracts.TriggerCron, ExpectedInterval: contracts.Duration(every), RequestType: name,
	}))(t).Schedule
}

func findingsOf(t *testing.T, c *client.Client, schedule string) []contracts.Finding {
	t.Helper()
	return must(c.FindingList(t.Context(), contracts.ListFindings{Schedule: schedule}))(t).Items
}

// pingAt calls a ping URL's path on a node, with no token.
func pingAt(t *testing.T, n *harness.Node, method, url string, body []byte) int {
	t.Helper()
	_, rest, _ := strings.Cut(url, contracts.PingPath)
	resp, err := http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), method, n.URL()+contracts.PingPath+rest, bytes.NewReader(body)))(t))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode
}

// alerts waits for n webhooks, and gives their findings by schedule.
func alerts(r *receiver, n int) map[string]contracts.Finding {
	r.t.Helper()
	all := map[string]contracts.Finding{}
	for _, p := range r.awaitDelivered(n) {
		var event struct{ Payload contracts.Finding }
		if err := json.Unmarshal(p.body, &event); err != nil {
			r.t.Fatal(err)
		}
		all[event.Payload.Schedule] = event.Payload
	}
	return all
}

func passes(t *testing.T, moment time.Time) {
	t.Helper()
	harness.Eventually(t, "a time to pass", func() error {
		if left := time.Until(moment); left > 0 {
			return fmt.Errorf("%v are left", left)
		}
		return nil
	})
}

func TestSilentAgents(t *testing.T) {
	t.Parallel()
	flags := []string{"--allow-private-targets"}
	ctx, s := t.Context(), harness.New(t)
	s.NewNode().Start(flags...)
	s.Token = s.Nodes[0].OwnerToken()
	s.Join(flags...)
	s.Join(flags...)
	s.AwaitVoters(3)
	c := s.Client()
	r := subscribe(t, c, "finding.reported", "").listen(accept)
	daily := watch(t, c, "daily", 24*time.Hour)
	missesAt := func() time.Time {
		return must(c.ScheduleGet(ctx, contracts.GetSchedule{Name: "daily"}))(t).Schedule.MissesAt
	}

	t.Run("each gives one finding and one webhook, with nobody reading, across an election", func(t *testing.T) {
		must(c.GateSet(ctx, contracts.SetGate{AllowSelf: true}))(t)
		leader, others := s.Leader()
		pingAt(t, others[0], http.MethodGet, watch(t, c, "silent", time.Second).PingURL, nil)
		watch(t, c, "idle", time.Second)
		asked := must(c.ScheduleAsk(ctx, contracts.NameSchedule{Name: "idle"}))(t)
		approve(t, c, contracts.Approval{ID: asked.ApprovalID, PlanHash: asked.PlanHash}, 0)
		leader.Kill()
		// This one is fired all the time, and no agent takes its tasks.
		harness.Eventually(t, "both webhooks", func() error {
			if out := must(c.ScheduleFire(ctx, contracts.FireSchedule{Name: "idle", Slot: contracts.SlotAuto}))(t); out.OpStatus != contracts.OpDispatched {
				t.Fatalf("the fire gave %+v", out)
			}
			if sent := must(c.SubscriptionDeliveries(ctx, contracts.ListDeliveries{Name: r.name}))(t).Items; len(sent) < 2 {
				return fmt.Errorf("there are %d", len(sent))
			}
			return nil
		})
		sent := alerts(r, 2)
		leader.Start(flags...)
		passes(t, sent["silent"].OpenedAt.Add(2500*time.Millisecond)) // as long again as it took to miss
		for _, name := range []string{"silent", "idle"} {
			if found := findingsOf(t, c, name); len(found) != 1 || found[0] != sent[name] || found[0].Kind != contracts.FindingCadenceMiss {
				t.Errorf("%s has the findings %+v, and the webhook had %+v", name, found, sent[name])
			}
		}
		alerts(r, 2)
		if late := missesAt().Sub(daily.MissesAt); late <= 0 || late > 5*time.Minute+harness.Patience {
			t.Errorf("the election puts off the miss of a daily schedule by %v", late)
		}
	})

	t.Run("a swarm that was down counts from when it is back", func(t *testing.T) {
		const allowance = 3 * time.Second
		brief := watch(t, c, "brief", allowance/2)
		for _, n := range s.Nodes {
			n.Kill()
		}
		down := time.Now()
		passes(t, brief.MissesAt.Add(time.Second))
		back := time.Now()
		for _, n := range s.Nodes {
			n.Launch(append([]string{"node"}, flags...)...)
		}
		harness.Eventually(t, "the true miss", func() error {
			if len(findingsOf(t, c, "brief")) == 0 {
				return fmt.Errorf("there is no finding")
			}
			return nil
		})
		// On a machine so slow that it missed before the swarm was down, it was right to.
		if at := alerts(r, 3)["brief"].OpenedAt; at.After(down) && at.Before(back.Add(allowance)) {
			t.Errorf("the miss was reported %v after the swarm came back", at.Sub(back))
		}
		if late := missesAt().Sub(daily.MissesAt); late < back.Sub(down) || late > 5*time.Minute+2*harness.Patience {
			t.Errorf("the restart puts off the miss of a daily schedule by %v", late)
		}
	})
}

func TestPingURLs(t *testing.T) {
	t.Parallel()
	flags := []string{"--public-url", "https://moot.example/", "--log-level", "debug"}
	ctx, s := t.Context(), harness.New(t)
	s.NewNode().Start(flags...)
	s.Token = s.Nodes[0].OwnerToken()
	leader, replica := s.Nodes[0], s.Join(flags...)
	c := s.Client(replica)
	put := contracts.PutSchedule{Name: "job", Subject: "job", Trigger: contracts.TriggerCron, RequestPayload: json.RawMessage(`{"b":1.50,"a":"<\u00e9>"}`)}
	job := must(c.SchedulePut(ctx, put))(t).Schedule
	if !strings.HasPrefix(job.PingURL, "https://moot.example/ping/default/") || !bytes.Equal(job.RequestPayload, put.RequestPayload) {
		t.Fatalf("the schedule is %+v", job)
	}
	for _, step := range []struct {
		method, signal string
		body           []byte
		health         contracts.Health
	}{
		{"GET", "/start", nil, contracts.HealthOK},
		{"POST", "/fail", []byte("no JSON"), contracts.HealthFailed},
		{"HEAD", "", nil, contracts.HealthOK},
		{"POST", "/255", make([]byte, 3<<20), contracts.HealthFailed},
		{"GET", "/start/", nil, contracts.HealthFailed},
		{"POST", "/0?rid=1", nil, contracts.HealthOK},
	} {
		status := pingAt(t, replica, step.method, job.PingURL+step.signal, step.body)
		if got := must(c.ScheduleGet(ctx, contracts.GetSchedule{Name: "job"}))(t).Schedule; status != http.StatusOK || got.Health != step.health {
			t.Errorf("%s %s gave %d, and the health %s", step.method, step.signal, status, got.Health)
		}
	}

	fresh := must(c.ScheduleRotate(ctx, contracts.NameSchedule{Name: "job"}))(t).Schedule.PingURL
	applied := func() uint64 {
		return member(must(s.Client(leader).SwarmStatus(ctx, contracts.GetStatus{}))(t), leader.Name).AppliedIndex
	}
	before := applied()
	for url, want := range map[string]int{
		job.PingURL: 404, fresh[:len(fresh)-1] + "x": 404, fresh[:len(fresh)-32]: 404, strings.Replace(fresh, "/default/", "/ops/", 1): 404,
		contracts.PingPath: 404, fresh + "/256": 400, fresh + "/done": 400,
	} {
		if got := pingAt(t, replica, http.MethodGet, url, nil); got != want {
			t.Errorf("%s gave %d, want %d", url, got, want)
		}
	}
	stale := must(s.Client(leader).ScheduleList(ctx, contracts.ListSchedules{Stale: true}))(t).Items[0]
	if findingsOf(t, c, "job"); applied() != before || stale.PingURL != fresh {
		t.Errorf("the log went from %d to %d, and a stale list shows %q", before, applied(), stale.PingURL)
	}
	for _, n := range s.Nodes {
		if _, metrics := n.Get("/metrics"); strings.Contains(n.Output()+metrics, job.PingURL[len(job.PingURL)-32:]) {
			t.Errorf("the log or the metrics of %s have the secret", n.Name)
		}
	}

	// Nobody subscribes here, so it is the read that finds the miss.
	passes(t, watch(t, c, "unheard", time.Second).MissesAt)
	harness.Eventually(t, "a miss by GET", func() error {
		req := must(http.NewRequestWithContext(ctx, http.MethodGet, replica.URL()+"/v1/default/finding.list?open=true", nil))(t)
		req.Header.Set("Authorization", "Bearer "+s.Token)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		var page contracts.Page[contracts.Finding]
		if err := json.NewDecoder(resp.Body).Decode(&page); err != nil || len(page.Items) != 1 || page.Items[0].Schedule != "unheard" {
			return fmt.Errorf("got %+v, %w", page, err)
		}
		return nil
	})

	_, n := restored(t, backUp(t, s, leader))
	n.Start()
	if status := pingAt(t, n, http.MethodGet, fresh, nil); status != http.StatusOK {
		t.Errorf("the URL gives %d after a restore", status)
	}
}
