package etcd

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/moot/moot/bench/internal/cluster"
)

const prefix = "t/"

// Connect knows one style, "txn".
func (c *Cluster) Connect(ctx context.Context, plan cluster.Plan) ([]cluster.Worker, func(), error) {
	if plan.Style != "txn" {
		return nil, nil, fmt.Errorf("etcd has no style %q: give txn", plan.Style)
	}
	var clients []*clientv3.Client
	closeAll := func() {
		for _, client := range clients {
			_ = client.Close()
		}
	}
	for n := range plan.Connections {
		client, err := c.dial(plan.Server(n))
		if err == nil {
			clients = append(clients, client)
			_, err = client.Get(ctx, prefix, clientv3.WithSerializable()) // connects
		}
		if err != nil {
			closeAll()
			return nil, nil, err
		}
	}
	workers := make([]cluster.Worker, plan.Workers)
	for i := range workers {
		workers[i] = &worker{kv: clients[i%len(clients)], stem: fmt.Sprint(prefix, i, "/")}
	}
	return workers, closeAll, nil
}

// worker claims the key that it has just put. That spares etcd what a real queue
// on it needs: a search for the next task, lost races for it, and a lease.
type worker struct {
	kv        clientv3.KV
	stem, key string
	serial    int
	revision  int64
}

func (w *worker) Submit(ctx context.Context, payload []byte) error {
	w.serial++
	w.key = w.stem + strconv.Itoa(w.serial)
	got, err := w.kv.Put(ctx, w.key, string(payload))
	if err == nil {
		w.revision = got.Header.Revision
	}
	return err
}

func (w *worker) Claim(ctx context.Context) ([]byte, error) {
	got, err := w.ifUnchanged(ctx, clientv3.OpPut(w.key, w.stem, clientv3.WithPrevKV()))
	if err != nil {
		return nil, err
	}
	return got.Responses[0].GetResponsePut().GetPrevKv().GetValue(), nil
}

func (w *worker) Complete(ctx context.Context) error {
	_, err := w.ifUnchanged(ctx, clientv3.OpDelete(w.key))
	return err
}

func (w *worker) ifUnchanged(ctx context.Context, op clientv3.Op) (*clientv3.TxnResponse, error) {
	got, err := w.kv.Txn(ctx).If(clientv3.Compare(clientv3.ModRevision(w.key), "=", w.revision)).Then(op).Commit()
	if err != nil {
		return nil, err
	}
	if !got.Succeeded {
		return nil, errors.New("the key has changed")
	}
	w.revision = got.Header.Revision
	return got, nil
}
