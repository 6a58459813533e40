package site

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Visit is one request of a person who is signed in.
type Visit struct {
	Request *http.Request
	// Client acts as the person, in the domain.
	Client *client.Client
	Me     contracts.Identity
	// Domain is [contracts.SwarmLedger] on the pages that are of no domain.
	Domain string
	// Role is empty there.
	Role contracts.Role
	// Title heads the page. It is the page's own, unless Serve sets another.
	Title string

	site     *site
	w        http.ResponseWriter
	page     Page
	noQuorum bool
}

// Context ends with the request.
func (v *Visit) Context() context.Context { return v.Request.Context() }

// Query gives a parameter of the page's address.
func (v *Visit) Query(name string) string { return v.Request.URL.Query().Get(name) }

// Page gives the page, which Serve may change for this visit: to stop live
// updates of what is finished, for example.
func (v *Visit) Page() *Page { return &v.page }

// domains are those that the visitor can enter, with the usual one first.
func (v *Visit) domains() (names []string) {
	for _, role := range v.Me.Roles {
		if role.Domain == contracts.DefaultDomain {
			names = slices.Insert(names, 0, role.Domain)
		} else {
			names = append(names, role.Domain)
		}
	}
	if v.Me.Account.ServerAdmin || len(names) == 0 {
		names = append(names, contracts.SwarmLedger)
	}
	return names
}

// enter takes an empty name for the first domain.
func (v *Visit) enter(domain string) (err error) {
	domains := v.domains()
	if !slices.Contains(domains, domain) {
		if domain != "" {
			err = contracts.ErrNotFound.Errorf("there is no domain %.200q in which you have a role: one of its admins can give you one", domain)
		}
		domain = domains[0]
	}
	v.Domain, v.Client = domain, v.Client.In(domain)
	for _, role := range v.Me.Roles {
		if role.Domain == domain {
			v.Role = role.Role
		}
	}
	return err
}

// Can reports whether the matrix and the token allow an operation here. It
// decides what a page shows. The swarm decides what happens.
func (v *Visit) Can(op *contracts.Operation) bool {
	narrowed := len(v.Me.Only) > 0 && !slices.ContainsFunc(v.Me.Only, func(entry string) bool {
		name, _, _ := strings.Cut(entry, ":")
		return name == op.Name()
	})
	switch {
	case narrowed:
		return false
	case op.SwarmWide():
		return op.Permission() == contracts.MayUseSwarm || v.Me.Account.ServerAdmin
	case v.Domain == contracts.SwarmLedger:
		return op.OnLedger() && v.Me.Account.ServerAdmin
	default:
		return v.May(op.Permission())
	}
}

// May reads the matrix for the visitor's role in the domain.
func (v *Visit) May(permission contracts.Permission) bool {
	return contracts.Decide(v.Role, permission) != contracts.Denied
}

func (v *Visit) mayOpen(page Page) bool { return page.Needs == nil || v.Can(page.Needs) }

// Link gives the address of a page in the domain, with names and values for its
// query. A name with an empty value is left out.
func (v *Visit) Link(path string, query ...string) string {
	return withQuery(Root+url.PathEscape(v.Domain)+"/"+path, url.Values{}, query)
}

// LinkIfOpen is Link for a page that the visitor may open, and else empty.
func (v *Visit) LinkIfOpen(path string, query ...string) string {
	if !slices.ContainsFunc(v.site.pages, func(page Page) bool { return page.Path == path && v.mayOpen(page) }) {
		return ""
	}
	return v.Link(path, query...)
}

// Here gives this page's address, with some of its query replaced.
func (v *Visit) Here(query ...string) string {
	return withQuery(v.Request.URL.EscapedPath(), v.Request.URL.Query(), query)
}

func withQuery(path string, values url.Values, pairs []string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if values.Del(pair[0]); len(pair) == 2 && pair[1] != "" {
			values.Set(pair[0], pair[1])
		}
	}
	if len(values) == 0 {
		return path
	}
	return path + "?" + values.Encode()
}
