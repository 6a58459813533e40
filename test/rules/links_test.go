package rules

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	fencedCode = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode = regexp.MustCompile("``[^\n]*?``|`[^`\n]*`")
	// A link's target: in the line, in a definition, or in HTML.
	linkTarget = regexp.MustCompile(`(?m)\]\(([^)\s]+)[^)]*\)|^\[[^\]^]+\]: +(\S+)|<(?:a|img) [^>]*(?:href|src)="([^"]+)"`)
	heading    = regexp.MustCompile(`(?m)^#{1,6} +(.*\S)`)
	// What GitHub leaves out of an anchor: a link's target, and punctuation.
	notInAnchor = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)
)

func anchorsOf(prose string) (anchors []string) {
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(prose, -1) {
		anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		if seen[anchor]++; seen[anchor] > 1 {
			anchor = fmt.Sprint(anchor, "-", seen[anchor]-1)
		}
		anchors = append(anchors, anchor)
	}
	return anchors
}

// brokenLinks also counts the relative links that it followed.
func brokenLinks(t *testing.T, files fs.FS) (broken []string, followed int) {
	pages, anchors := map[string]string{}, map[string][]string{}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata"}, entry.Name()) || name == "dist" {
			return fs.SkipDir
		}
		if err == nil && path.Ext(name) == ".md" {
			var text []byte
			text, err = fs.ReadFile(files, name)
			pages[name] = fencedCode.ReplaceAllString(string(text), "")
			anchors[name] = anchorsOf(pages[name])
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	resolves := func(page string, link *url.URL) bool {
		if link.Path != "" {
			page = path.Join(path.Dir(page), link.Path)
		}
		info, err := fs.Stat(files, page)
		if err == nil && info.IsDir() {
			page = path.Join(page, "README.md")
		}
		return err == nil && (link.Fragment == "" || slices.Contains(anchors[page], link.Fragment))
	}
	for page, prose := range pages {
		for _, match := range linkTarget.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose, ""), -1) {
			target := strings.Join(match[1:], "")
			link, err := url.Parse(target)
			if err == nil && link.IsAbs() {
				continue
			}
			if followed++; err != nil || !resolves(page, link) {
				broken = append(broken, page+": "+target)
			}
		}
	}
	slices.Sort(broken)
	return broken, followed
}

func TestEveryRelativeLinkResolves(t *testing.T) {
	if broken, followed := brokenLinks(t, os.DirFS("../..")); len(broken) > 0 || followed < 100 {
		t.Errorf("of %d links, these lead nowhere:\n%s", followed, strings.Join(broken, "\n"))
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	broken, _ := brokenLinks(t, fstest.MapFS{
		"README.md": {Data: []byte("[a](docs/a.md#a-tables-keyname) [b](docs/a.md#twice-1) [c](docs) `[d](code)` [e](https://example.com/e)\n" +
			"[f](docs/a.md#comment) ![g](g.png \"title\") [h](#twice)\n\n[i]: docs/b.md\n")},
		"docs/a.md": {Data: []byte("# A table's `key.name`\r\n## Twice\n## Twice\n```sh\n# comment [j](code)\n```\n[k](../README.md) [l](README.md)\n")},
	})
	want := []string{"README.md: #twice", "README.md: docs/a.md#comment", "README.md: docs/b.md", "README.md: g.png", "docs/a.md: README.md"}
	if !slices.Equal(broken, want) {
		t.Errorf("got %q", broken)
	}
}
