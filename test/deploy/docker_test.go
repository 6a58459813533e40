//go:build faults && linux

package deploy

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/moot/moot"
	"github.com/moot/moot/test/faults/lab"
	"github.com/moot/moot/test/harness"
)

// image is what the last stage of the Dockerfile says.
type image struct {
	user                               uint32
	env, entry, command, check, volume []string
}

func readImage(t *testing.T) (im image) {
	_, stage, _ := strings.Cut(read(t, files+"docker/Dockerfile"), "\nFROM scratch\n")
	lists := map[string]*[]string{"ENTRYPOINT": &im.entry, "CMD": &im.command, "HEALTHCHECK": &im.check, "VOLUME": &im.volume}
	for line := range strings.Lines(stage) {
		switch word, rest, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case word == "ENV":
			im.env = append(im.env, strings.Fields(rest)...)
		case word == "USER":
			user, _, _ := strings.Cut(rest, ":")
			im.user = uint32(harness.Must(strconv.ParseUint(user, 10, 32))(t))
		case lists[word] != nil:
			_, list, _ := strings.Cut(rest, "[")
			if err := json.Unmarshal([]byte("["+list), lists[word]); err != nil {
				t.Fatalf("%s would need a shell: %v", word, err)
			}
		}
	}
	if im.user == 0 {
		t.Fatal("the image runs as root")
	}
	return im
}

// container has all that the image has, and a new volume.
func (im image) container(t *testing.T, l *lab.Lab, name string) *node {
	n := newNode(t, l, name, im.user)
	n.box.Env, n.line = slices.Clone(im.env), slices.Concat(im.entry, im.command)
	n.folder("/tmp", fs.ModeSticky|0o777, 0, 0)
	n.folder(im.volume[0], 0o755, im.user, im.user)
	return n
}

func TestTheImagesCommandLine(t *testing.T) {
	im := readImage(t)
	n := im.container(t, lab.New(t), "moot")
	if status, output := n.RunIn(n.box, im.check...); status == 0 {
		t.Errorf("with no node, the health check says %s", output)
	}
	n.start()
	n.AwaitReady()
	n.moot(im.check[1:]...)
	n.moot("task", "submit", "echo")
	n.Stop()
	requireNoWarning(t, []*node{n})
}

type composeService struct {
	Command     []string
	Environment map[string]string
	Secrets     []struct{ Target string }
	Volumes     []struct{ Type, Source, Target string }
	Ports       []struct {
		HostIP string `json:"host_ip"`
	}
}

func readCompose(t *testing.T) map[string]composeService {
	line := []string{"docker", "compose"}
	if exec.Command("docker", "compose", "version").Run() != nil {
		line = []string{"docker-compose"}
	}
	var project struct{ Services map[string]composeService }
	text := tool(t, append(line, "--file", files+"docker/compose.yaml", "config", "--format", "json")...)
	if err := json.Unmarshal([]byte(text), &project); err != nil {
		t.Fatal(err)
	}
	return project.Services
}

func TestComposesCommandLines(t *testing.T) {
	l, im, services, secret := lab.New(t), readImage(t), readCompose(t), moot.NewSecret()
	var nodes []*node
	for _, name := range []string{"moot1", "moot2", "moot3"} {
		n, s := im.container(t, l, name), services[name]
		n.line = slices.Concat(im.entry, s.Command)
		for key, value := range s.Environment {
			n.box.Env = append(n.box.Env, key+"="+value)
		}
		n.file(s.Secrets[0].Target, secret, 0o644, 0)
		if s.Volumes[0].Target != im.volume[0] {
			t.Errorf("the data of %s is not on its volume", name)
		}
		nodes = append(nodes, n)
	}
	publish(nodes)
	nodes[0].start()
	nodes[0].awaitLog("waiting for the other founders")
	if status, output := nodes[0].RunIn(nodes[0].box, im.check...); status == 0 || !strings.Contains(output, "moot2:7401") {
		t.Errorf("the health check of a node that waits gives %d: %s", status, output)
	}
	nodes[1].start()
	nodes[2].start()
	awaitSwarm(t, nodes)
	for _, n := range nodes {
		n.moot(im.check[1:]...)
		if !strings.Contains(read(t, files+"docker/prometheus.yml"), `"`+n.name+`:7400"`) {
			t.Errorf("Prometheus does not know %s", n.name)
		}
		// As Prometheus asks: from another machine, and without TLS.
		if got := n.Metric("moot_has_leader"); got != 1 {
			t.Errorf("a scrape of %s gives %v", n.name, got)
		}
	}
	requireNoWarning(t, nodes)
}

func TestComposeMountsWhatItsServicesRead(t *testing.T) {
	roots, services := map[string]string{}, readCompose(t)
	for name, s := range services {
		roots[name] = t.TempDir()
		for _, port := range s.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s has no TLS, and is published on %q", name, port.HostIP)
			}
		}
		for _, volume := range s.Volumes {
			if volume.Type == "bind" {
				target := filepath.Join(roots[name], volume.Target)
				tool(t, "mkdir", "-p", filepath.Dir(target))
				tool(t, "cp", "-r", volume.Source, target)
			}
		}
	}
	tool(t, "touch", roots["prometheus"]+services["prometheus"].Secrets[0].Target)
	if said := tool(t, "promtool", "check", "config", roots["prometheus"]+"/etc/prometheus/prometheus.yml"); !strings.Contains(said, "rules found") {
		t.Errorf("Prometheus has no alerts: %s", said)
	}
	provided := harness.Must(filepath.Glob(roots["grafana"] + "/etc/grafana/provisioning/dashboards/*"))(t)
	_, rest, _ := strings.Cut(read(t, provided[0]), "path: ")
	if boards, err := os.ReadDir(roots["grafana"] + strings.Fields(rest)[0]); len(boards) < 2 {
		t.Errorf("Grafana finds the dashboards %v: %v", boards, err)
	}
}
