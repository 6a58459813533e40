package api

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/api/internal/schema"
)

// maxPingBody is how much of a ping's body is read, so that its sender gets the answer.
const maxPingBody = 64 << 20

// servePing serves /ping/DOMAIN/SECRET, with any signal behind it. It needs no
// token, ignores query and body, and never repeats the path, which is a secret.
func (d *door) servePing(w http.ResponseWriter, r *http.Request, path string) error {
	if r.Method != http.MethodGet && r.Method != http.MethodPost && r.Method != http.MethodHead {
		return wrongMethod(w, "GET, POST, HEAD", "a ping is a GET, POST or HEAD")
	}
	ping, err := parsePing(path)
	if err != nil {
		return err
	}
	_, _ = io.CopyN(io.Discard, r.Body, maxPingBody) // a body that breaks off is no reason to lose the ping
	// Nor is a caller that does not wait out an election. The node's patience bounds the call.
	if err := d.Ping(context.WithoutCancel(r.Context()), ping); err != nil {
		return err
	}
	d.send(w, http.StatusOK, textType, []byte("OK"))
	return nil
}

func parsePing(path string) (ping contracts.Ping, err error) {
	parts := strings.SplitN(strings.TrimSuffix(path, "/"), "/", 3)
	if len(parts) < 2 {
		return ping, contracts.UnknownPing()
	}
	if ping.Domain, ping.Secret = parts[0], parts[1]; len(parts) == 2 {
		return ping, nil
	}
	if ping.Started, ping.Failed = parts[2] == "start", parts[2] == "fail"; ping.Started || ping.Failed {
		return ping, nil
	}
	status, err := strconv.ParseUint(parts[2], 10, 8)
	if err != nil {
		return ping, contracts.ErrInvalid.Errorf("a ping URL may end in /start, /fail or an exit status from /0 to /255: use one of those, or nothing")
	}
	ping.Failed, ping.ExitStatus = status != 0, int(status)
	return ping, nil
}

// pingPath describes a ping URL for OpenAPI.
func pingPath(withSignal bool) pathItem {
	inPath := func(name, description string) parameter {
		return parameter{Name: name, In: "path", Required: true, Description: description, Schema: &schema.Schema{Type: "string"}}
	}
	get := endpoint{
		ID: "ping", Summary: "Tell a schedule that its subject is alive. It also takes HEAD.", Tags: []string{"schedule"}, Security: []map[string][]string{},
		Parameters: []parameter{{Ref: "#/components/parameters/domain"}, inPath("secret", "The end of the schedule's ping_url.")},
		Responses:  responses(contentOf("The ping is committed.", "text/plain", &schema.Schema{Type: "string"})),
	}
	if withSignal {
		get.ID, get.Parameters = "ping_signal", append(get.Parameters, inPath("signal", "start, fail, or an exit status from 0 to 255."))
	}
	post := get
	post.ID += "_by_post"
	return pathItem{Get: &get, Post: &post}
}
