package main

import (
	"encoding/json"
	"time"

	"github.com/spf13/pflag"

	"github.com/moot/moot/contracts"
)

// noLimit is the value of a --wait that has none.
const noLimit = "forever"

// optionalWait is the flag --wait[=DURATION].
type optionalWait struct {
	on    bool
	limit time.Duration
}

func (w *optionalWait) define(flags *pflag.FlagSet, usage string) {
	flags.VarPF(w, "wait", "", usage).NoOptDefVal = noLimit
}

func (w *optionalWait) Type() string   { return "duration" }
func (w *optionalWait) String() string { return "" }

func (w *optionalWait) Set(text string) error {
	if w.on, w.limit = true, forEver; text == noLimit {
		return nil
	}
	limit, err := contracts.ParseDuration(text)
	w.limit = time.Duration(limit)
	return err
}

// checkArguments finds the limit in "--wait 1h", which the flag leaves to the arguments.
func (w *optionalWait) checkArguments(args []string) error {
	for _, arg := range args[min(1, len(args)):] {
		if _, err := contracts.ParseDuration(arg); err == nil && w.limit == forEver && !json.Valid([]byte(arg)) {
			return invalid("%q is one argument too many: write --wait=%[1]s", arg)
		}
	}
	return nil
}
