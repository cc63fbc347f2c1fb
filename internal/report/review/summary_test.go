package review

import (
	"encoding/json"
	"testing"
	"time"

	"scalepad-mcp/internal/report/page"
	"scalepad-mcp/internal/value/dates"
)

func TestASummaryGivesNoAllClearForWhatIsNotKnown(t *testing.T) {
	q := &reportQueries{period: dates.Period{From: time.Date(2026, 10, 1, 0, 0, 0, 0, time.UTC), To: time.Date(2026, 12, 31, 0, 0, 0, 0, time.UTC)}}
	one := json.Number("1")
	backups := writeBackups(q, []answer{{}, {rows: []row{{"is_server": true, "backup": "protected"}, {"is_server": true, "backup": "pending"}}}, {}})
	security := writeSecurity(q, []answer{{rows: []row{{"running": one, "unknown_antivirus": one}}}, {}})
	backups.Heading, security.Heading = "Backups", "Everyday security"

	summary := reviewSections([]finding{backups, security})[0]
	if want := "Nothing in this review needs a decision from you now. We could not check everything about your backups and everyday security."; summary.Lead != want {
		t.Errorf("got %s", summary.Lead)
	}
	for _, figure := range summary.Parts[0].Figures {
		if figure.Tone == page.Good {
			t.Errorf("%s is shown as good", figure.Label)
		}
	}

	support := writeSupport(q, []answer{{rows: []row{{"is_current": true, "month": "2026-11", "opened": one}}}})
	if figures := support.Parts[0].Figures; len(figures) != 1 {
		t.Errorf("a request with no status and no result gave %v", figures)
	}
}
