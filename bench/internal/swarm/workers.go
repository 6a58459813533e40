package swarm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/moot/moot/bench/internal/cluster"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const taskType = "bench"

// Each claim follows a confirmed submit, so none needs to wait.
var errNoTask = errors.New("no task was given, though one is queued")

// Connect knows the styles "client", the Go client, and "http", a request for each call.
func (s *Swarm) Connect(_ context.Context, plan cluster.Plan) ([]cluster.Worker, func(), error) {
	workers := make([]cluster.Worker, plan.Workers)
	var closers []func()
	closeAll := func() {
		for _, each := range closers {
			each()
		}
	}
	for n := range plan.Connections {
		first := plan.Server(n)
		var newWorker func() cluster.Worker
		switch plan.Style {
		case "client":
			c, err := client.Dial(client.Config{Addrs: slices.Concat(s.urls[first:], s.urls[:first]), Token: s.token})
			if err != nil {
				closeAll()
				return nil, nil, err
			}
			closers = append(closers, func() { _ = c.Close() })
			newWorker = func() cluster.Worker { return &clientWorker{client: c} }
		case "http":
			via := &http.Transport{MaxConnsPerHost: 1, DisableCompression: true}
			closers = append(closers, via.CloseIdleConnections)
			newWorker = func() cluster.Worker {
				return &httpWorker{via: via, base: s.urls[first] + "/v1/default/", bearer: "Bearer " + s.token}
			}
		default:
			return nil, nil, fmt.Errorf("moot has no style %q: give client or http", plan.Style)
		}
		for i := n; i < len(workers); i += plan.Connections {
			workers[i] = newWorker()
		}
	}
	return workers, closeAll, nil
}

type clientWorker struct {
	client *client.Client
	fence  uint64
}

func (w *clientWorker) Submit(ctx context.Context, payload []byte) error {
	_, err := w.client.TaskSubmit(ctx, contracts.SubmitTask{RequestType: taskType, RequestPayload: payload})
	return err
}

func (w *clientWorker) Claim(ctx context.Context) ([]byte, error) {
	got, err := w.client.TaskClaim(ctx, contracts.ClaimTasks{Types: []string{taskType}})
	if err != nil {
		return nil, err
	}
	if len(got.Tasks) != 1 {
		return nil, errNoTask
	}
	w.fence = got.Tasks[0].Fence
	return got.Tasks[0].Request.RequestPayload, nil
}

func (w *clientWorker) Complete(ctx context.Context) error {
	_, err := w.client.TaskComplete(ctx, contracts.CompleteTask{Fence: w.fence})
	return err
}
