package catalog

import (
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/sheet"
)

// units has the words that end a name such as body_mass_g, with the unit that each means.
var units = func() map[string]string {
	known := map[string]string{"pct": "%", "percent": "%", "lbs": "lb", "usd": "USD", "eur": "EUR", "gbp": "GBP", "chf": "CHF", "jpy": "JPY", "kwh": "kWh"}
	for _, unit := range strings.Fields("mm cm m km ft mi mg g kg lb oz ml ms mph kph") {
		known[unit] = unit
	}
	return known
}()

// unitIn gives the unit with which a column's name ends, if any.
func unitIn(column string) string {
	bare := strings.TrimRight(column, ")] ")
	for _, sign := range []string{"$", "€", "£", "¥", "%", "°C", "°F"} {
		if strings.HasSuffix(bare, sign) {
			return sign
		}
	}
	words := sheet.Words(column)
	// A capital M is as likely to mean millions, and a price per kg is not in kg.
	if len(words) < 2 || strings.HasSuffix(bare, "M") || slices.Contains(words, "per") || strings.Contains(column, "/") {
		return ""
	}
	if unit := units[words[len(words)-1]]; unit != "m" || !strings.ContainsAny(column, "$€£¥") && units[words[len(words)-2]] == "" {
		return unit
	}
	return ""
}
