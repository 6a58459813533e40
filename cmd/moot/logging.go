package main

import (
	"io"
	"log/slog"

	"github.com/spf13/pflag"

	"github.com/moot/moot/cmd/moot/internal/service"
	"github.com/moot/moot/cmd/moot/internal/settings"
)

// logFlags belong to the commands that run until they are stopped.
type logFlags struct{ level, format settings.Choice }

func (l *logFlags) define(flags *pflag.FlagSet) {
	l.level = settings.Choice{Value: "info", Of: []string{"debug", "info", "warn", "error"}}
	l.format = settings.Choice{Value: "text", Of: []string{"text", "json"}}
	flags.Var(&l.level, "log-level", "the least `level` that is logged: debug, info, warn or error")
	flags.Var(&l.format, "log-format", "the `format` of the log on standard error: text or json")
}

func (l *logFlags) json() bool { return l.format.Value == "json" }

func (l *logFlags) logger(to io.Writer) *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(l.level.Value)) // the flag allows only slog's names
	options := &slog.HandlerOptions{Level: level}
	if service.LogsToJournal() {
		to, options.ReplaceAttr = service.Journal{Writer: to}, service.WithoutTime
	}
	if l.json() {
		return slog.New(slog.NewJSONHandler(to, options))
	}
	return slog.New(slog.NewTextHandler(to, options))
}
