package review

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestARoadmapSaysWhichCurrenciesAndAmountsAreNotKnown(t *testing.T) {
	projects := answer{rows: []row{{"name": "Not priced", "fiscal_quarter": "2027-Q1"}}}
	for _, quarter := range []string{"2027-Q1", "2027-Q2"} {
		for _, code := range []any{nil, "USD"} {
			projects.rows = append(projects.rows, row{"fiscal_quarter": quarter, "one_time_budget": json.Number("100"), "currency": code})
		}
	}
	parts := writeRoadmap(nil, []answer{projects}).Parts
	if chart := parts[0]; chart.Title != "One-time budget by quarter, in an unknown currency" || !strings.Contains(chart.Note, "not known are left out") {
		t.Errorf("the chart is %q, with the note %q", chart.Title, chart.Note)
	}
	if got := parts[len(parts)-1].Table.Lines[len(projects.rows)].Cells[0].Text; got != "Total in an unknown currency" {
		t.Errorf("the first total is %q", got)
	}
}
