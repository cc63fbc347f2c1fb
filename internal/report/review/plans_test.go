package review

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestARenewalThatIsNotKnownIsNotCalledUnset(t *testing.T) {
	agreements := answer{isCovered: true, rows: []row{
		{"name": "Firewall", "ends_on": "2027-01-20", "auto_renews": false}, {"name": "Fibre", "ends_on": "2027-01-25"},
	}}
	found := writeRenewals(&reportQueries{today: time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)}, []answer{agreements, {}, {}, {}})
	const want = "Firewall is not set to renew. We have yet to confirm whether Fibre renews by itself."
	if got := found.decisions[0].Text; !strings.HasPrefix(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestAContractIsListedUnlessAnAgreementStandsForIt(t *testing.T) {
	contracts := answer{rows: []row{{"name": "Care"}, {"name": "Backup"}}}
	for name, test := range map[string]struct {
		agreements []row
		want       []string
	}{
		"no agreements":       {nil, []string{"Care", "Backup"}},
		"one entered by hand": {[]row{{"name": "CARE", "source": "manual"}}, []string{"Backup"}},
		"synced ones":         {[]row{{"name": "Care (renamed)", "source": "psa_sync"}}, nil},
	} {
		if got := (answer{rows: uncopied(contracts, answer{rows: test.agreements})}).texts("name"); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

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
