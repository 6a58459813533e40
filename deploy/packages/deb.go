package main

import (
	"crypto/md5"
	"fmt"
	"slices"
	"time"
)

const (
	configuration = "etc/moot/moot.toml"
	maintainer    = "Moot maintainers <maintainers@users.noreply.moot.example>"

	controlFormat = `Package: moot
Version: %s
Architecture: %s
Maintainer: %s
Installed-Size: %d
Recommends: ca-certificates
Section: net
Priority: optional
Homepage: https://` + modulePath + `
Description: coordinator for AI agents, replicated by Raft
 moot lets agents in any language share tasks, locks, events and approvals,
 with no master and no outside database. This package has the command, which
 is both node and client, and a systemd unit that it does not start.
`
	changelogFormat = "moot (%s) unstable; urgency=medium\n\n  * Package moot %s.\n\n -- %s  %s\n"
)

// deb gives a package in the format of deb(5). The data folder is not among its
// files, so dpkg never removes that.
func (r release) deb(t target, p program) ([]byte, error) {
	version := debianVersion(r.version)
	changelog, err := gzipped(fmt.Appendf(nil, changelogFormat, version, r.version, maintainer, r.time.Format(time.RFC1123Z)))
	data := contents{source: r.source, err: err}
	data.add("usr/bin/moot", executable, p.binary)
	data.copyText(configuration, plain, "deploy/systemd/moot.toml")
	data.copyText("usr/lib/systemd/system/moot.service", plain, "deploy/systemd/moot.service")
	data.copyText("usr/lib/sysusers.d/moot.conf", plain, "deploy/systemd/moot.sysusers")
	data.add("usr/share/bash-completion/completions/moot", plain, r.completions["bash"])
	data.add("usr/share/zsh/vendor-completions/_moot", plain, r.completions["zsh"])
	data.add("usr/share/fish/vendor_completions.d/moot.fish", plain, r.completions["fish"])
	data.copyText("usr/share/doc/moot/README.md", plain, "README.md")
	data.copyText("usr/share/doc/moot/copyright", plain, "LICENSE")
	data.add("usr/share/doc/moot/NOTICES", plain, p.notices)
	data.add("usr/share/doc/moot/changelog.Debian.gz", plain, changelog)

	var sums []byte
	kibibytes := 0
	for _, f := range data.files {
		kibibytes += (len(f.data) + 1023) / 1024
		if f.name != configuration {
			sums = fmt.Appendf(sums, "%x  %s\n", md5.Sum(f.data), f.name)
		}
	}
	control := contents{source: r.source, err: data.err}
	control.add("control", plain, fmt.Appendf(nil, controlFormat, version, t.arch, maintainer, kibibytes))
	control.add("conffiles", plain, []byte("/"+configuration+"\n"))
	control.add("md5sums", plain, sums)
	for _, script := range []string{"postinst", "prerm", "postrm"} {
		control.copyText(script, executable, "deploy/packages/debian/"+script)
	}
	if control.err != nil {
		return nil, control.err
	}

	controlTar, err := tarGz(tree(".", control.files), r.time)
	if err != nil {
		return nil, err
	}
	dataTar, err := tarGz(tree(".", data.files), r.time)
	return slices.Concat([]byte("!<arch>\n"),
		r.arMember("debian-binary", []byte("2.0\n")), r.arMember("control.tar.gz", controlTar), r.arMember("data.tar.gz", dataTar)), err
}

// arMember is a header with name, time, owner, group, mode and size, and the
// data padded to an even length.
func (r release) arMember(name string, data []byte) []byte {
	header := fmt.Appendf(nil, "%-16s%-12d%-6d%-6d%-8s%-10d`\n", name, r.time.Unix(), 0, 0, "100644", len(data))
	return slices.Concat(header, data, []byte("\n")[:len(data)%2])
}
