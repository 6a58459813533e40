package concepts

import (
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

func listDocuments(v *site.Visit) error {
	page, err := v.Client.DocumentList(v.Context(), contracts.ListDocuments{After: v.Query("after"), Limit: pageItems})
	if err != nil {
		return err
	}
	return site.Render(v, "documents", page)
}

type documentView struct {
	contracts.Document
	// Concepts are those that it defines.
	Concepts []contracts.KnownConcept
}

func showDocument(v *site.Visit) error {
	one, err := v.Client.DocumentGet(v.Context(), contracts.GetDocument{Name: v.Query("name")})
	if err != nil {
		return err
	}
	view := documentView{Document: one.Document}
	if v.Can(contracts.ConceptList.Operation) {
		if view.Concepts, err = all(v); err != nil {
			return err
		}
	}
	view.Concepts = slices.DeleteFunc(view.Concepts, func(c contracts.KnownConcept) bool { return c.Document != view.Name })
	v.Title = view.Name
	return site.Render(v, "document", view)
}

func register(v *site.Visit) error {
	name, text, err := v.ParseText()
	if err != nil {
		return err
	}
	in := contracts.RegisterDocument{Name: name, Text: text, DataType: strings.TrimSpace(v.Field("data_type"))}
	if _, err := v.Client.DocumentRegister(v.Context(), in, v.Key()); err != nil {
		return err
	}
	return v.Done(v.Link("document", "name", name))
}
