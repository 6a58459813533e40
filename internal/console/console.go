// Package console is the door for people: web pages that every node serves.
// It calls operations as the signed-in person, and holds no rule of its own.
// All that a page loads is embedded here.
//
// The package makes no compatibility promise, and neither do its pages, but for
// the links that webhooks and sign-in give out.
package console

import (
	"net/http"
	"strings"
	"sync"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/admin"
	"github.com/moot/moot/internal/console/internal/asking"
	"github.com/moot/moot/internal/console/internal/concepts"
	"github.com/moot/moot/internal/console/internal/evaluations"
	"github.com/moot/moot/internal/console/internal/govern"
	"github.com/moot/moot/internal/console/internal/graph"
	"github.com/moot/moot/internal/console/internal/investigations"
	"github.com/moot/moot/internal/console/internal/knowledge"
	"github.com/moot/moot/internal/console/internal/site"
	"github.com/moot/moot/internal/console/internal/swarm"
	"github.com/moot/moot/internal/console/internal/tables"
	"github.com/moot/moot/internal/console/internal/work"
)

// Config is what the console opens onto.
type Config = site.Config

// areas gives the pages. Within a group, the menu has them in this order.
func areas() []site.Area {
	return []site.Area{
		govern.Area(),

		work.Area(),
		graph.Area(),

		asking.Area(),
		tables.Area(),

		knowledge.Area(), concepts.Area(), investigations.Area(), evaluations.Area(),

		swarm.Area(),

		admin.Area(),
	}
}

// Before serves the console, and hands all other requests to api. A node that
// no browser visits builds nothing.
func Before(api http.Handler, cfg Config) http.Handler {
	pages := sync.OnceValue(func() http.Handler { return site.New(cfg, areas()) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path := r.URL.Path
		// Other programs are told in plain text how to use a sign-in link.
		signsIn := path == contracts.SignInPath && strings.Contains(r.Header.Get("Accept"), "text/html")
		if path == "/" || signsIn || strings.HasPrefix(path+"/", site.Root) {
			pages().ServeHTTP(w, r)
			return
		}
		api.ServeHTTP(w, r)
	})
}
