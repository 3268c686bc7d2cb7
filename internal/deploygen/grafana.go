// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

// gridWidth is how many columns Grafana divides a dashboard into.
const gridWidth = 24

// board is a dashboard.
type board struct {
	title string
	// variables narrow each other down, in this order.
	variables []variable
	rows      []row
}

type row struct {
	title string
	// stats shows each panel as its latest value, and not as a graph.
	stats  bool
	panels []panel
}

type panel struct {
	title, unit, description string
	queries                  []query
}

// query is PromQL, in which {CLUSTER}, {NODE}, {GPU} and {POD} stand for the variables down to that level.
type query struct{ expression, legend string }

// one is a panel with one query.
func one(title, unit, description, expression, legend string) panel {
	return panel{title: title, unit: unit, description: description, queries: []query{{expression: expression, legend: legend}}}
}

// variable is a drop-down list at the top of a dashboard.
type variable struct {
	name string
	// Its choices are the values of label in the series that from selects.
	label, from string
	// level is what a query writes to be filtered by this variable and by those before it.
	level string
	// single allows only one choice at a time.
	single bool
}

var variables = []variable{
	{name: "cluster", label: "job", from: "nvidia_gpu_node_status", level: "CLUSTER"},
	{name: "node", label: "host_name", from: "nvidia_gpu_node_status{CLUSTER}", level: "NODE"},
	{name: "gpu", label: "hw_id", from: `hw_status{NODE, hw_type="gpu"}`, level: "GPU"},
	{name: "namespace", label: "k8s_namespace_name", from: "nvidia_gpu_workload_memory_usage_bytes{GPU}", level: "NAMESPACE"},
	{name: "pod", label: "k8s_pod_name", from: "nvidia_gpu_workload_memory_usage_bytes{NAMESPACE}", level: "POD"},
}

var (
	datasource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}
	level      = regexp.MustCompile(`\{[A-Z]+`)
)

// expand replaces each level in a query with the label matchers that it stands for.
func (b board) expand(expression string) string {
	return level.ReplaceAllStringFunc(expression, func(found string) string {
		var matchers []string
		for _, v := range b.variables {
			// Grafana writes a single choice as it is, and several as a pattern.
			operator := "=~"
			if v.single {
				operator = "="
			}
			matchers = append(matchers, fmt.Sprintf(`%s%s"$%s"`, v.label, operator, v.name))
			if v.level == found[1:] {
				break
			}
		}
		return "{" + strings.Join(matchers, ", ")
	})
}

//nolint:staticcheck // The SDK prefers its second schema, which only Grafana 12 and later can import.
func (b board) build(uid string) (dashboard.Dashboard, error) {
	tags := []string{"nvidia-gpu"}
	links := dashboard.NewDashboardLinkBuilder("GPU dashboards").
		Type(dashboard.DashboardLinkTypeDashboards).
		Tags(tags).
		IncludeVars(true).
		KeepTime(true)
	d := dashboard.NewDashboardBuilder(b.title).
		Uid(uid).
		Tags(tags).
		Refresh("30s").
		Time("now-1h", "now").
		Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(links).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Type("prometheus"))
	for _, v := range b.variables {
		v.from = b.expand(v.from)
		d.WithVariable(v.builder())
	}
	id := uint32(0)
	for _, r := range b.rows {
		id++
		d.WithRow(dashboard.NewRowBuilder(r.title).Id(id))
		for _, p := range r.panels {
			id++
			p.queries = slices.Clone(p.queries)
			for i := range p.queries {
				p.queries[i].expression = b.expand(p.queries[i].expression)
			}
			if r.stats {
				d.WithPanel(p.stat(id, len(r.panels)))
			} else {
				d.WithPanel(p.graph(id, len(r.panels)))
			}
		}
	}
	return d.Build()
}

func (v variable) builder() cog.Builder[dashboard.VariableModel] {
	choices := "label_values(" + v.from + ", " + v.label + ")"
	all := dashboard.VariableOption{
		Text:  dashboard.StringOrArrayOfString{String: new("All")},
		Value: dashboard.StringOrArrayOfString{String: new("$__all")},
	}
	builder := dashboard.NewQueryVariableBuilder(v.name).
		Datasource(datasource).
		Query(dashboard.StringOrMap{String: &choices}).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).
		Sort(dashboard.VariableSortAlphabeticalAsc)
	if v.single {
		return builder
	}
	return builder.Multi(true).IncludeAll(true).AllValue(".*").Current(all)
}

// target is the nth query of a panel. Grafana names them A, B and so on.
func (q query) target(n int) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().
		RefId(string(rune('A' + n))).
		Expr(q.expression).
		LegendFormat(q.legend).
		Range()
}

// stat shows the latest values. The panels of a row share one line.
func (p panel) stat(id uint32, panelsInRow int) cog.Builder[dashboard.Panel] {
	var targets []cog.Builder[variants.Dataquery]
	for n, q := range p.queries {
		targets = append(targets, q.target(n).Instant())
	}
	return stat.NewPanelBuilder().
		Id(id).
		Title(p.title).
		Description(p.description).
		Datasource(datasource).
		Targets(targets).
		Unit(p.unit).
		Span(gridWidth / uint32(panelsInRow)).
		Height(5).
		TextMode(common.BigValueTextModeValueAndName).
		ColorMode(common.BigValueColorModeNone).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"}))
}

// graph shows values over time. A line has two graphs, or three if the row has an odd number.
func (p panel) graph(id uint32, panelsInRow int) cog.Builder[dashboard.Panel] {
	var targets []cog.Builder[variants.Dataquery]
	for n, q := range p.queries {
		targets = append(targets, q.target(n))
	}
	span := uint32(gridWidth / 2)
	if panelsInRow%2 == 1 {
		span = gridWidth / 3
	}
	legend := common.NewVizLegendOptionsBuilder().
		ShowLegend(true).
		DisplayMode(common.LegendDisplayModeList).
		Placement(common.LegendPlacementBottom)
	return timeseries.NewPanelBuilder().
		Id(id).
		Title(p.title).
		Description(p.description).
		Datasource(datasource).
		Targets(targets).
		Unit(p.unit).
		Span(span).
		Height(8).
		Min(0).
		Legend(legend)
}
