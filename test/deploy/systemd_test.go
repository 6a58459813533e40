//go:build faults && linux

package deploy

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot"
	"github.com/moot/moot/test/faults/lab"
	"github.com/moot/moot/test/harness"
)

const (
	unitPath    = files + "systemd/moot.service"
	serviceUser = 990
)

func unitSetting(t *testing.T, key string) string {
	found := regexp.MustCompile(`(?m)^` + key + `=(.*)$`).FindStringSubmatch(read(t, unitPath))
	if found == nil {
		t.Fatalf("the unit has no %s", key)
	}
	return found[1]
}

func TestSystemdAcceptsTheUnitAndFindsItHardened(t *testing.T) {
	// verify wants the program to exist.
	unit := t.TempDir() + "/moot.service"
	if err := os.WriteFile(unit, []byte(strings.ReplaceAll(read(t, unitPath), binary, "/bin/true")), 0o644); err != nil {
		t.Fatal(err)
	}
	tool(t, "systemd-analyze", "verify", unit)
	tool(t, "systemd-analyze", "security", "--offline=true", "--threshold=16", unit)
}

// service is a node under the unit, and systemd's end of its socket.
type service struct {
	*node
	socket net.PacketConn
}

func install(t *testing.T, l *lab.Lab, name, settings, secret string) service {
	n := newNode(t, l, name, serviceUser)
	n.line, n.box.Env = strings.Fields(unitSetting(t, "ExecStart")), []string{"NOTIFY_SOCKET=/notify"}
	n.folder("/var/lib/"+unitSetting(t, "StateDirectory"), 0o700, serviceUser, serviceUser)
	n.file("/etc/moot/moot.toml", settings, 0o644, 0)
	n.file("/etc/moot/swarm.secret", secret, 0o640, serviceUser)
	socket := harness.Must(net.ListenPacket("unixgram", n.path("/notify")))(t)
	t.Cleanup(func() { _ = socket.Close() })
	if err := os.Chmod(n.path("/notify"), 0o666); err != nil {
		t.Fatal(err)
	}
	return service{n, socket}
}

// until gives the first message with this text, and those before it.
func (s service) until(text string) (all string) {
	s.t.Helper()
	_ = s.socket.SetReadDeadline(time.Now().Add(harness.Patience))
	for message := make([]byte, 4096); !strings.Contains(all, text); {
		n, _, err := s.socket.ReadFrom(message)
		if err != nil {
			s.t.Fatalf("no %q from %s, but %q: %v\n%s", text, s.name, all, err, s.LastWords())
		}
		all += string(message[:n]) + "\n"
	}
	return all
}

func (s service) staysDown() {
	s.t.Helper()
	status, final := s.Wait(), strings.Fields(unitSetting(s.t, "RestartPreventExitStatus"))
	if unitSetting(s.t, "Restart") != "on-failure" || status != 0 && !slices.Contains(final, strconv.Itoa(status)) {
		s.t.Errorf("systemd would restart %s, which ended with %d: %s", s.name, status, s.LastWords())
	}
}

func TestTheUnitsCommandLine(t *testing.T) {
	l, secret, shipped := lab.New(t), moot.NewSecret(), read(t, files+"systemd/moot.toml")
	config := []string{"--config", "/etc/moot/moot.toml"}

	alone := install(t, l, "alone", shipped, "")
	alone.start()
	alone.until("READY=1\nSTATUS=Serving at http://127.0.0.1:7400")
	alone.moot("ready")
	reload := exec.Command("sh", "-c", unitSetting(t, "ExecReload"))
	reload.Env = []string{fmt.Sprint("MAINPID=", alone.PID())}
	if out, err := reload.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	alone.until("RELOADING=1\nREADY=1")
	alone.Stop()
	alone.until("STOPPING=1")

	alone.file("/etc/moot/moot.toml", shipped+"htpp = 1\n", 0o644, 0)
	alone.start()
	alone.staysDown()

	// Without --cluster, a name that is late must not leave the node on loopback for good.
	uncomment := func(keys string) string {
		return regexp.MustCompile(`(?m)^#(`+keys+`) `).ReplaceAllString(shipped, "$1 ")
	}
	early := install(t, l, "early", uncomment("peers|secret-file"), secret)
	early.start()
	if early.until("does not resolve"); early.Wait() != 1 {
		t.Errorf("systemd would not try again: %s", early.LastWords())
	}

	var services []service
	var nodes []*node
	for i := range 3 {
		s := install(t, l, fmt.Sprint("moot", i+1), uncomment("http|cluster|peers|secret-file")+fmt.Sprintf("name = 'moot%d'\n", i+1), secret)
		services, nodes = append(services, s), append(nodes, s.node)
	}
	publish(nodes)
	first, second, third := services[0], services[1], services[2]
	first.start()
	if said := first.until("STATUS=Not serving: the swarm is not founded yet"); strings.Contains(said, "READY=1") {
		t.Errorf("without its peers the node said at once %q", said)
	}
	second.start()
	third.start()
	for _, s := range services {
		s.until("STATUS=Serving at https://" + s.Addr())
	}
	awaitSwarm(t, nodes, config...)

	first.moot(append(config, "remove", "moot3")...)
	third.staysDown()
	third.until("was removed from the swarm")
	second.moot(append(config, "leave")...)
	second.staysDown()
	second.start() // as the next boot would
	second.staysDown()
}
