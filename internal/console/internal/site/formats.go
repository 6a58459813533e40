package site

import (
	"encoding/json"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/moot/moot/internal/exact"
)

// formats are the functions of templates that need no visit. Templates are not
// typed, so some take any kind of string or integer.
var formats = template.FuncMap{
	"ago":    ago,
	"badge":  badge,
	"clip":   func(most int, text any) string { return Clip(textOf(text), most) },
	"count":  count,
	"exact":  Exact,
	"join":   func(items []string) string { return strings.Join(items, ", ") },
	"json":   func(value any) (string, error) { text, err := json.Marshal(value); return string(text), err },
	"number": number,
	"text":   Text,
	"words":  words,
}

func textOf(value any) string {
	if raw, ok := value.(json.RawMessage); ok {
		return Text(raw)
	}
	return fmt.Sprint(value)
}

// Text gives a JSON string without its quotes, and other JSON as it is written.
func Text(value json.RawMessage) string {
	text := string(value)
	_ = json.Unmarshal(value, &text) // which leaves all else alone
	return text
}

// Exact lays JSON out whole, with an escape for whatever could not be seen.
func Exact(value json.RawMessage) string {
	text, err := exact.JSON(value)
	if err != nil && len(value) > 0 {
		return exact.Quoted(string(value))
	}
	return text
}

// Clip cuts text to a number of characters.
func Clip(text string, most int) string {
	for at := range text {
		if most--; most < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

func words(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") }

func number(integer any) string {
	digits := fmt.Sprint(integer)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// count gives "1 task" or "1,200 tasks".
func count(integer any, noun string) string {
	if number(integer) != "1" {
		noun += "s"
	}
	return number(integer) + " " + noun
}

func ago(t time.Time) template.HTML {
	if t.IsZero() {
		return "–"
	}
	since, phrase := time.Since(t), "%s ago"
	if since < 0 {
		since, phrase = -since, "in %s"
	}
	span := fmt.Sprint(int(since.Seconds()), " s")
	switch {
	case since >= 48*time.Hour:
		span = fmt.Sprint(int(since.Hours()/24), " days")
	case since >= 2*time.Hour:
		span = fmt.Sprint(int(since.Hours()), " h")
	case since >= time.Minute:
		span = fmt.Sprint(int(since.Minutes()), " min")
	}
	t = t.UTC()
	return template.HTML(fmt.Sprintf(`<time datetime="%s" title="%s">`+phrase+`</time>`, t.Format(time.RFC3339), t.Format(time.DateTime+" UTC"), span))
}

// tones colour the statuses of all areas alike. Others are grey.
var tones = map[string]string{
	"good": "ok done approved accepted healthy active alive yes dispatched resolved right passed delivered leading met better",
	"info": "claimed bidding running confirmed requested used",
	"warn": "pending waiting needs_user partial open candidate paused stale disputed late timed_out review awaiting_review",
	"bad":  "failed rejected denied missed missing failing no wrong quarantined disabled plan_changed no_gate down worse",
}

func badge(status any) template.HTML {
	class := "badge"
	for tone, statuses := range tones {
		if strings.Contains(" "+statuses+" ", fmt.Sprint(" ", status, " ")) {
			class += " " + tone
		}
	}
	return template.HTML(`<span class="` + class + `">` + template.HTMLEscapeString(words(status)) + `</span>`)
}
