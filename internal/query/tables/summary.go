package tables

import (
	"slices"
	"strings"
)

// Summary lists tables with their main columns and values, short enough for a model to be shown it with every call.
func Summary(all []*Table) string {
	const maxValuesBytes = 200
	var lines []string
	for _, table := range all {
		var columns []string
		for _, column := range table.Columns {
			switch {
			case column.Name == table.Key && !table.Derived && !table.OnePerClient:
				columns = append(columns, column.Name)
			case column.Main && len(column.Values) > 0 && len(strings.Join(column.Values, "|")) <= maxValuesBytes:
				columns = append(columns, column.Name+"["+strings.Join(column.Values, "|")+"]")
			case column.Main:
				columns = append(columns, column.Name)
			}
		}
		hasMoney := slices.ContainsFunc(table.Columns, func(column Column) bool { return column.Type == Money })
		if hasMoney && table.Column(CurrencyColumn) != nil && !slices.Contains(columns, CurrencyColumn) {
			columns = append(columns, CurrencyColumn)
		}
		lines = append(lines, table.Name+": "+strings.Join(columns, " "))
	}
	return strings.Join(lines, "\n")
}
