package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/bench/internal/cases"
	"github.com/moot/moot/bench/internal/cluster"
)

func parse(args []string, progress io.Writer) (r *cases.Run, jsonFile string, err error) {
	r = &cases.Run{Progress: progress, Setups: map[string][]cluster.Setup{}}
	// The temporary folder is often in memory, where a sync costs nothing.
	cache, _ := os.UserCacheDir()
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(progress)
	names := flags.String("cases", "default", "the cases, with commas; default is all but long")
	systems := flags.String("systems", strings.Join(cases.Systems(), ","), "the systems, with commas")
	flags.IntVar(&r.Rounds, "rounds", 3, "rounds of each case")
	flags.DurationVar(&r.Time, "time", 4*time.Second, "the measured time of a round")
	flags.DurationVar(&r.WarmUp, "warmup", time.Second, "load before the measured time")
	flags.DurationVar(&r.Long, "long", 10*time.Minute, "the time of the case long")
	flags.IntVar(&r.Backlog, "backlog", 1_000_000, "the tasks of the case million")
	flags.StringVar(&r.Dir, "dir", filepath.Join(cache, "moot-bench"), "a `folder` on the disk to measure")
	flags.StringVar(&r.Profile, "profile", "", "save CPU and allocation profiles of moot's leader, a follower and the client in this `folder`")
	flags.StringVar(&r.MootBinary, "moot", "", "measure this `binary`, and do not build moot")
	flags.StringVar(&jsonFile, "json", "", "also write the report to this `file`")
	flags.BoolVar(&r.Try, "try", false, "in go64, go256, http and one, measure every plausible set-up, and judge each system by its best")
	flags.Func("setup", "`SYSTEM=PLACE/CONNECTIONS/STYLE`, in place of the usual one; several, with commas, are compared", func(value string) error {
		system, list, _ := strings.Cut(value, "=")
		err := known("system", []string{system}, cases.Systems())
		for text := range strings.SplitSeq(list, ",") {
			_, bad := cluster.Setup(text).Plan(1, 3, 0)
			err = errors.Join(err, bad)
			r.Setups[system] = append(r.Setups[system], cluster.Setup(text))
		}
		return err
	})
	flags.Usage = func() {
		flags.PrintDefaults()
		fmt.Fprintln(progress, "\nCases:")
		for _, c := range cases.All() {
			fmt.Fprintf(progress, "  %-8s %s\n", c.Name, c.About)
		}
	}
	if err := flags.Parse(args); err != nil {
		return nil, "", err
	}
	if flags.NArg() > 0 {
		return nil, "", fmt.Errorf("%q is no flag: see -help", flags.Arg(0))
	}
	if r.Rounds < 1 || r.Backlog < 1 || r.Time <= 0 || r.Long <= 0 || r.WarmUp < 0 {
		return nil, "", errors.New("-rounds, -backlog, -time and -long must be above 0, and -warmup not below it")
	}
	// The servers run in folders of their own.
	for _, path := range []*string{&r.Dir, &r.MootBinary} {
		if *path != "" {
			if *path, err = filepath.Abs(*path); err != nil {
				return nil, "", err
			}
		}
	}
	asked, all := strings.Split(*names, ","), []string{"default"}
	for _, c := range cases.All() {
		all = append(all, c.Name)
		if slices.Contains(asked, c.Name) || slices.Contains(asked, "default") && !c.Extra {
			r.Cases = append(r.Cases, c)
		}
	}
	r.Systems = strings.Split(*systems, ",")
	return r, jsonFile, errors.Join(known("case", asked, all), known("system", r.Systems, cases.Systems()))
}

func known(kind string, asked, all []string) error {
	for _, name := range asked {
		if !slices.Contains(all, name) {
			return fmt.Errorf("there is no %s %q: give %s", kind, name, strings.Join(all, ", "))
		}
	}
	return nil
}
