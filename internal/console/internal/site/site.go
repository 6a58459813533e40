// Package site is the frame of the console: sessions, the guards on requests,
// the layout, forms and live updates. The pages are in the packages beside it.
//
// A GET changes nothing, and nothing that another origin sends is signed in.
// Users' text reaches a page only through html/template's escaping.
package site

import (
	"cmp"
	"html/template"
	"io/fs"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
)

// Root is the path below which the console lies. A domain follows it, or one of
// the frame's own names, which begin with _ as no domain does.
const Root = "/console/"

// Config is what the console opens onto.
type Config struct {
	// As gives the Caller of a token, which may be unknown.
	As func(token string) contracts.Caller
	// Known reports whether the node goes by a host name.
	Known func(host string) bool
	// Swarm is the same on all members, and tells their cookie from another swarm's.
	Swarm func() string
	// SessionKey gives the AES key of cookies, or none before the swarm is founded.
	SessionKey func() []byte
	// PublicURL is where people reach the node, if it was told.
	PublicURL string
	// Stopping is closed when live updates have to end.
	Stopping <-chan struct{}
	Logger   *slog.Logger
}

// Area is some pages with their templates.
type Area struct {
	// Templates has *.html files of {{define}} blocks. All areas share their names.
	Templates fs.FS
	// Funcs adds to the frame's. They call no operation.
	Funcs template.FuncMap
	Pages []Page
}

// Group is a heading of the menu.
type Group string

// The groups, in the menu's order.
const (
	Top        Group = " "
	Work       Group = "Work"
	Governance Group = "Governance"
	Data       Group = "Data"
	Admin      Group = "Administration"
)

var groups = []Group{Top, Work, Governance, Data, Admin}

// Page is one route in each domain.
type Page struct {
	// Path is below the domain, such as "tasks". With "POST " in front it takes a
	// form. Names and ids go in the query, since they may have slashes and dots.
	Path  string
	Title string
	// Group puts the page in the menu. Under marks another page's entry instead.
	Group Group
	Under string
	// Needs is an operation that the visitor must be allowed.
	Needs *contracts.Operation
	// Events are the types of event at which an open page is drawn again.
	Events []string
	// Every draws it again that often while it is in view, for what no event tells.
	Every time.Duration
	// Records marks a page whose reading goes in the ledger. Only a person loads it.
	Records bool
	// Count gives the number beside the menu's entry, which follows the page's
	// Events on all other pages too.
	Count func(*Visit) int
	Serve func(*Visit) error
}

type site struct {
	Config
	pages  []Page
	views  *views
	assets assets
	routes *http.ServeMux
}

// New gives the handler of "/", of sign-in links and of all below [Root].
func New(cfg Config, areas []Area) http.Handler {
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	s := &site{Config: cfg, routes: http.NewServeMux(), assets: loadAssets()}
	s.views = parseViews(areas, s.assets)
	for _, area := range areas {
		s.pages = append(s.pages, area.Pages...)
	}
	s.routes.Handle("GET /{$}", http.RedirectHandler(Root, http.StatusSeeOther))
	s.routes.Handle("GET "+contracts.SignInPath, s.open(s.showSignIn))
	s.routes.Handle("POST "+Root+"_signin", s.open(s.signIn))
	s.routes.Handle("POST "+Root+"_signout", s.open(s.signOut))
	s.routes.Handle("GET "+Root+"{$}", s.signedIn(Page{Serve: s.home}))
	s.routes.Handle("/", s.open(func(*Visit) error { return errNoPage }))
	for _, page := range append([]Page{
		{Path: "{$}", Serve: s.home},
		{Path: "live", Serve: s.serveLive},
		{Path: "POST do/{op}", Serve: serveForm},
	}, s.pages...) {
		method, path := http.MethodGet, page.Path
		if rest, ok := strings.CutPrefix(path, "POST "); ok {
			method, path = http.MethodPost, rest
		}
		s.routes.Handle(method+" "+Root+"{domain}/"+path, s.signedIn(page))
	}
	return s.guarded(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.assets.serve(w, r) {
			s.routes.ServeHTTP(w, r)
		}
	}))
}

var errNoPage = contracts.ErrNotFound.Errorf("there is no such page: the link may be cut short, or from another release")

// open serves whoever comes.
func (s *site) open(serve func(*Visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &Visit{site: s, w: w, Request: r}
		if err := serve(v); err != nil {
			v.fail(err)
		}
	})
}

func (s *site) signedIn(page Page) http.Handler {
	return s.open(func(v *Visit) error {
		v.page, v.Title = page, page.Title
		if foreign(v.Request) {
			return s.showThreshold(v)
		}
		if err := s.identify(v); err != nil {
			return err
		}
		if err := v.enter(v.Request.PathValue("domain")); err != nil {
			return err
		}
		if page.Needs != nil && !v.Can(page.Needs) {
			return contracts.ErrDenied.Errorf("this page needs the permission %s, which your role or your token lacks here: an admin of the domain can assign another role", page.Needs.Permission())
		}
		return page.Serve(v)
	})
}

// home leads to the first page that the visitor may see.
func (s *site) home(v *Visit) error {
	for _, group := range groups {
		for _, page := range s.pages {
			if page.Group == group && v.mayOpen(page) {
				http.Redirect(v.w, v.Request, v.Link(page.Path), http.StatusSeeOther)
				return nil
			}
		}
	}
	return contracts.ErrDenied.Errorf("your token is narrowed, and allows none of the console's pages: sign out, and in again with a full one")
}
