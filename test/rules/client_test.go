package rules

import (
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

func TestOnlyANodeLinksRaftAndPebble(t *testing.T) {
	for suffix, want := range map[string]bool{"": true, "/client": false, "/agents": false, "/contracts": false, "/proof": false} {
		loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps}, module+suffix)
		if err != nil || packages.PrintErrors(loaded) > 0 {
			t.Fatal(err)
		}
		for _, library := range []string{"github.com/hashicorp/raft", "github.com/cockroachdb/pebble"} {
			linked := false
			for p := range packages.Postorder(loaded) {
				linked = linked || strings.HasPrefix(p.PkgPath, library)
			}
			if linked != want {
				t.Errorf("whether %s links %s should be %t", module+suffix, library, want)
			}
		}
	}
}
