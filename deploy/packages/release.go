package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"strings"
	"time"
)

// release is what the packages of all targets share.
type release struct {
	version     string
	time        time.Time
	source      fs.FS             // the checkout
	completions map[string][]byte // by shell
}

// contents gathers a package's files, and keeps the first error.
type contents struct {
	source fs.FS
	files  []file
	err    error
}

func (c *contents) add(name string, mode fs.FileMode, data []byte) {
	c.files = append(c.files, file{name, mode, data})
}

// copyText undoes the line ends of a checkout on Windows, which would break a script.
func (c *contents) copyText(name string, mode fs.FileMode, from string) {
	if c.err != nil {
		return
	}
	var text []byte
	text, c.err = fs.ReadFile(c.source, from)
	c.add(name, mode, bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
}

// pack gives a target's archive, and for Linux also its Debian package.
func (r release) pack(t target, p program) ([]file, error) {
	name := fmt.Sprintf("moot_%s_%s_%s", strings.TrimPrefix(r.version, "v"), t.os, t.arch)
	c := contents{source: r.source}
	c.copyText("LICENSE", plain, "LICENSE")
	c.copyText("README.md", plain, "README.md")
	c.add("NOTICES", plain, p.notices)
	ending, compress := ".tar.gz", tarGz
	if t.os == "windows" {
		ending, compress = ".zip", zipped
		c.add("moot.exe", executable, p.binary)
		c.add("completions/moot.ps1", plain, r.completions["powershell"])
	} else {
		c.add("moot", executable, p.binary)
		c.add("completions/moot.bash", plain, r.completions["bash"])
		c.add("completions/_moot", plain, r.completions["zsh"])
		c.add("completions/moot.fish", plain, r.completions["fish"])
	}
	if t.os == "linux" {
		c.copyText("systemd/moot.service", plain, "deploy/systemd/moot.service")
		c.copyText("systemd/moot.toml", plain, "deploy/systemd/moot.toml")
		c.copyText("systemd/moot.sysusers", plain, "deploy/systemd/moot.sysusers")
	}
	if c.err != nil {
		return nil, c.err
	}
	archive, err := compress(tree(name, c.files), r.time)
	packages := []file{{name + ending, plain, archive}}
	if err != nil || t.os != "linux" {
		return packages, err
	}
	deb, err := r.deb(t, p)
	return append(packages, file{name + ".deb", plain, deb}), err
}
