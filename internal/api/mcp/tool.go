package mcp

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/api/internal/schema"
)

// tool is an operation as a model gets it.
type tool struct {
	op          *contracts.Operation
	title, help string
	// more is a struct of the fields that the tool adds to the input, or describes anew.
	more reflect.Type
	// hidden fields are taken, but are not worth a model's attention.
	hidden []string
	// also is the operation with which the tool goes on. No field is then required.
	also *contracts.Operation
	// reads reports whether a call of a write only reads.
	reads func(arguments) bool
	// destructive tools end or replace something. Idempotent ones do no more when repeated.
	destructive, idempotent bool

	run func(*call) (contracts.Output, error)
}

func toolName(op *contracts.Operation) string { return strings.ReplaceAll(op.Name(), ".", "_") }

// Inputs gives the JSON Schema of each tool's arguments, by the tool's name.
func Inputs() (inputs map[string][]byte, err error) {
	inputs = map[string][]byte{}
	for _, t := range tools() {
		if inputs[toolName(t.op)], err = json.Marshal(t.describe(false).InputSchema); err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

func (t *tool) describe(keepsLeases bool) *sdk.Tool {
	input := schema.Whole(t.op.InputType(), schema.AsInput)
	maps.Copy(input.Properties, schema.Whole(t.more, schema.AsInput).Properties)
	for _, name := range t.hidden {
		delete(input.Properties, name)
	}
	output := schema.Whole(t.op.OutputType(), schema.AsOutput)
	if t.also != nil {
		input.Required = nil
		other := schema.Whole(t.also.OutputType(), schema.AsOutput).Properties
		maps.Copy(other, output.Properties)
		output.Properties = other
	}
	// Clients check a refusal against this schema too, and it has only the remarks.
	maps.Copy(output.Properties, schema.Whole(reflect.TypeFor[remarks](), schema.AsOutput).Properties)
	output.Required = nil
	if !keepsLeases {
		delete(output.Properties, "leases_held")
		delete(output.Properties, "leases_lost")
	}
	visit(output, plain)
	visit(input, func(s *schema.Schema) {
		plain(s)
		fitModels(s, keepsLeases)
	})
	return &sdk.Tool{
		Name: toolName(t.op), Title: t.title, Description: t.help, InputSchema: input, OutputSchema: output,
		Annotations: &sdk.ToolAnnotations{
			Title: t.title, ReadOnlyHint: !t.op.Writes(), DestructiveHint: &t.destructive, IdempotentHint: t.idempotent,
			// Only a question can leave the swarm, for the domain's language model.
			OpenWorldHint: new(t.op == contracts.QuestionAsk.Operation),
		},
	}
}

// visit goes through a schema from its leaves up.
func visit(s *schema.Schema, change func(*schema.Schema)) {
	if s == nil {
		return
	}
	values, _ := s.Additional.(*schema.Schema)
	for _, part := range slices.Concat([]*schema.Schema{s.Items, values}, s.AnyOf, slices.Collect(maps.Values(s.Properties))) {
		visit(part, change)
	}
	change(s)
}

// plain takes out OpenAPI's own formats, of which validators warn, and the names of operations.
func plain(s *schema.Schema) {
	if s.Format != "date-time" {
		s.Format = ""
	}
	s.Description = forModel(s.Description)
}

// fitModels keeps to what the usual model APIs take: each value has a type, each
// list has items, and objects are open.
func fitModels(s *schema.Schema, keepsLeases bool) {
	switch {
	case s.Type == "" && s.AnyOf == nil:
		// Given no type, models write JSON into a string.
		s.AnyOf = []*schema.Schema{{Type: "object"}, {Type: "array", Items: &schema.Schema{}}, {Type: "string"}, {Type: "number"}, {Type: "boolean"}}
	case s.Type == "":
		s.Type, s.AnyOf = "string", nil // a duration or a time
	case s.Additional == false:
		s.Additional = nil
	}
	if wait := s.Properties["wait"]; wait != nil {
		wait.Description = strings.Replace(wait.Description, "at most 5m", `such as "50s", which is the most`, 1)
	}
	if lease := s.Properties["lease"]; lease != nil {
		lease.Description = `How long it is held without a renewal ("15m"; 1s to 1h).`
	}
	if keepsLeases {
		delete(s.Properties, "lease")
	}
}
