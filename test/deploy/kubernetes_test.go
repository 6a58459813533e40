//go:build faults && linux

package deploy

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/moot/moot"
	"github.com/moot/moot/test/faults/lab"
)

// statefulSet is as much as a kubelet needs to start a pod. test/kubernetes checks the rest.
type statefulSet struct {
	Kind     string
	Metadata struct{ Name string }
	Spec     struct {
		Replicas    int
		ServiceName string `yaml:"serviceName"`
		Template    struct{ Spec podSpec }
	}
}

type podSpec struct {
	Security struct {
		User    uint32 `yaml:"runAsUser"`
		FSGroup uint32 `yaml:"fsGroup"`
	} `yaml:"securityContext"`
	Containers []struct {
		Args []string
		Env  []struct {
			Name, Value string
			From        map[string]map[string]string `yaml:"valueFrom"`
		}
		Mounts []struct {
			Name string
			Path string `yaml:"mountPath"`
		} `yaml:"volumeMounts"`
	}
	Volumes []struct {
		Secret struct {
			Mode fs.FileMode `yaml:"defaultMode"`
		}
	}
}

// serviceLinks are what a pod gets for the service "moot", should it enable them.
var serviceLinks = []string{
	"MOOT_PORT=tcp://10.96.0.7:7400", "MOOT_SERVICE_HOST=10.96.0.7", "MOOT_SERVICE_PORT=7400", "MOOT_SERVICE_PORT_HTTP=7400",
	"MOOT_PORT_7400_TCP=tcp://10.96.0.7:7400", "MOOT_PORT_7400_TCP_ADDR=10.96.0.7", "MOOT_PORT_7400_TCP_PORT=7400", "MOOT_PORT_7400_TCP_PROTO=tcp",
}

func readStatefulSet(t *testing.T) (set statefulSet) {
	for documents := yaml.NewDecoder(strings.NewReader(read(t, files+"kubernetes/moot.yaml"))); set.Kind != "StatefulSet"; {
		if err := documents.Decode(&set); err != nil {
			t.Fatal(err)
		}
	}
	return set
}

func (set statefulSet) pod(t *testing.T, l *lab.Lab, im image, ordinal int, secret string) *node {
	spec := set.Spec.Template.Spec
	n := im.container(t, l, fmt.Sprintf("%s-%d.%s", set.Metadata.Name, ordinal, set.Spec.ServiceName))
	n.box.User = spec.Security.User
	for _, mount := range spec.Containers[0].Mounts {
		if mount.Name == "secret" {
			n.file(path.Join(mount.Path, "swarm.secret"), secret, spec.Volumes[0].Secret.Mode, spec.Security.FSGroup)
		} else {
			n.folder(mount.Path, fs.ModeSetgid|0o775, 0, spec.Security.FSGroup)
		}
	}
	return n
}

// schedule starts a pod on the machine that it has now.
func (set statefulSet) schedule(im image, n *node) {
	name, _, _ := strings.Cut(n.name, ".")
	fields := map[string]string{"metadata.name": name, "metadata.namespace": "agents", "status.podIP": n.Addr()}
	container := set.Spec.Template.Spec.Containers[0]
	n.box.Env, n.line = slices.Concat(im.env, serviceLinks), slices.Concat(im.entry, container.Args)
	for _, variable := range container.Env {
		value := variable.Value + fields[variable.From["fieldRef"]["fieldPath"]]
		n.box.Env = append(n.box.Env, variable.Name+"="+value)
		for i := range n.line {
			n.line[i] = strings.ReplaceAll(n.line[i], "$("+variable.Name+")", value)
		}
	}
	n.start()
}

func TestTheStatefulSetsCommandLines(t *testing.T) {
	l, im, set, secret := lab.New(t), readImage(t), readStatefulSet(t), moot.NewSecret()
	var pods []*node
	for i := range set.Spec.Replicas {
		pods = append(pods, set.pod(t, l, im, i, secret))
		set.schedule(im, pods[i])
	}
	// They run before any name resolves.
	for _, pod := range pods {
		pod.awaitLog("waiting for the other founders")
	}
	publish(pods, pods[1].Addr()+" moot.agents.svc")
	awaitSwarm(t, pods)
	requireNoWarning(t, pods)

	// A caller knows the service's name, the CA and a token.
	caller := pods[0]
	caller.file("/ca.pem", caller.moot("ca"), 0o644, 0)
	caller.moot("state", "put", "kept", "42", "--addr", "https://moot.agents.svc:7400", "--ca", "/ca.pem", "--token-file", "/var/lib/moot/data/owner.token")

	// All come back at new addresses, while the names still lead to the old ones.
	for _, pod := range pods {
		lab.Kill(pod.Host)
	}
	for _, pod := range pods {
		old := pod.Host
		pod.Host = l.NewHost()
		l.Scrap(old)
		set.schedule(im, pod)
	}
	for _, pod := range pods {
		pod.awaitLog("the node is running")
		if pod.Ready() == nil {
			t.Fatalf("%s is ready before it can know of the others", pod.name)
		}
	}
	publish(pods)
	awaitSwarm(t, pods)

	// Each takes the address that another had, and a fourth joins with the same line.
	for _, pod := range pods {
		pod.Stop()
	}
	pods[0].Host, pods[1].Host, pods[2].Host = pods[1].Host, pods[2].Host, pods[0].Host
	pods = append(pods, set.pod(t, l, im, len(pods), secret))
	publish(pods)
	for _, pod := range pods {
		set.schedule(im, pod)
	}
	awaitSwarm(t, pods)
	if got := pods[3].moot("state", "get", "kept"); !strings.Contains(got, "42") {
		t.Errorf("the newcomer has %s", got)
	}
}
