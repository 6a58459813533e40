// Package kubernetes checks the manifest with Kubernetes' own types. It is a
// module of its own, so that users of moot do not depend on those.
package kubernetes

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"testing"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	policy "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/json"
)

type manifest struct {
	services map[string]*core.Service
	budget   *policy.PodDisruptionBudget
	set      *apps.StatefulSet
}

// decode is as strict as the API server: a field that is unknown or given twice fails.
func decode(text []byte) (manifest, error) {
	m, scheme := manifest{services: map[string]*core.Service{}}, runtime.NewScheme()
	if err := errors.Join(core.AddToScheme(scheme), apps.AddToScheme(scheme), policy.AddToScheme(scheme)); err != nil {
		return m, err
	}
	decoder := json.NewSerializerWithOptions(json.DefaultMetaFactory, scheme, scheme, json.SerializerOptions{Yaml: true, Strict: true})
	for document := range bytes.SplitSeq(text, []byte("\n---\n")) {
		object, _, err := decoder.Decode(document, nil, nil)
		if err != nil {
			return m, err
		}
		switch object := object.(type) {
		case *core.Service:
			m.services[object.Name] = object
		case *policy.PodDisruptionBudget:
			m.budget = object
		case *apps.StatefulSet:
			m.set = object
		}
	}
	return m, nil
}

func TestTheManifestIsValidAndCannotDeadlock(t *testing.T) {
	text, err := os.ReadFile("../../deploy/kubernetes/moot.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := decode(bytes.Replace(text, []byte("fsGroup:"), []byte("fsgroup:"), 1)); !runtime.IsStrictDecodingError(err) {
		t.Errorf("a misspelled field gives %v", err)
	}
	m, err := decode(text)
	if err != nil {
		t.Fatal(err)
	}
	set, pod := m.set.Spec, m.set.Spec.Template.Spec
	node, peers := pod.Containers[0], m.services[set.ServiceName].Spec
	selects := func(selector map[string]string) bool {
		return len(selector) > 0 && labels.SelectorFromSet(selector).Matches(labels.Set(set.Template.Labels))
	}
	for rule, holds := range map[string]bool{
		"pods start together":                  set.PodManagementPolicy == apps.ParallelPodManagement,
		"pods find each other before ready":    peers.ClusterIP == core.ClusterIPNone && peers.PublishNotReadyAddresses,
		"callers reach ready pods only":        !m.services["moot"].Spec.PublishNotReadyAddresses,
		"the probes that kill need no quorum":  node.StartupProbe.HTTPGet.Path == "/healthz" && node.LivenessProbe.HTTPGet.Path == "/healthz",
		"readiness needs one":                  node.ReadinessProbe.HTTPGet.Path == "/readyz",
		"evictions leave a majority":           2*m.budget.Spec.MaxUnavailable.IntVal < *set.Replicas,
		"the set and budget select the pods":   selects(set.Selector.MatchLabels) && selects(m.budget.Spec.Selector.MatchLabels),
		"only the user's group has the secret": *pod.Volumes[0].Secret.DefaultMode == 0o440 && *pod.SecurityContext.FSGroup == *pod.SecurityContext.RunAsGroup,
	} {
		if !holds {
			t.Errorf("it is not so that %s", rule)
		}
	}
	for name, service := range m.services {
		if !selects(service.Spec.Selector) {
			t.Errorf("the service %s selects no pod", name)
		}
		for _, port := range service.Spec.Ports {
			if !slices.ContainsFunc(node.Ports, func(p core.ContainerPort) bool {
				return p.Name == port.TargetPort.StrVal && p.Protocol == port.Protocol
			}) {
				t.Errorf("the port %s of %s leads nowhere", port.Name, name)
			}
		}
	}
	for _, mount := range node.VolumeMounts {
		if mount.Name != set.VolumeClaimTemplates[0].Name && !slices.ContainsFunc(pod.Volumes, func(v core.Volume) bool { return v.Name == mount.Name }) {
			t.Errorf("no volume is called %s", mount.Name)
		}
	}
}
