package main

import (
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

var source = common.DataSourceRef{Type: cog.ToPtr("prometheus"), Uid: cog.ToPtr("${datasource}")}

// board lays panels out in the order in which they are added: six figures or
// three graphs to a line.
type board struct {
	*dashboard.DashboardBuilder
	lastID uint32
}

func newBoard(uid, title, description string) *board {
	classic := dashboard.NewDashboardBuilder(title) //nolint:staticcheck // Grafana before 12 cannot read the newer format
	return &board{DashboardBuilder: classic.Uid(uid).Description(description).Tags([]string{"moot"}).
		Time("now-1h", "now").Refresh("30s").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder("moot").Type(dashboard.DashboardLinkTypeDashboards).Tags([]string{"moot"}).IncludeVars(true).KeepTime(true)).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus")).
		WithVariable(variable("job", "Swarm", "label_values(moot_build_info, job)"))}
}

func variable(name, label, query string) *dashboard.QueryVariableBuilder {
	return dashboard.NewQueryVariableBuilder(name).Label(label).Datasource(source).Query(dashboard.StringOrMap{String: &query}).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc)
}

func (b *board) nextID() uint32 {
	b.lastID++
	return b.lastID
}

func (b *board) row(title string) { b.WithRow(dashboard.NewRowBuilder(title).Id(b.nextID())) }

// colors has one for values below a limit, and one from there on.
type colors struct {
	below string
	limit float64
	from  string
}

var (
	plain      = colors{"text", 1, "text"}
	wantedSome = colors{"red", 1, "green"}
	wantedNone = colors{"green", 1, "orange"}
)

func (b *board) figure(title, description, unit string, c colors, expr string) {
	steps := []dashboard.Threshold{{Color: c.below}, {Value: &c.limit, Color: c.from}}
	b.WithPanel(stat.NewPanelBuilder().Id(b.nextID()).Title(title).Description(description).Unit(unit).Datasource(source).Span(4).Height(4).
		Orientation(common.VizOrientationAuto).GraphMode(common.BigValueGraphModeNone).ColorMode(common.BigValueColorModeValue).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})).
		Thresholds(dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).Steps(steps)).
		WithTarget(prometheus.NewDataqueryBuilder().RefId("A").Expr(expr).Instant()))
}

type line struct{ legend, expr string }

func (b *board) graph(title, description, unit string, lines ...line) {
	panel := timeseries.NewPanelBuilder().Id(b.nextID()).Title(title).Description(description).Unit(unit).Datasource(source).Span(8).Height(8).Min(0).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending)).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom))
	for i, l := range lines {
		panel.WithTarget(prometheus.NewDataqueryBuilder().RefId(string(rune('A' + i))).Expr(l.expr).LegendFormat(l.legend).Range())
	}
	b.WithPanel(panel)
}
