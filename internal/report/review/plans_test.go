package review

import (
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
