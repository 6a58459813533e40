package site

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/moot/moot/contracts"
)

//go:embed templates
var frameTemplates embed.FS

// views draws one page at a time, into memory, so that the functions of its
// templates know the visit.
type views struct {
	mu    sync.Mutex
	set   *template.Template
	visit *Visit
}

func parseViews(areas []Area, files assets) *views {
	views := &views{}
	views.set = template.New("").Option("missingkey=error").Funcs(formats).Funcs(views.funcs()).Funcs(template.FuncMap{"asset": files.link})
	for _, area := range areas {
		views.set.Funcs(area.Funcs)
	}
	template.Must(views.set.ParseFS(frameTemplates, "templates/*.html"))
	for _, area := range areas {
		template.Must(views.set.ParseFS(area.Templates, "*.html"))
	}
	return views
}

// funcs take an operation by its name. A wrong one fails the page.
func (views *views) funcs() template.FuncMap {
	return template.FuncMap{
		"can": func(name string) (bool, error) {
			op, err := contracts.Lookup(name)
			return err == nil && views.visit.Can(op), err
		},
		"do": func(name string) (string, error) {
			op, err := contracts.Lookup(name)
			if err == nil && !views.visit.Can(op) {
				err = fmt.Errorf("the page has a form for %s, which is denied", name)
			}
			return views.visit.Link("do/" + name), err
		},
		"may":    func(p contracts.Permission) bool { return views.visit.May(p) },
		"link":   func(path string, query ...any) string { return views.visit.Link(path, texts(query)...) },
		"here":   func(query ...any) string { return views.visit.Here(texts(query)...) },
		"query":  func(name string) string { return views.visit.Query(name) },
		"me":     func() contracts.Account { return views.visit.Me.Account },
		"domain": func() string { return views.visit.Domain },
		"title":  func() string { return views.visit.Title },
	}
}

func texts(values []any) (all []string) {
	for _, value := range values {
		all = append(all, fmt.Sprint(value))
	}
	return all
}

// frame is what the layout puts around a page.
type frame struct {
	Main     template.HTML
	Menu     []menuGroup
	Domains  []menuEntry
	Role     contracts.Role
	Live     string
	Every    int64
	NoQuorum bool
}

type menuGroup struct {
	Name    Group
	Entries []menuEntry
}

type menuEntry struct {
	Title, Link string
	Current     bool
	Count       int
}

// Render answers with a template, inside the layout.
func Render[View any](v *Visit, name string, view View) error {
	return v.render(http.StatusOK, name, view)
}

func (v *Visit) render(status int, name string, view any) error {
	around, views := v.frame(), v.site.views
	if status != http.StatusOK {
		around.Live = "" // each drawing would be refused too, and load the page again
	}
	var main, whole bytes.Buffer
	err := func() error {
		views.mu.Lock()
		defer views.mu.Unlock()
		views.visit = v
		defer func() { views.visit = nil }()
		if err := views.set.ExecuteTemplate(&main, name, view); err != nil {
			return err
		}
		around.Main = template.HTML(main.String()) // html/template has escaped it
		return views.set.ExecuteTemplate(&whole, "layout", around)
	}()
	if err != nil {
		return contracts.ErrInternal.Errorf("the page cannot be drawn, which is a fault in moot: %v", err)
	}
	v.send(status, "text/html; charset=utf-8", whole.Bytes())
	return nil
}

// unheard is how often a page is drawn again for a person who may not follow events.
const unheard = 3 * time.Second

func (v *Visit) frame() frame {
	f := frame{Role: v.Role, NoQuorum: v.noQuorum}
	every, events := v.page.Every, slices.Clone(v.page.Events)
	if len(events) > 0 && v.Client != nil && !v.Can(contracts.EventStream.Operation) {
		every = cmp.Or(every, unheard)
	}
	if v.Client != nil && v.Domain != "" {
		for _, name := range v.domains() {
			f.Domains = append(f.Domains, menuEntry{Title: name, Link: Root + url.PathEscape(name) + "/", Current: name == v.Domain})
		}
		for _, group := range groups {
			entries, counted := v.menu(group)
			if events = append(events, counted...); len(entries) > 0 {
				f.Menu = append(f.Menu, menuGroup{group, entries})
			}
		}
	}
	if v.page.Records || v.Request.Method != http.MethodGet {
		return f
	}
	f.Every = every.Milliseconds()
	if slices.Sort(events); len(events) > 0 && len(f.Menu) > 0 && v.Can(contracts.EventStream.Operation) {
		f.Live = v.Link("live") + "?" + url.Values{"types": slices.Compact(events)}.Encode()
	}
	return f
}

// menu also gives the events that change its counts.
func (v *Visit) menu(group Group) (entries []menuEntry, events []string) {
	for _, page := range v.site.pages {
		if page.Group != group || !v.mayOpen(page) {
			continue
		}
		entry := menuEntry{Title: page.Title, Link: v.Link(page.Path), Current: page.Path == cmp.Or(v.page.Under, v.page.Path)}
		if page.Count != nil && !v.noQuorum {
			entry.Count, events = page.Count(v), append(events, page.Events...)
		}
		entries = append(entries, entry)
	}
	return entries, events
}
