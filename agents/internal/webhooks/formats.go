package webhooks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/moot/moot/contracts"
)

// slackLimit is how many characters the text of one of Slack's blocks may have.
const slackLimit = 3000

// render gives the body for an event's envelope.
func render(to contracts.Subscription, envelope json.RawMessage, publicURL string) ([]byte, error) {
	var event contracts.Event
	if err := json.Unmarshal(envelope, &event); err != nil {
		return nil, fmt.Errorf("read the event: %w", err)
	}
	link := fmt.Sprintf("%s/console/%s/events/%d", publicURL, url.PathEscape(event.DomainID), event.Seq)
	if to.Webhook.Format == contracts.WebhookSlack {
		return encode(forSlack(event, link))
	}
	return encode(struct {
		contracts.Event
		Subscription string `json:"subscription"`
		ConsoleURL   string `json:"console_url"`
	}{event, to.Name, link})
}

func encode[T any](body T) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // payloads stay as they were sent
	err := encoder.Encode(body)
	return bytes.TrimSpace(text.Bytes()), err
}

type slackMessage struct {
	Text        string       `json:"text"` // for notifications
	Markup      bool         `json:"mrkdwn"`
	Parse       string       `json:"parse"`
	LinkNames   bool         `json:"link_names"`
	UnfurlLinks bool         `json:"unfurl_links"`
	UnfurlMedia bool         `json:"unfurl_media"`
	Blocks      []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

// Slack refuses emoji on markup, and verbatim on plain text.
type slackText struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Emoji    *bool  `json:"emoji,omitempty"`
	Verbatim bool   `json:"verbatim,omitempty"`
}

// forSlack puts all that users wrote into plain text. Only the link is markup.
func forSlack(e contracts.Event, link string) slackMessage {
	plain := func(text string) slackBlock {
		return slackBlock{"section", slackText{Type: "plain_text", Text: slackEscape(text), Emoji: new(false)}}
	}
	title := fmt.Sprintf("%s in %s", e.EventType, e.DomainID)
	blocks := []slackBlock{plain(fmt.Sprintf("%s\nby %s at %s", title, e.Principal, e.Time.Format(time.RFC3339)))}
	if text := readable(e.Payload); strings.TrimSpace(text) != "" {
		blocks = append(blocks, plain(text))
	}
	blocks = append(blocks, slackBlock{"section", slackText{Type: "mrkdwn", Text: "<" + slackEscape(link) + "|Open in the console>", Verbatim: true}})
	return slackMessage{Text: slackEscape(title), Parse: "none", Blocks: blocks}
}

// readable shows an object as a line for each field, and a string without quotes.
func readable(payload json.RawMessage) string {
	unquoted := func(value json.RawMessage) string {
		var text string
		if json.Unmarshal(value, &text) == nil {
			return text
		}
		return string(value)
	}
	fields := json.NewDecoder(bytes.NewReader(payload))
	if opening, _ := fields.Token(); opening != json.Delim('{') {
		return unquoted(payload)
	}
	var lines []string
	for fields.More() && len(lines) < slackLimit {
		var value json.RawMessage
		name, err := fields.Token()
		if err != nil || fields.Decode(&value) != nil {
			return string(payload)
		}
		lines = append(lines, fmt.Sprintf("%s: %s", name, unquoted(value)))
	}
	return strings.Join(lines, "\n")
}

// slackEscape takes the meaning from the three characters of which Slack builds
// mentions and links, and cuts the text to fit however Slack counts.
func slackEscape(text string) string {
	var out strings.Builder
	length := 0
	for _, r := range text {
		piece, size := string(r), utf16.RuneLen(r)
		switch {
		case r == '&':
			piece, size = "&amp;", len("&amp;")
		case r == '<':
			piece, size = "&lt;", len("&lt;")
		case r == '>':
			piece, size = "&gt;", len("&gt;")
		case unicode.IsControl(r) && r != '\n', unicode.Is(unicode.Bidi_Control, r):
			piece = " "
		}
		if length += size; length >= slackLimit {
			return out.String() + "…"
		}
		out.WriteString(piece)
	}
	return out.String()
}
