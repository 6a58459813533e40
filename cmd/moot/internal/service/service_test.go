//go:build unix

package service

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/moot/moot/contracts"
)

type fickleNode struct{ serves atomic.Bool }

func (n *fickleNode) URL() string { return "https://ash:7400" }

func (n *fickleNode) Ready(ctx context.Context) error {
	if n.serves.Load() {
		return nil
	}
	<-ctx.Done()
	return errors.Join(ctx.Err(), contracts.ErrNoQuorum.Errorf("no answer from\nREADY=1"))
}

func TestAStartEndsWhenTheNodeServesOrHasWaitedInVain(t *testing.T) {
	dir, err := os.MkdirTemp("", "notify") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	t.Setenv("NOTIFY_SOCKET", filepath.Join(dir, "socket"))
	socket, err := net.ListenPacket("unixgram", os.Getenv("NOTIFY_SOCKET"))
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	_ = socket.SetReadDeadline(time.Now().Add(time.Minute))

	synctest.Test(t, func(t *testing.T) {
		hears := func(messages ...string) {
			t.Helper()
			for _, want := range messages {
				got := make([]byte, 4096)
				n, _, err := socket.ReadFrom(got)
				if err != nil || string(got[:n]) != want {
					t.Errorf("got %q (%v), want %q", got[:n], err, want)
				}
			}
		}
		const waiting, serving = "STATUS=Not serving: no answer from READY=1", "STATUS=Serving at https://ash:7400"
		node, reporter, reloads := &fickleNode{}, &Reporter{Logger: slog.Default()}, 0
		ctx, stop := context.WithCancel(t.Context())
		go reporter.Follow(ctx, node)

		time.Sleep(grace - time.Second)
		reporter.Reloading(func() { reloads++ })
		reporter.Ended(errors.New("a mark"))
		hears(waiting, "STATUS=a mark")
		time.Sleep(time.Minute)
		hears("READY=1\n" + waiting)

		node.serves.Store(true)
		time.Sleep(time.Minute)
		reporter.Reloading(func() { reloads++ })
		hears(serving, "RELOADING=1", "READY=1")
		node.serves.Store(false)
		time.Sleep(time.Minute)
		stop()
		reporter.Stopping()
		hears(waiting, "STOPPING=1\nSTATUS=Stopping")
		if reloads != 2 {
			t.Errorf("%d reloads of 2", reloads)
		}

		node.serves.Store(true)
		ctx, stop = context.WithTimeout(t.Context(), time.Second)
		defer stop()
		new(Reporter).Follow(ctx, node)
		hears("READY=1\n" + serving)
	})
}

func TestTheJournalGetsEachRecordsPriority(t *testing.T) {
	var out strings.Builder
	options := &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: WithoutTime}
	text, json := slog.New(slog.NewTextHandler(Journal{&out}, options)), slog.New(slog.NewJSONHandler(Journal{&out}, options))
	text.Debug("a")
	text.Info("level=ERROR")
	text.Warn("c")
	json.Error("d")
	want := `<7>level=DEBUG msg=a
<6>level=INFO msg="level=ERROR"
<4>level=WARN msg=c
<3>{"level":"ERROR","msg":"d"}
`
	if out.String() != want {
		t.Errorf("got\n%s", out.String())
	}
}
