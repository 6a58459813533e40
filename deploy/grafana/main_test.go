package main

import (
	"bytes"
	"os"
	"testing"
)

func TestTheCommittedDashboardsAreCurrent(t *testing.T) {
	files, err := render()
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if have, err := os.ReadFile(path); err != nil || !bytes.Equal(have, want) {
			t.Errorf("%s is not current (%v): run make dashboards", path, err)
		}
	}
}
