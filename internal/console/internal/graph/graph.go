// Package graph is the console's page of who delegates to whom, and who uses which tool.
package graph

import (
	"embed"
	"errors"
	"html/template"
	"math"
	"strconv"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

//go:embed *.html
var templates embed.FS

const pageSize = 400

// Area gives the page.
func Area() site.Area {
	return site.Area{
		Templates: templates,
		Funcs:     template.FuncMap{"graphPercent": func(share float64) int { return int(math.Round(100 * share)) }},
		Pages:     []site.Page{{Path: "graph", Title: "Graph", Group: site.Work, Needs: contracts.GraphGet.Operation, Records: true, Serve: show}},
	}
}

type view struct {
	contracts.Graph
	Drawing drawing
	// Refusal says what is wrong with the filter.
	Refusal string
}

var periods = map[string]time.Duration{"hour": time.Hour, "day": 24 * time.Hour, "week": 7 * 24 * time.Hour}

func show(v *site.Visit) error {
	in := contracts.GetGraph{Root: v.Query("root"), After: v.Query("after"), Limit: pageSize}
	in.Since.In = contracts.Duration(periods[v.Query("since")])
	if in.Root != "" {
		in.Depth, _ = strconv.Atoi(v.Query("depth")) // none is any number
	}
	if kind := v.Query("kind"); kind != "" {
		in.Kinds = []string{kind}
	}
	graph, err := v.Client.GraphGet(v.Context(), in)
	page := view{Graph: graph, Drawing: draw(graph.Relations, in.Root)}
	if errors.Is(err, contracts.ErrInvalid) {
		page.Refusal = contracts.AsError(err).Detail
	} else if err != nil {
		return err
	}
	return site.Render(v, "graph", page)
}
