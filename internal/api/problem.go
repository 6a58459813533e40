package api

import (
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/contracts"
)

// refuse answers with err as an RFC 9457 problem.
func (d *door) refuse(w http.ResponseWriter, r *http.Request, err error) {
	problem := prepareRefusal(w, r, err)
	d.send(w, problem.Status, problemType, d.encodeProblem(problem))
}

// prepareRefusal sets the headers that go with an error's status.
func prepareRefusal(w http.ResponseWriter, r *http.Request, err error) *contracts.Error {
	problem := contracts.AsError(err)
	if problem.Status == 0 {
		problem = withStatus(problem.Code.Status(), problem)
	}
	header := w.Header()
	switch problem.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", `Bearer realm="moot"`)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	if r.ContentLength > freeBytes || r.ContentLength < 0 || problem.Status == http.StatusRequestTimeout {
		// To keep the connection, net/http would first wait for the rest of the body.
		header.Set("Connection", "close")
	}
	return problem
}

func (d *door) noteFault(problem *contracts.Error) {
	if problem.Code == contracts.ErrInternal {
		d.Logger.Error("a call met a fault", "detail", problem.Detail)
	}
}

func (d *door) encodeProblem(problem *contracts.Error) []byte {
	d.noteFault(problem)
	// Strings and numbers always encode, once broken UTF-8 is let through.
	data, _ := json.Marshal(problem, jsontext.AllowInvalidUTF8(true))
	return data
}

// withStatus is for the few problems that HTTP has a closer status for than
// their code has.
func withStatus(status int, problem *contracts.Error) *contracts.Error {
	changed := *problem
	changed.Status, changed.Title = status, http.StatusText(status)
	return &changed
}

func wrongMethod(w http.ResponseWriter, allow, advice string) error {
	w.Header().Set("Allow", allow)
	return withStatus(http.StatusMethodNotAllowed, contracts.ErrInvalid.Errorf("this path does not take that method; %s", advice))
}

func noRoute(path string) error {
	return contracts.ErrNotFound.Errorf("there is nothing at %.200q: operations are at /v1/{domain}/{operation}, such as /v1/default/task.submit, and /openapi.json lists them all", path)
}
