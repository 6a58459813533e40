package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/moot/moot"
)

func (a *app) version() *cobra.Command {
	cmd := command("version", "Print the release of this program", "moot version")
	cmd.Run = func(*cobra.Command, []string) {
		platform := runtime.GOOS + "/" + runtime.GOARCH
		if a.json {
			a.screen.JSON(fmt.Appendf(nil, `{"version":%q,"go":%q,"platform":%q}`, moot.Version(), runtime.Version(), platform))
		} else {
			a.screen.Line("moot %s (%s, %s)", moot.Version(), runtime.Version(), platform)
		}
	}
	return a.withJSON(cmd)
}
