package ingest

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/lazy"
)

// cellFormat is what a number format says of a value's meaning. Its rounding is ignored.
type cellFormat struct {
	date, clock bool
	percent     bool
	unit        string
	digits      int // of a code such as 00000
}

var (
	formatExtras   = lazy.Regexp(`"[^"]*"|\\.|[_*].|\[[^\]]*\]`)
	formatCurrency = lazy.Regexp(`\[\$([^\]-]+)`)
	formatElapsed  = lazy.Regexp(`(?i)\[(h+|m+|s+)\]`)
)

func (b *workbook) format(id int) cellFormat {
	f, known := b.formats[id]
	if known {
		return f
	}
	style, err := b.outline.GetStyle(id)
	if err != nil {
		return f
	}
	switch n := style.NumFmt; {
	case style.CustomNumFmt != nil:
		f = parseFormat(*style.CustomNumFmt)
	case n == 9 || n == 10:
		f.percent = true
	case n >= 18 && n <= 21 || n >= 32 && n <= 35 || n >= 45 && n <= 47:
		f.clock = true
	case n >= 14 && n <= 22 || n >= 27 && n <= 36 || n >= 50 && n <= 58:
		f.date = true
	}
	b.formats[id] = f
	return f
}

func parseFormat(code string) (f cellFormat) {
	code, _, _ = strings.Cut(code, ";")
	bare := strings.ReplaceAll(strings.ToLower(formatExtras().ReplaceAllString(code, "")), "general", "")
	f.clock = strings.ContainsAny(bare, "hs") || formatElapsed().MatchString(code)
	f.date = strings.ContainsAny(bare, "yd") || !f.clock && strings.Contains(bare, "m")
	f.percent = strings.Contains(bare, "%")
	if len(bare) > 1 && len(bare) < maxNumeral && strings.Trim(bare, "0") == "" {
		f.digits = len(bare)
	}
	literal := strings.Trim(formatExtras().ReplaceAllStringFunc(code, func(extra string) string {
		return choose.Either(extra[0] == '"' || extra[0] == '\\', strings.Trim(extra, `"\`), "")
	}), "#0?,.()-+ \u00a0")
	if found := formatCurrency().FindStringSubmatch(code); found != nil {
		literal = found[1]
	}
	// A comma after the last digit shows thousands, so the "m" of 0.0,,"m" is no unit.
	if unit, ok := unitOf(literal); ok && (isCurrency(unit) || !strings.HasSuffix(strings.TrimSpace(bare), ",")) {
		f.unit, f.digits = unit, 0
	}
	return f
}

// show writes a cell's stored number as text that is read back exactly.
func (f cellFormat) show(stored string, from1904 bool) (text string, number bool) {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return stored, false
	}
	const lastDay = 2958466 // the year 10000
	switch seconds := int64(math.Round(value * secondsADay)); {
	case !f.date && !f.clock || value < 0 || value >= lastDay:
	case !f.date || value < 1 && !from1904:
		return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60), false
	default:
		day, _ := excelize.ExcelDateToTime(float64(seconds/secondsADay), from1904) // it fails only below 0
		if !from1904 && value < 60 {
			day = time.Date(1899, 12, 31+int(seconds/secondsADay), 0, 0, 0, 0, time.UTC) // before the 29 February that 1900 never had
		}
		seconds %= secondsADay
		return day.Add(time.Duration(seconds) * time.Second).Format(choose.Either(seconds == 0, time.DateOnly, time.DateTime)), false
	}
	switch {
	case f.percent:
		return plainFloat(value*100) + "%", true
	case leadingDigits(stored) == len(stored):
		text = strings.Repeat("0", max(0, f.digits-len(stored))) + stored
	default:
		text = plainFloat(value)
	}
	if f.unit != "" {
		return text + choose.Either(f.unit == "%", "", " ") + f.unit, true
	}
	return text, true
}

// plainFloat keeps the 15 digits that a spreadsheet does, and so drops the noise of binary fractions.
func plainFloat(value float64) string {
	short := strconv.FormatFloat(value, 'g', 15, 64)
	if size := math.Abs(value); !strings.Contains(short, "e") || size >= 1e21 || size < 1e-20 {
		return short
	}
	value, _ = strconv.ParseFloat(short, 64) // it was just written
	return strconv.FormatFloat(value, 'f', -1, 64)
}
