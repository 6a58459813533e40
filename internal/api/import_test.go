package api_test

import (
	"net/http"
	"strings"
)

// tourDomains is the part of the tour that is about a domain as a whole. It ends with a reset.
func (t *tour) tourDomains() {
	t.call(200, "asset.adopt", `{"kind":"prompt","name":"tone","text":"Be brief.","for":"wording"}`)
	t.call(200, "asset.list", `{}`)
	t.call(200, "asset.remove", `{"kind":"prompt","name":"tone"}`)

	t.call(200, "domain.begin_export", `{}`)
	t.call(200, "domain.read_export", `{}`)
	id := t.call(200, "domain.begin_import", `{"name":"steps","admin":"owner"}`).ID
	t.call(200, "domain.put_import", `{"id":%q,"records":[{"value":{"key":"k","value":1}}]}`, id)
	t.call(200, "domain.finish_import", `{"id":%q,"records":1,"header":{"moot_bundle":1,"exported_at":"2030-01-01T00:00:00Z",
		"domain":{"name":"old","retention":"1d","max_depth":1,"max_descendants":1,"strict":false,"usable_tier":"candidate"}}}`, id)
	t.call(404, "domain.cancel_import", `{"id":%q}`, id)
	_, bundle := t.send(http.MethodGet, "/v1/steps/domain.export", "")
	t.called["domain.export"] = strings.HasPrefix(string(bundle), `{"moot_bundle":1`)
	status, output := t.send(http.MethodPut, "/v1/domain.import?name=copy&admin=owner", string(bundle))
	t.called["domain.import"] = status == http.StatusOK
	must(t.T, t.validate(output, "paths", "/v1/domain.import", "put", "responses", "200", "content", "application/json", "schema"))

	t.call(200, "domain.reset", `{}`)
	t.call(200, "domain.choose_carryover", `{"source":"latest"}`)
	t.call(200, "domain.list_carryover", `{}`)
	t.call(200, "domain.get_carryover", `{}`)
}
