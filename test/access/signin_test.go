package access_test

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/moot/moot"
)

func TestALinkGivesOneTokenWhateverRacesForIt(t *testing.T) {
	first := start(t, "")
	owner := ownerOf(t, first)
	invite := owner.do("invite.create", "").Invite
	nodes := []*moot.Node{first, start(t, invite), start(t, invite)}
	link := owner.do("person.add", `{"name": "ann", "role": "reader"}`).Link
	holder := func(node, key int) user {
		u := owner.as("ann", secretOf(link)).with("Idempotency-Key", fmt.Sprint("~try", key))
		u.url = nodes[node%len(nodes)].URL()
		return u
	}

	// As a browser would, or the preview of a chat.
	page, err := http.Get(link)
	check(t, err)
	defer page.Body.Close()
	if text, _ := io.ReadAll(page.Body); page.StatusCode != http.StatusOK || !strings.Contains(string(text), "moot login") {
		t.Errorf("the link's page is %d %s", page.StatusCode, text)
	}

	answers := make([]answer, 24)
	var racing sync.WaitGroup
	for i := range answers {
		racing.Go(func() { answers[i] = holder(i, i).try("signin.redeem", "") })
	}
	racing.Wait()
	var tokens []string
	for i, a := range answers {
		for node := range nodes {
			if again := holder(node, i).try("signin.redeem", ""); again.status != a.status || again.Token != a.Token {
				t.Errorf("%s, and on a retry %s", a.body, again.body)
			}
		}
		if a.status != http.StatusUnauthorized {
			tokens = append(tokens, a.Token)
		}
	}
	if len(tokens) != 1 {
		t.Fatalf("the link gave %d tokens", len(tokens))
	}
	owner.as("ann", tokens[0]).do("domain.get", "")

	for _, node := range nodes {
		files := os.DirFS(node.DataDir())
		_ = fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, _ error) error { // files come and go
			if content, _ := fs.ReadFile(files, path); strings.Contains(string(content), secretOf(link)) || strings.Contains(string(content), tokens[0]) {
				t.Errorf("%s holds a secret", path)
			}
			return nil
		})
	}
}
