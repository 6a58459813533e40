package service

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"

	"github.com/coreos/go-systemd/v22/journal"
)

// LogsToJournal reports whether standard error leads to systemd's journal.
func LogsToJournal() bool {
	connected, _ := journal.StderrIsJournalStream() // a variable that it cannot read means no
	return connected
}

// WithoutTime drops a record's time, as the journal has its own. It is for
// [slog.HandlerOptions.ReplaceAttr].
func WithoutTime(groups []string, attr slog.Attr) slog.Attr {
	if len(groups) == 0 && attr.Key == slog.TimeKey {
		return slog.Attr{}
	}
	return attr
}

// Journal puts a priority before each record, so that "journalctl -p warning"
// works. It takes whole records of slog's handlers, made with [WithoutTime], which
// then start with their level.
type Journal struct{ io.Writer }

var priorities = map[slog.Level]journal.Priority{
	slog.LevelDebug: journal.PriDebug, slog.LevelWarn: journal.PriWarning, slog.LevelError: journal.PriErr,
}

func (j Journal) Write(record []byte) (int, error) {
	from := bytes.TrimPrefix(bytes.TrimPrefix(record, []byte("level=")), []byte(`{"level":"`))
	priority := journal.PriInfo
	for level, own := range priorities {
		if bytes.HasPrefix(from, []byte(level.String())) {
			priority = own
		}
	}
	if _, err := fmt.Fprintf(j.Writer, "<%d>%s", priority, record); err != nil {
		return 0, err
	}
	return len(record), nil
}
