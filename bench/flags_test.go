package main

import (
	"io"
	"strings"
	"testing"
)

func TestFlagsPickCases(t *testing.T) {
	for args, want := range map[string]string{
		"":                   "go64 go256 http one kill stop idle million parked sizes tables",
		"-cases long,go64":   "go64 long",
		"-cases default,one": "go64 go256 http one kill stop idle million parked sizes tables",
	} {
		r, _, err := parse(strings.Fields(args), io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, c := range r.Cases {
			names = append(names, c.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%q picks %s", args, got)
		}
	}
}

func TestBadFlagsNameTheWayOut(t *testing.T) {
	for args, says := range map[string]string{
		"-cases go65":          "give default, go64",
		"-systems redis":       "give moot, etcd",
		"-rounds 0":            "above 0",
		"-setup etcd=near/1/x": "give leader, followers or spread",
		"go64":                 "see -help",
	} {
		if _, _, err := parse(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: %v", args, err)
		}
	}
}
