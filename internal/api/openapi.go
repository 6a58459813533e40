package api

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/api/internal/schema"
)

const overview = `Each operation is a POST whose body is a JSON object, whatever the Content-Type says. ` +
	`An empty body is {}. Reads also take GET with query parameters. Any node takes any call. ` +
	`Errors are RFC 9457 problems with a stable code, and a detail that says what to do next.`

type document struct {
	OpenAPI string `json:"openapi"`
	Info    struct {
		Title       string `json:"title"`
		Version     string `json:"version"`
		Description string `json:"description"`
	} `json:"info"`
	Security   []map[string][]string `json:"security"`
	Paths      map[string]pathItem   `json:"paths"`
	Components struct {
		Schemas         map[string]*schema.Schema    `json:"schemas"`
		Parameters      map[string]parameter         `json:"parameters"`
		Responses       map[string]content           `json:"responses"`
		SecuritySchemes map[string]map[string]string `json:"securitySchemes"`
	} `json:"components"`
}

type pathItem struct {
	Get  *endpoint `json:"get,omitzero"`
	Post *endpoint `json:"post,omitzero"`
	Put  *endpoint `json:"put,omitzero"`
}

type endpoint struct {
	ID          string                `json:"operationId"`
	Summary     string                `json:"summary"`
	Description string                `json:"description,omitzero"`
	Tags        []string              `json:"tags"`
	Security    []map[string][]string `json:"security,omitzero"`
	Parameters  []parameter           `json:"parameters,omitzero"`
	RequestBody *content              `json:"requestBody,omitzero"`
	Responses   map[string]content    `json:"responses"`
}

type parameter struct {
	Ref         string         `json:"$ref,omitzero"`
	Name        string         `json:"name,omitzero"`
	In          string         `json:"in,omitzero"`
	Description string         `json:"description,omitzero"`
	Required    bool           `json:"required,omitzero"`
	Schema      *schema.Schema `json:"schema,omitzero"`
}

// content is a request body or a response.
type content struct {
	Ref         string                               `json:"$ref,omitzero"`
	Description string                               `json:"description,omitzero"`
	Required    bool                                 `json:"required,omitzero"`
	Content     map[string]map[string]*schema.Schema `json:"content,omitzero"`
}

func contentOf(description, mediaType string, s *schema.Schema) content {
	return content{Description: description, Content: map[string]map[string]*schema.Schema{mediaType: {"schema": s}}}
}

func responses(success content) map[string]content {
	return map[string]content{"200": success, "default": {Ref: "#/components/responses/Problem"}}
}

// OpenAPI gives the OpenAPI 3.1 document of a release.
func OpenAPI(version string) ([]byte, error) {
	c := schema.NewCatalog()
	for _, op := range contracts.Operations() {
		successOf(c, op)
	}
	doc := document{OpenAPI: "3.1.0", Security: []map[string][]string{{"token": {}}}, Paths: fixedPaths(c)}
	doc.Info.Title, doc.Info.Version, doc.Info.Description = "moot", cmp.Or(version, "unknown"), overview
	for _, op := range contracts.Operations() {
		doc.Paths[routeOf(op)] = pathOf(c, op)
	}
	doc.Components.Schemas = c.Named
	doc.Components.SecuritySchemes = map[string]map[string]string{"token": {"type": "http", "scheme": "bearer"}}
	doc.Components.Responses = map[string]content{
		"Problem": contentOf("A refusal or a failure. A write was not done, unless the code is outcome_unknown.",
			problemType, c.Describe(reflect.TypeFor[contracts.Error](), schema.AsOutput)),
	}
	doc.Components.Parameters = map[string]parameter{
		"domain": {Name: "domain", In: "path", Required: true, Schema: &schema.Schema{Type: "string"},
			Description: `The domain. The first is named "default".`},
		"key": {Name: keyHeader, In: "header", Schema: &schema.Schema{Type: "string"},
			Description: "For 24 hours, a repeat by the same account gets the first answer, on any node."},
		"trace": {Name: "traceparent", In: "header", Schema: &schema.Schema{Type: "string"},
			Description: "W3C trace context: the parent of the call's span. The answer has that span in the same header."},
		"fence": {Name: fenceHeader, In: "header", Schema: &schema.Schema{Type: "integer", Format: "int64", Minimum: new(1)},
			Description: "The write happens only if this lease is still the caller's."},
	}
	return json.Marshal(doc, json.Deterministic(true), jsontext.WithIndent("  "))
}

func successOf(c *schema.Catalog, op *contracts.Operation) content {
	if op.Streams() {
		return contentOf("The output, as a stream. If it fails midway, the connection breaks.", op.StreamType(), &schema.Schema{Type: "string", Format: "binary"})
	}
	return contentOf("The output.", jsonType, c.Describe(op.OutputType(), schema.AsOutput))
}

func pathOf(c *schema.Catalog, op *contracts.Operation) pathItem {
	noun, _, _ := strings.Cut(op.Name(), ".")
	post := endpoint{
		ID: strings.ReplaceAll(op.Name(), ".", "_"), Summary: op.Help(), Tags: []string{noun},
		Description: fmt.Sprintf("It needs the permission %s.", op.Permission()),
		Responses:   responses(successOf(c, op)),
	}
	if !op.SwarmWide() {
		post.Parameters = []parameter{{Ref: "#/components/parameters/domain"}}
	}
	post.Parameters = slices.Clip(append(post.Parameters, parameter{Ref: "#/components/parameters/trace"}))
	get, body := post, contentOf("", jsonType, c.Describe(op.InputType(), schema.AsInput))
	post.RequestBody = &body
	for _, f := range schema.FieldsOf(op.InputType()) {
		body.Required = body.Required || !f.Optional
		get.Parameters = append(get.Parameters, parameter{
			Name: f.Name, In: "query", Description: f.Help, Required: !f.Optional, Schema: c.Describe(f.Type, schema.AsInput),
		})
	}
	if op == contracts.TableUpload.Operation {
		return uploadPath(post, get.Parameters)
	}
	if op == contracts.DomainImport.Operation {
		return importPath(post, get.Parameters)
	}
	if op.Writes() && !op.Recorded() {
		post.Parameters = append(post.Parameters, parameter{Ref: "#/components/parameters/key"}, parameter{Ref: "#/components/parameters/fence"})
		return pathItem{Post: &post}
	}
	if op == contracts.EventStream.Operation {
		get.Parameters = append(get.Parameters, parameter{
			Name: lastEventHeader, In: "header", Description: "The id of the last event that arrived. It overrules after.", Schema: &schema.Schema{Type: "string"},
		})
	}
	get.ID += "_by_query"
	return pathItem{Get: &get, Post: &post}
}

func fixedPaths(c *schema.Catalog) map[string]pathItem {
	open := func(id, summary, mediaType, kind string) pathItem {
		return pathItem{Get: &endpoint{
			ID: id, Summary: summary, Tags: []string{"node"}, Security: []map[string][]string{},
			Responses: responses(contentOf("Success.", mediaType, &schema.Schema{Type: kind})),
		}}
	}
	discovery := open("discovery", "List the members for Prometheus's HTTP service discovery. The token must allow metrics.read.", jsonType, "array")
	discovery.Get.Security = nil // so the document's holds
	results := contentOf("A result for each call.", jsonType, c.Describe(reflect.TypeFor[contracts.BatchReplies](), schema.AsOutput))
	calls := contentOf("", jsonType, c.Describe(reflect.TypeFor[contracts.Batch](), schema.AsInput))
	calls.Required = true
	return map[string]pathItem{
		"/healthz":      open("healthz", "Tell that the process runs.", "text/plain", "string"),
		"/readyz":       open("readyz", "Tell whether the node can serve a write.", "text/plain", "string"),
		"/metrics":      open("metrics", "Give the node's metrics, for Prometheus. They name domains to a token that allows metrics.read.", "text/plain", "string"),
		"/discovery":    discovery,
		"/openapi.json": open("openapi", "Give this document.", jsonType, "object"),

		"/v1/{domain}" + tracesPath:                       {Post: tracesEndpoint()},
		contracts.PingPath + "{domain}/{secret}":          pingPath(false),
		contracts.PingPath + "{domain}/{secret}/{signal}": pingPath(true),
		"/v1/batch": {Post: &endpoint{
			ID: "batch", Summary: "Run up to 1,000 calls, of 8 MiB in all, in order. They fail one by one.",
			Tags: []string{"batch"}, RequestBody: &calls, Responses: responses(results),
		}},
	}
}
