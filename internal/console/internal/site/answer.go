package site

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/moot/moot/contracts"
)

// scriptHeader marks a request of console.js, which gets an outcome as JSON.
const scriptHeader = "Moot-Console"

// outcome is what became of a form.
type outcome struct {
	Go     string         `json:"go,omitzero"`
	Title  string         `json:"title,omitzero"`
	Secret string         `json:"secret,omitzero"`
	Code   contracts.Code `json:"code,omitzero"`
	Detail string         `json:"detail,omitzero"`
}

func (v *Visit) scripted() bool { return v.Request.Header.Get(scriptHeader) != "" }

func (v *Visit) send(status int, contentType string, body []byte) {
	v.w.Header().Set("Content-Type", contentType)
	v.w.WriteHeader(status)
	_, _ = paced{v.w}.Write(body) // the visitor has gone
}

func (v *Visit) tell(status int, o outcome) {
	body, _ := json.Marshal(o) // it has only strings
	v.send(status, "application/json", body)
}

// back is the page that sent a form.
func (v *Visit) back() string {
	if from, err := v.Request.URL.Parse(v.Request.Referer()); err == nil && v.Request.Referer() != "" {
		return within(from.RequestURI())
	}
	return Root
}

// Done ends a form by going to an address. With none, the person stays on the
// form's page, which is drawn again.
func (v *Visit) Done(address string) error {
	switch {
	case v.scripted():
		v.tell(http.StatusOK, outcome{Go: address})
	case address == "":
		http.Redirect(v.w, v.Request, v.back(), http.StatusSeeOther)
	default:
		http.Redirect(v.w, v.Request, address, http.StatusSeeOther)
	}
	return nil
}

// Reveal ends a form by showing a secret once. It is in no address and no history.
func (v *Visit) Reveal(title, secret string) error {
	if v.scripted() {
		v.tell(http.StatusOK, outcome{Title: title, Secret: secret})
		return nil
	}
	v.Title = title
	return Render(v, "secret", outcome{Go: v.back(), Secret: secret})
}

// Download begins a file. An error after its first byte breaks the connection,
// so that half a file does not pass for the whole.
func (v *Visit) Download(name, contentType string, write func(io.Writer) error) error {
	v.w.Header().Set("Content-Type", contentType)
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	out := &counted{Writer: paced{v.w}}
	err := write(out)
	if err != nil && out.bytes > 0 {
		panic(http.ErrAbortHandler)
	}
	if err != nil {
		v.w.Header().Del("Content-Disposition")
	}
	return err
}

type counted struct {
	io.Writer
	bytes int
}

func (c *counted) Write(b []byte) (int, error) {
	c.bytes += len(b)
	return c.Writer.Write(b)
}

// paced drops a visitor who stops reading.
type paced struct{ w http.ResponseWriter }

func (p paced) Write(b []byte) (int, error) {
	_ = http.NewResponseController(p.w).SetWriteDeadline(time.Now().Add(stall))
	return p.w.Write(b)
}

var failures = map[int]string{
	http.StatusForbidden:          "Not allowed",
	http.StatusNotFound:           "Not found",
	http.StatusServiceUnavailable: "The swarm cannot answer now",
}

func (v *Visit) fail(err error) {
	if errors.Is(v.Context().Err(), context.Canceled) {
		return
	}
	problem := contracts.AsError(err)
	if problem.Code == contracts.ErrInternal {
		v.site.Logger.Error("console page failed", "page", v.page.Path, "error", err)
	}
	status, failed := problem.Code.Status(), outcome{Code: problem.Code, Detail: problem.Detail}
	if v.scripted() {
		v.tell(status, failed)
		return
	}
	if problem.Code == contracts.ErrUnauthenticated && v.Request.Method == http.MethodGet {
		v.Title, v.Client = "Sign in", nil
		err = v.render(status, "signin", signInView{within(v.Request.URL.RequestURI())})
	} else {
		if v.Title = failures[status]; v.Title == "" {
			v.Title = "That did not work"
		}
		v.page.Events, v.page.Every = nil, 0
		if status == http.StatusServiceUnavailable {
			v.page.Every, v.noQuorum = 2*time.Second, true
		}
		err = v.render(status, "failure", failed)
	}
	if err != nil {
		http.Error(v.w, problem.Detail, status)
	}
}
