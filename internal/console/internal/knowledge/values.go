package knowledge

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

const gistLength = 140

// ConceptIn gives the concept that a value is, or nil.
func ConceptIn(key string, value json.RawMessage) *contracts.Concept {
	var concept contracts.Concept
	if !strings.HasPrefix(key, contracts.MeaningPrefix) || json.Unmarshal(value, &concept) != nil || concept.Name == "" {
		return nil
	}
	return &concept
}

// structureIn words the item of a table or a join, and gives nothing for others.
func structureIn(key string, value json.RawMessage) string {
	if !strings.HasPrefix(key, contracts.StructurePrefix) {
		return ""
	}
	var join contracts.Join
	if json.Unmarshal(value, &join) == nil && key == join.Key() {
		return join.Table + "." + join.Column + " refers to " + join.ToTable + "." + join.ToColumn
	}
	var table contracts.TableStructure
	if json.Unmarshal(value, &table) != nil || key != contracts.TableKey(table.Table) {
		return ""
	}
	var names []string
	for _, column := range table.Columns {
		names = append(names, column.Name)
	}
	return "the columns " + strings.Join(names, ", ")
}

// gist gives the start of a value in a line, without JSON's quotes and outer braces.
func gist(key string, value json.RawMessage) string {
	if concept := ConceptIn(key, value); concept != nil {
		return site.Clip(concept.Means, gistLength)
	}
	if words := structureIn(key, value); words != "" {
		return site.Clip(words, gistLength)
	}
	var line strings.Builder
	tokens := jsontext.NewDecoder(bytes.NewReader(value))
	for gap := ""; line.Len() <= 4*gistLength; {
		token, err := tokens.ReadToken()
		if err != nil {
			break
		}
		text, depth := token.String(), tokens.StackDepth()
		switch token.Kind() {
		case '{', '[':
			if depth > 1 {
				line.WriteString(gap + text)
			}
			gap = ""
		case '}', ']':
			if gap = ", "; depth > 0 {
				line.WriteString(text)
			}
		default:
			line.WriteString(gap + text)
			gap = ", "
			if within, read := tokens.StackIndex(depth); within == '{' && read%2 == 1 {
				gap = ": "
			}
		}
	}
	if line.Len() == 0 {
		return site.Clip(string(value), gistLength)
	}
	return site.Clip(line.String(), gistLength)
}

// typed reads what a person typed as a value: JSON, or else plain text. What only
// begins as JSON is refused, since it would be stored as something else than was meant.
func typed(text string) (json.RawMessage, error) {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return nil, contracts.ErrInvalid.Errorf("the value is empty: type text, a number or JSON")
	case json.Valid([]byte(text)):
		return json.RawMessage(text), nil
	case strings.ContainsAny(text[:1], `{["`):
		return nil, contracts.ErrInvalid.Errorf("the value begins as JSON, and is none: check its brackets and quotes, or put the whole text in double quotes")
	}
	quoted, err := jsontext.AppendQuote(nil, text)
	if err != nil {
		return nil, contracts.ErrInvalid.Errorf("the value is not UTF-8: type it again")
	}
	return quoted, nil
}
