package review

import (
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
	contracts := answer{rows: []row{{"name": "Backup", "starts_on": "2026-06-01"}, {"name": "Care", "starts_on": "2026-01-01"}}}
	for name, test := range map[string]struct {
		agreements []row
		want       []string
	}{
		"no agreements":         {nil, []string{"Backup", "Care"}},
		"one entered by hand":   {[]row{{"name": "CARE", "source": "manual"}}, []string{"Backup"}},
		"a synced one, renamed": {[]row{{"name": "Care (renamed)", "source": "psa_sync", "starts_on": "2026-01-01"}}, []string{"Backup"}},
	} {
		if got := (answer{rows: uncopied(contracts, answer{rows: test.agreements})}).texts("name"); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestTermsThatHaveEndedOrHaveNoDateAreToldOf(t *testing.T) {
	const nothing = "Nothing that we have on record comes up for renewal in the next twelve months."
	care := func(ends string) row { return row{"name": "Care", "ends_on": ends, "auto_renews": false} }
	for name, test := range map[string]struct {
		agreements, licenses []row
		lead                 string
		decisions, doubts    int
	}{
		"ended lately":        {agreements: []row{care("2026-12-31")}, lead: "The term of Care ended on", decisions: 1},
		"may have renewed":    {agreements: []row{{"name": "Care", "ends_on": "2026-12-31"}}, lead: "The term of Care ended on", decisions: 1},
		"ended long ago":      {agreements: []row{care("2025-12-31")}, lead: nothing, doubts: 1},
		"has a namesake":      {agreements: []row{care("2026-12-31"), care("2029-12-31")}, lead: "The term of Care ended on", decisions: 1},
		"runs without an end": {agreements: []row{{"name": "Care"}}, lead: nothing},
		"an undated licence":  {licenses: []row{{"name": "Mail"}}, lead: "We have no renewal date on record for Mail. Nothing else"},
	} {
		found := writeRenewals(&reportQueries{today: time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)},
			[]answer{{isCovered: true, rows: test.agreements}, {}, {isCovered: true, rows: test.licenses}, {}})
		if !strings.HasPrefix(found.Lead, test.lead) || len(found.decisions) != test.decisions || len(found.doubts) != test.doubts {
			t.Errorf("%s: got %q, decisions %v, doubts %q", name, found.Lead, found.decisions, found.doubts)
		}
	}
}
