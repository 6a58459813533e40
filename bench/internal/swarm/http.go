package swarm

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
)

// httpWorker uses nothing but the standard library, as a caller in another language would.
type httpWorker struct {
	via          *http.Transport
	base, bearer string
	fence        uint64
}

func (w *httpWorker) post(ctx context.Context, op string, body []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, w.base+op, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", w.bearer)
	return exchange(w.via, req)
}

func (w *httpWorker) Submit(ctx context.Context, payload []byte) error {
	_, err := w.post(ctx, "task.submit", fmt.Appendf(nil, `{"request_type":"`+taskType+`","request_payload":%s}`, payload))
	return err
}

func (w *httpWorker) Claim(ctx context.Context) ([]byte, error) {
	body, err := w.post(ctx, "task.claim", []byte(`{"types":["`+taskType+`"]}`))
	if err != nil {
		return nil, err
	}
	var got struct {
		Tasks []struct {
			Fence   uint64 `json:"fence"`
			Request struct {
				Payload json.RawMessage `json:"request_payload"`
			} `json:"request"`
		} `json:"tasks"`
	}
	if err := json.Unmarshal(body, &got); err != nil {
		return nil, err
	}
	if len(got.Tasks) != 1 {
		return nil, errNoTask
	}
	w.fence = got.Tasks[0].Fence
	return got.Tasks[0].Request.Payload, nil
}

func (w *httpWorker) Complete(ctx context.Context) error {
	_, err := w.post(ctx, "task.complete", fmt.Appendf(nil, `{"fence":%d}`, w.fence))
	return err
}
