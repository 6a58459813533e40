package clusterport

import (
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestDialerLearnsWhy(t *testing.T) {
	ca := newSwarm(t)
	member, founding := start(t, ca, "one"), start(t, ca, "")
	removed := start(t, ca, "one")
	member.removed.Store(removed.key.ID(), true)
	for name, c := range map[string]struct {
		from, to *testNode
		protocol Protocol
		id       string
		want     Reason
	}{
		"another swarm":       {start(t, newSwarm(t), "one"), member, Admin, "", ErrOtherSwarm},
		"another incarnation": {start(t, ca, "two"), member, Raft, "", ErrOtherIncarnation},
		"the same on admin":   {start(t, ca, "two"), member, Admin, "", ErrOtherIncarnation},
		"we were removed":     {removed, member, Admin, "", ErrRemoved},
		"it was removed":      {member, removed, Raft, "", ErrPeerRemoved},
		"another node":        {start(t, ca, "one"), member, Raft, removed.key.ID(), ErrWrongNode},
		"we are founding":     {founding, member, Raft, "", ErrNotReady},
		"it is founding":      {member, founding, Gossip, "", ErrNotReady},
		"both are founding":   {start(t, ca, ""), founding, Call, "", ErrNotReady},
	} {
		_, err := c.from.Dial(t.Context(), c.to.addr, c.protocol, c.id)
		if !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.to.addr) {
			t.Errorf("%s: %v, want %v", name, err, c.want)
		}
	}
}

// Dial gives up before the server has judged it, so this client checks nothing.
func TestServerJudgesByItself(t *testing.T) {
	ca := newSwarm(t)
	server := start(t, ca, "one")
	api, err := ca.ServerCertificate([]string{"localhost"}, time.Now())
	must(t, err)
	of := func(n *testNode) []tls.Certificate { return []tls.Certificate{n.self.Load().Certificate} }
	for name, c := range map[string]struct {
		certificates []tls.Certificate
		protocols    []string
		want         Reason
	}{
		"no certificate":        {nil, []string{string(Admin)}, ErrOtherSwarm},
		"the API's certificate": {[]tls.Certificate{api}, []string{string(Admin)}, ErrOtherSwarm},
		"another swarm":         {of(start(t, newSwarm(t), "one")), []string{string(Raft)}, ErrOtherSwarm},
		"another incarnation":   {of(start(t, ca, "two")), []string{string(Raft)}, ErrOtherIncarnation},
		"no incarnation":        {of(start(t, ca, "")), []string{string(Raft)}, ErrNotReady},
		"no protocol":           {of(start(t, ca, "one")), nil, ErrNotReady},
	} {
		conn := tls.Client(dialPlain(t, server.addr), &tls.Config{InsecureSkipVerify: true, Certificates: c.certificates, NextProtos: c.protocols})
		if err := readVerdict(conn); !errors.Is(err, c.want) {
			t.Errorf("%s: %v, want %v", name, err, c.want)
		}
		wantEnded(t, conn)
	}
}

func TestFoundersTalkOnAdminThenOnAll(t *testing.T) {
	ca := newSwarm(t)
	a, b := start(t, ca, ""), start(t, ca, "")
	early, earlyAccepted := connect(t, a, b, Admin)
	a.serve(t, "one")
	if dialed, accepted := connect(t, a, b, Admin); dialed.PeerIncarnation() != "" || accepted.PeerIncarnation() != "one" {
		t.Errorf("the ends see %v and %v", dialed.peer, accepted.peer)
	}
	if dialed, _ := connect(t, b, a, Admin); dialed.PeerIncarnation() != "one" {
		t.Errorf("the late founder sees %v", dialed.peer)
	}
	connect(t, a, b.serve(t, "one"), Raft)
	wantCarries(t, early, earlyAccepted)
}

func TestDisconnectEndsOnlyThatNodesConnections(t *testing.T) {
	ca := newSwarm(t)
	a, gone, stays := start(t, ca, "one"), start(t, ca, "one"), start(t, ca, "one")
	_, fromA := connect(t, a, gone, Raft)
	toA, _ := connect(t, gone, a, Call)
	dialed, accepted := connect(t, a, stays, Raft)
	a.Disconnect(gone.key.ID())
	wantEnded(t, fromA)
	wantEnded(t, toA)
	wantCarries(t, dialed, accepted)
}

func TestInviteForAnotherSwarm(t *testing.T) {
	member := start(t, newSwarm(t), "two")
	if _, err := DialJoin(t.Context(), member.addr, newSwarm(t).Pin(), "two"); !errors.Is(err, ErrOtherSwarm) {
		t.Errorf("another pin: %v", err)
	}
	if _, err := DialJoin(t.Context(), member.addr, member.ca.Pin(), "one"); !errors.Is(err, ErrOtherIncarnation) {
		t.Errorf("an invite from before a restore: %v", err)
	}
}

func TestHTTPPortGivenByMistake(t *testing.T) {
	node := start(t, newSwarm(t), "one")
	api, err := node.ca.ServerCertificate([]string{"127.0.0.1"}, time.Now())
	must(t, err)
	for name, config := range map[string]*tls.Config{
		"plain":        nil,
		"TLS":          {Certificates: []tls.Certificate{api}},
		"without ALPN": {Certificates: []tls.Certificate{api}, NextProtos: []string{}},
		"TLS 1.2":      {MaxVersion: tls.VersionTLS12},
	} {
		server := httptest.NewUnstartedServer(http.NotFoundHandler())
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		if server.TLS = config; config == nil {
			server.Start()
		} else {
			server.StartTLS()
		}
		if _, err := node.Dial(t.Context(), server.Listener.Addr().String(), Admin, ""); !errors.Is(err, ErrNotClusterPort) {
			t.Errorf("%s: %v", name, err)
		}
		server.Close()
	}
}

func TestClusterPortGivenToAnHTTPClient(t *testing.T) {
	response, err := http.Post("http://"+start(t, newSwarm(t), "one").addr+"/v1/swarm.status", "application/json", strings.NewReader("{}"))
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusBadRequest || !strings.Contains(string(body), "--http") {
		t.Errorf("%s %q, %v", response.Status, body, err)
	}
}
