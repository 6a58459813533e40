package api

import (
	"net/http"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/api/internal/schema"
)

// serveImport takes domain.import's input from the query, and its bundle from the body.
func (d *door) serveImport(w http.ResponseWriter, r *http.Request) error {
	const usage = "use PUT /v1/domain.import?name=NAME&admin=ADMIN, with the bundle as the body"
	if r.Method != http.MethodPut && r.Method != http.MethodPost {
		return wrongMethod(w, "PUT, POST", usage)
	}
	token, err := bearer(r)
	if err != nil {
		return err
	}
	caller, ctx := client.New(inTurn{d.As(token), d.chunks}, ""), client.WithTraceParent(r.Context(), traceParent(r.Header))
	if r.URL.RawQuery == "" {
		return contracts.ErrInvalid.Errorf("name and admin are missing: %s", usage)
	}
	input, err := queryInput(contracts.DomainImport.Operation, r.URL.RawQuery)
	if err != nil {
		return err
	}
	in, err := contracts.DomainImport.Decode(input)
	if err != nil {
		return err
	}
	defer d.uploads.Add(-1)
	if d.uploads.Add(1) > maxUploads {
		return contracts.ErrOverloaded.Errorf("this node has %d uploads under way: try again in a moment, or call another", maxUploads)
	}
	out, err := caller.DomainImport(ctx, *in.(*contracts.ImportDomain), &arriving{door: d, body: r.Body, control: http.NewResponseController(w)})
	if err != nil {
		return interrupted(err, true)
	}
	output, err := contracts.EncodeOutput(&out)
	if err != nil {
		return err
	}
	return d.deliver(w, contracts.DomainImport.Writes, output)
}

// importPath describes domain.import, which has its input where a read's GET does.
func importPath(put endpoint, query []parameter) pathItem {
	bundle := contentOf("The bundle, as domain.export gave it.", contracts.DomainExport.StreamType(), &schema.Schema{Type: "string", Format: "binary"})
	bundle.Required = true
	put.RequestBody, put.Parameters = &bundle, query
	post := put
	post.ID += "_by_post"
	return pathItem{Put: &put, Post: &post}
}
