package site

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
)

//go:embed static
var staticFiles embed.FS

// The system's own table of types differs between machines.
var contentTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

const staticRoot = Root + "_static/"

type asset struct {
	body    []byte
	version string
}

// assets are the files in static, by their paths.
type assets map[string]asset

func loadAssets() assets {
	all := assets{}
	files, _ := staticFiles.ReadDir("static") // they are embedded
	for _, file := range files {
		body, _ := staticFiles.ReadFile("static/" + file.Name())
		all[staticRoot+file.Name()] = asset{body, fmt.Sprintf("%.6x", sha256.Sum256(body))}
	}
	return all
}

func (a assets) link(name string) string { return staticRoot + name + "?" + a[staticRoot+name].version }

// serve reports whether r was for an asset. During an upgrade a member may be
// asked for another release's, and its own must not be kept under that address.
func (a assets) serve(w http.ResponseWriter, r *http.Request) bool {
	found, ok := a[r.URL.Path]
	if !ok || r.Method != http.MethodGet && r.Method != http.MethodHead {
		return false
	}
	if r.URL.RawQuery == found.version {
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(r.URL.Path)])
	_, _ = paced{w}.Write(found.body) // the visitor has gone
	return true
}
