// Package schemas checks payloads against users' JSON Schemas (2020-12). Neither
// a schema nor a payload can make it load anything, or work beyond a budget.
//
// The library that does the checking has no bounds of its own. So a schema is
// first measured as a document and as a graph, and then its compiled form is
// fitted with a meter, which counts steps and not time.
//
// The package makes no compatibility promise.
package schemas

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// base is the address of every schema. Nothing can be loaded from its scheme.
const base = "moot://contract/schema"

// schema is a compiled schema. It checks one payload at a time.
type schema struct {
	root  *jsonschema.Schema
	meter *meter
	// size is a generous guess at the bytes that it takes in memory.
	size int
}

type noLoader struct{}

func (noLoader) Load(string) (any, error) { return nil, errors.ErrUnsupported }

// compile's error completes a sentence that begins with the schema's field.
func compile(text []byte) (*schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("is not JSON (%w): give a JSON Schema", err)
	}
	outline, err := survey(document)
	if err != nil {
		return nil, err
	}
	m := new(meter)
	patterns := &patterns{meter: m, known: map[string]*pattern{}}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(noLoader{})
	compiler.UseRegexpEngine(patterns.compile)
	if err := compiler.AddResource(base, document); err != nil {
		return nil, explainInvalid(err)
	}

	// The library compiles only what is used, and a fault in the rest is one too.
	var roots []*jsonschema.Schema
	for _, pointer := range append([]string{""}, outline.references...) {
		root, err := compiler.Compile(base + "#" + (&url.URL{Fragment: pointer}).EscapedFragment())
		if err != nil {
			return nil, explainInvalid(err)
		}
		roots = append(roots, root)
	}
	nodes, err := measure(roots, outline)
	if err != nil {
		return nil, err
	}
	m.fit(nodes)
	return &schema{root: roots[0], meter: m, size: 16*len(text) + 2048*len(nodes) + 128*patterns.size}, nil
}

func explainInvalid(err error) error {
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return refersOutside(load.URL)
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if fault, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			_, within, _ := strings.Cut(invalid.URL, "#")
			fault = mostTelling(fault)
			return fmt.Errorf("is not a valid JSON Schema %s: %s; correct it", place(within+pointerTo(fault.InstanceLocation)), describe(fault).text)
		}
	}
	return fmt.Errorf("is not a valid JSON Schema: %s; correct it", clip(strings.ReplaceAll(err.Error(), base, ""), maxText))
}

func refersOutside(address string) error {
	return fmt.Errorf("refers to %q, which is outside it: copy that into $defs, and refer to it as #/$defs/NAME",
		clip(strings.TrimPrefix(address, strings.TrimSuffix(base, "schema")), maxText))
}
