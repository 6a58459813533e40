package api

import (
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/moot/moot/contracts"
)

const (
	// A body this small costs no more than its connection, and is not counted:
	// renewals and completions get through while large uploads are refused.
	freeBytes = 32 << 10
	minRate   = 16 << 10 // bytes a second
)

// readBody reads a request to its end, from where on net/http watches for a
// hang-up. Memory is taken as bytes arrive, not as they are announced. The
// caller must free what it gets.
func (d *door) readBody(w http.ResponseWriter, r *http.Request, limit int, advice string) ([]byte, error) {
	if r.ContentLength == 0 {
		return nil, nil
	}
	if r.ContentLength > int64(limit) {
		return nil, contracts.ErrTooLarge.Errorf("the body has %d bytes, and %s", r.ContentLength, advice)
	}
	most := limit + 1 // the byte that shows the end, or the excess
	if r.ContentLength > 0 {
		most = int(r.ContentLength) + 1
	}
	control, began := http.NewResponseController(w), time.Now()
	body := make([]byte, 0, min(most, freeBytes))
	for {
		n, err := r.Body.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
		switch {
		case len(body) == most:
			err = contracts.ErrTooLarge.Errorf("the body has more than %d bytes, and %s", most-1, advice)
		case errors.Is(err, io.EOF):
			_ = control.SetReadDeadline(time.Time{})
			return body, nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			err = withStatus(http.StatusRequestTimeout, contracts.ErrInvalid.Errorf("the body stalled after %d bytes: send it again, without a pause", len(body)))
		case err != nil:
			err = contracts.ErrInvalid.Errorf("the body broke off after %d bytes: send it whole", len(body))
		case len(body) == cap(body):
			body, err = d.grow(body, min(4*cap(body), most))
		}
		if err != nil {
			d.free(body)
			return nil, err
		}
		_ = control.SetReadDeadline(d.due(began, len(body)))
	}
}

// due is when the next bytes must have come: soon, and without falling behind.
func (d *door) due(began time.Time, received int) time.Time {
	earned := time.Duration(received) * time.Second / minRate
	return began.Add(d.stall + min(earned, time.Since(began)))
}

func (d *door) grow(body []byte, size int) ([]byte, error) {
	more := counted(size) - counted(cap(body))
	if d.held.Add(more) > d.budget {
		d.held.Add(-more)
		return body, contracts.ErrOverloaded.Errorf("this node holds too many large requests: try again in a moment")
	}
	return append(make([]byte, 0, size), body...), nil
}

func (d *door) free(body []byte) { d.held.Add(-counted(cap(body))) }

func counted(size int) int64 { return int64(max(size-freeBytes, 0)) }
