package main

import (
	"io"
	"regexp"
	"testing"

	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/cmd/moot/internal/settings"
)

// Kubernetes gives every pod of a namespace variables for each service there,
// such as MOOT_PORT=tcp://10.96.0.7:7400 for the service "moot".
func TestNoSettingIsNamedLikeAServiceLink(t *testing.T) {
	link := regexp.MustCompile(`_(PORT(_\d+_.*)?|SERVICE_HOST|SERVICE_PORT_.*)$`)
	a := &app{screen: &screen.Screen{Out: io.Discard, Err: io.Discard}}
	if a.root(); len(a.settings) < 20 {
		t.Fatalf("the settings are only %v", a.settings)
	}
	for _, name := range a.settings {
		if link.MatchString(settings.Variable(name)) {
			t.Errorf("Kubernetes would set --%s through %s", name, settings.Variable(name))
		}
	}
}
