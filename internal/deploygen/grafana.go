// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

type board struct {
	title string
	// filters is how many of the variables it has.
	filters int
	rows    []row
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

func one(title, unit, description, expression, legend string) panel {
	return panel{title, unit, description, []query{{expression, legend}}}
}

// variables narrow each other down, in this order.
var variables = []struct{ name, label, from, level string }{
	{"cluster", "job", "nvidia_gpu_node_status", "CLUSTER"},
	{"node", "host_name", "nvidia_gpu_node_status{CLUSTER}", "NODE"},
	{"gpu", "hw_id", `hw_status{NODE, hw_type="gpu"}`, "GPU"},
	{"namespace", "k8s_namespace_name", "nvidia_gpu_workload_memory_usage_bytes{GPU}", "NAMESPACE"},
	{"pod", "k8s_pod_name", "nvidia_gpu_workload_memory_usage_bytes{NAMESPACE}", "POD"},
}

var (
	datasource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}
	level      = regexp.MustCompile(`\{[A-Z]+`)
)

func expand(expression string) string {
	return level.ReplaceAllStringFunc(expression, func(found string) string {
		var matchers []string
		for _, v := range variables {
			if matchers = append(matchers, fmt.Sprintf(`%s=~"$%s"`, v.label, v.name)); v.level == found[1:] {
				break
			}
		}
		return "{" + strings.Join(matchers, ", ")
	})
}

//nolint:staticcheck // The SDK prefers its second schema, which only Grafana 12 and later can import.
func (b board) build(uid string) (dashboard.Dashboard, error) {
	tags := []string{"nvidia-gpu"}
	d := dashboard.NewDashboardBuilder(b.title).Uid(uid).Tags(tags).Refresh("30s").Time("now-1h", "now").
		Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder("GPU dashboards").Type(dashboard.DashboardLinkTypeDashboards).Tags(tags).IncludeVars(true).KeepTime(true)).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Type("prometheus"))
	for _, v := range variables[:b.filters] {
		d.WithVariable(dashboard.NewQueryVariableBuilder(v.name).Datasource(datasource).
			Query(dashboard.StringOrMap{String: new(expand("label_values(" + v.from + ", " + v.label + ")"))}).
			Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc).
			Multi(true).IncludeAll(true).AllValue(".*").
			Current(dashboard.VariableOption{Text: dashboard.StringOrArrayOfString{String: new("All")}, Value: dashboard.StringOrArrayOfString{String: new("$__all")}}))
	}
	id := uint32(0)
	for _, r := range b.rows {
		id++
		d.WithRow(dashboard.NewRowBuilder(r.title).Id(id))
		for _, p := range r.panels {
			id++
			d.WithPanel(p.builder(id, r))
		}
	}
	return d.Build()
}

func (p panel) builder(id uint32, r row) cog.Builder[dashboard.Panel] {
	var targets []cog.Builder[variants.Dataquery]
	for i, q := range p.queries {
		target := prometheus.NewDataqueryBuilder().RefId(string(rune('A' + i))).Expr(expand(q.expression)).LegendFormat(q.legend).Range()
		if r.stats {
			target.Instant()
		}
		targets = append(targets, target)
	}
	const width = 24
	if r.stats {
		return stat.NewPanelBuilder().Id(id).Title(p.title).Description(p.description).Datasource(datasource).Targets(targets).Unit(p.unit).
			Span(width / uint32(len(r.panels))).Height(5).TextMode(common.BigValueTextModeValueAndName).ColorMode(common.BigValueColorModeNone).
			ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"}))
	}
	span := uint32(width / 2)
	if len(r.panels)%2 == 1 {
		span = width / 3
	}
	return timeseries.NewPanelBuilder().Id(id).Title(p.title).Description(p.description).Datasource(datasource).Targets(targets).Unit(p.unit).
		Span(span).Height(8).Min(0).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom))
}
