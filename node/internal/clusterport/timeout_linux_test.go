package clusterport

import (
	"net"
	"testing"

	"golang.org/x/sys/unix"
)

func TestBothEndsGiveUpOnSilence(t *testing.T) {
	ca := newSwarm(t)
	dialed, accepted := connect(t, start(t, ca, "one"), start(t, ca, "one"), Raft)
	for _, conn := range []*Conn{dialed, accepted} {
		socket, err := conn.raw.(*net.TCPConn).SyscallConn()
		must(t, err)
		must(t, socket.Control(func(fd uintptr) {
			if ms, err := unix.GetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT); int64(ms) != giveUpAfter.Milliseconds() {
				t.Errorf("TCP_USER_TIMEOUT is %d, %v", ms, err)
			}
			if on, err := unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_KEEPALIVE); on == 0 {
				t.Errorf("keep-alive is off, %v", err)
			}
		}))
	}
}
