package moot_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// The calls wait in process, as a test cannot count on so many sockets.
func TestAnAccountGetsItsShareOfWaitingCallsAndLeavesRoomForOthers(t *testing.T) {
	const share = 24_000
	cfg := local(t)
	cfg.NoAgents = true // their parked claims would take a few of the places
	node := start(t, cfg)
	c, wait := owner(t, node), contracts.Duration(contracts.MaxWait)
	id := must(c.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: "never"}))(t).Task.Request.RequestID
	other := client.New(node.As(must(c.AgentCreate(t.Context(), contracts.CreateAgent{Name: "bot"}))(t).Token), "")

	ctx, stop := context.WithCancel(t.Context())
	var waiting sync.WaitGroup
	defer waiting.Wait()
	defer stop()
	ended := make(chan error, share+1)
	for range share + 1 {
		waiting.Go(func() {
			_, err := c.TaskGet(ctx, contracts.GetTask{RequestID: id, Wait: wait})
			ended <- err
		})
	}
	if err := <-ended; !errors.Is(err, contracts.ErrOverloaded) {
		t.Fatal(err)
	}
	req := must(http.NewRequestWithContext(ctx, http.MethodPost, node.URL()+"/v1/default/task.claim", strings.NewReader(`{"types":["job"],"wait":"1m"}`)))(t)
	req.Header.Set("Authorization", "Bearer "+must(node.OwnerToken())(t))
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusTooManyRequests || resp.Header.Get("Retry-After") == "" {
		t.Errorf("%d %v", resp.StatusCode, resp.Header)
	}

	claim := contracts.ClaimTasks{Types: []string{"job"}, Wait: contracts.Duration(20 * time.Millisecond)}
	must(other.TaskClaim(ctx, claim))(t)
	must(c.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "job"}))(t)
	if got := must(c.TaskClaim(ctx, claim))(t); len(got.Tasks) != 1 || len(ended) != 0 {
		t.Errorf("a call with no need to wait gave %+v, and %d more were refused", got, len(ended))
	}
}
