package screen

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
)

// Progress is a bar on a terminal, and nothing anywhere else.
type Progress struct {
	bar    *progressbar.ProgressBar
	shared bool // with the results
}

// Progress starts a bar for total steps.
func (s *Screen) Progress(label string, total int) Progress {
	if total == 0 || !IsTerminal(s.Err) || os.Getenv("TERM") == "dumb" {
		return Progress{}
	}
	return Progress{shared: IsTerminal(s.Out), bar: progressbar.NewOptions(total,
		progressbar.OptionSetWriter(s.Err), progressbar.OptionSetDescription(label), progressbar.OptionSetWidth(25),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())}
}

// Transfer starts a bar for bytes, whose total is negative if it is not known. It
// counts what is written to it, and stays until it is cleared.
func (s *Screen) Transfer(label string, total int64) Progress {
	if total == 0 || !IsTerminal(s.Err) || os.Getenv("TERM") == "dumb" {
		return Progress{}
	}
	return Progress{bar: progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(s.Err), progressbar.OptionSetDescription(Escape(label)), progressbar.OptionSetWidth(25),
		progressbar.OptionShowBytes(true), progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetRenderBlankState(true))}
}

func (p Progress) Write(data []byte) (int, error) {
	if p.bar != nil {
		_ = p.bar.Add(len(data))
	}
	return len(data), nil
}

// Step counts one more.
func (p Progress) Step() {
	if p.bar != nil {
		_ = p.bar.Add(1) // a bar that cannot be drawn stops nothing
	}
}

// Clear takes the bar off its line, until the next step.
func (p Progress) Clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// MakeRoom clears the bar if a result is about to be printed on its line.
func (p Progress) MakeRoom() {
	if p.shared {
		p.Clear()
	}
}
