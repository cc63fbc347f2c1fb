package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

const product = "scalepad-mcp"

type board struct {
	name, title, description string
	choosesTenant            bool
	rows                     []row
}

type row struct {
	title  string
	panels []panel
}

//nolint:staticcheck // The classic model is the one that every Grafana imports and provisions from a file.
func (b board) builder() *dashboard.DashboardBuilder {
	builder := dashboard.NewDashboardBuilder(product+" / "+b.title).
		Uid(product+"-"+b.name).Description(b.description).Tags([]string{product}).
		Time("now-1h", "now").Refresh("30s").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder(product).
			Type(dashboard.DashboardLinkTypeDashboards).Tags([]string{product}).IncludeVars(true).KeepTime(true)).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus")).
		WithVariable(multiVariable("job", "Job", "label_values(mcp_server_build_info, job)")).
		// Matching any instance keeps the history of replicas that are gone.
		WithVariable(multiVariable("instance", "Instance", `label_values(mcp_server_build_info{job=~"$job"}, instance)`).AllValue(".+"))
	if b.choosesTenant {
		builder.WithVariable(labelVariable("tenant", "Tenant", fmt.Sprintf("label_values(%s, tenant)", tenantCalls())))
	}
	var id uint32
	for _, r := range b.rows {
		id++
		builder.WithRow(dashboard.NewRowBuilder(r.title).Id(id))
		for _, p := range r.panels {
			id++
			builder.WithPanel(placed{p, id})
		}
	}
	return builder
}

func labelVariable(name, label, query string) *dashboard.QueryVariableBuilder {
	return dashboard.NewQueryVariableBuilder(name).Label(label).Datasource(dataSource()).
		Query(dashboard.StringOrMap{String: &query}).Definition(query).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc)
}

// multiVariable takes several values, and starts with all.
func multiVariable(name, label, query string) *dashboard.QueryVariableBuilder {
	all := dashboard.VariableOption{
		Text:  dashboard.StringOrArrayOfString{String: new("All")},
		Value: dashboard.StringOrArrayOfString{String: new("$__all")},
	}
	return labelVariable(name, label, query).Multi(true).IncludeAll(true).Current(all)
}

func dataSource() common.DataSourceRef {
	return common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}
}

// placed is a panel on a board, which gives it an id and the data source.
type placed struct {
	panel
	id uint32
}

func (p placed) Build() (dashboard.Panel, error) {
	built, err := p.panel.Build()
	built.Id, built.Datasource = &p.id, new(dataSource())
	return built, err
}
