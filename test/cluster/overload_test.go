package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// overloaded waits until the owner's request is refused with 429, and says this.
func overloaded(t *testing.T, n *harness.Node, path, input, says string) {
	t.Helper()
	harness.Eventually(t, "429", func() error {
		ctx, stop := context.WithTimeout(t.Context(), harness.Patience)
		defer stop()
		req := must(http.NewRequestWithContext(ctx, http.MethodPost, n.URL()+path, strings.NewReader(input)))(t)
		req.Header.Set("Authorization", "Bearer "+n.OwnerToken())
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		body, _ := io.ReadAll(resp.Body)
		if resp.StatusCode != http.StatusTooManyRequests || resp.Header.Get("Retry-After") != "1" || !strings.Contains(string(body), says) {
			return fmt.Errorf("%d %v %.300q", resp.StatusCode, resp.Header, body)
		}
		return nil
	})
}

// No disk has this much free.
var hugeReserve = []string{"--disk-reserve", "4000000000"}

func TestAtTheReserveNothingGrowsAndTheBacklogIsWorkedOff(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), harness.Start(t, 1)
	n, c := s.Nodes[0], s.Client()
	submit(t, c, "job")
	unwanted := submit(t, c, "other")
	put(t, c, "k", "1")
	lock := acquire(t, c, "door")
	_, first := n.Post("/v1/default/state.put", `{"key":"once","value":1}`, "Idempotency-Key", "once")
	n.Stop()
	n.Start(hugeReserve...)

	if status, again := n.Post("/v1/default/state.put", `{"key":"once","value":1}`, "Idempotency-Key", "once"); status != http.StatusOK || again != first {
		t.Errorf("the repeat of a write that was done gave %s, and not %s", again, first)
	}
	overloaded(t, n, "/v1/default/task.submit", `{"request_type":"job"}`, "down to its reserve")
	overloaded(t, n, "/v1/default/state.put", `{"key":"k","value":2}`, "down to its reserve")
	n.AwaitMetric("moot_disk_low", 1)
	awaitProblem(t, n, "nothing new is stored")
	has(t, c, "k", "1")
	fence := must(c.TaskClaim(ctx, contracts.ClaimTasks{Types: []string{"job"}, Lease: anHour}))(t).Tasks[0].Fence
	must(c.LeaseRenew(ctx, contracts.RenewLease{Fence: fence}))(t)
	must(c.TaskComplete(ctx, contracts.CompleteTask{Fence: fence}))(t)
	must(c.LeaseRelease(ctx, contracts.ReleaseLease{Fence: lock}))(t)
	must(c.TaskCancel(ctx, contracts.CancelTask{RequestID: unwanted}))(t)
	must(c.StateDelete(ctx, contracts.DeleteState{Key: "k"}))(t)
	backUp(t, s, n)
	s.Invite(contracts.CreateInvite{})
	n.AwaitMetric(`moot_tasks{state="queued"}`, 0)

	n.Stop()
	n.Start()
	submit(t, c, "job")
}

func TestALeaderWithRoomRefusesGrowthWhenNoMajorityHasAny(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	leader := s.Nodes[0]
	low, roomy := s.Join(hugeReserve...), s.Join()
	s.AwaitVoters(3)
	awaitProblem(t, leader, "down to its reserve")
	submit(t, s.Client(), "job")
	roomy.Kill()
	overloaded(t, leader, "/v1/default/task.submit", `{"request_type":"job"}`, low.Name)
	roomy.Start()
	submit(t, s.Client(), "job")
}

func TestSlowClientsAreDroppedAndHoldUpNobody(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	head := "POST /v1/default/state.put HTTP/1.1\r\nHost: moot\r\nAuthorization: Bearer " + s.Token + "\r\n"
	var conns []net.Conn
	for _, sent := range []string{head + "Content-Length: 100\r\n\r\n{", head} {
		conn := must(net.Dial("tcp", s.Nodes[0].HTTP))(t)
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(harness.Patience))
		must(io.WriteString(conn, sent))(t)
		conns = append(conns, conn)
	}
	put(t, s.Client(), "k", "1")
	if line, err := bufio.NewReader(conns[0]).ReadString('\n'); !strings.Contains(line, "408") {
		t.Errorf("a stalled body got %q, %v", line, err)
	}
	for _, conn := range conns {
		if _, err := io.ReadAll(conn); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Error("a stalled connection stays open")
		}
	}
}
