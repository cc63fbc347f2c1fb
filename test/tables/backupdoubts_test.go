package tables_test

import (
	"strings"
	"testing"
	"time"
)

func TestAServerWithoutAJobIsDoubtedBesideAJobWithoutAServer(t *testing.T) {
	t.Parallel()
	for class, want := range map[any]bool{"Server": true, nil: true, "Workstation": false} {
		r := startRewritten(t, "UTC", rewrites{"/clients/devices": everyRecord(func(job object) {
			if job["br_backup_classification"] == "Server" {
				job["br_device_name"], job["br_backup_classification"] = job["br_device_name"].(string)+" (SQL)", class
				job["device_id"], job["device_name"] = nil, nil
			}
		})})
		for _, sql := range []string{
			"SELECT name FROM devices WHERE type = 'server' AND backup = 'none'", "SELECT name, backup FROM devices", "SELECT what FROM attention WHERE kind = 'no_backup'",
		} {
			if got := r.ask(t, sql).Get("notes").Raw; strings.Contains(got, "(SQL)") != want {
				t.Errorf("%s with jobs of class %v: notes are %s", sql, class, got)
			}
		}
	}
}

func TestAProtectedJobThatIsLongPendingIsNoted(t *testing.T) {
	t.Parallel()
	r := startRewritten(t, "UTC", rewrites{"/clients/devices": everyRecord(func(job object) {
		history := []object{{"date": "2026-03-01", "sla_status": "In Compliance"}}
		for _, day := range "2345678" {
			history = append(history, object{"date": "2026-03-0" + string(day), "sla_status": "Pending"})
		}
		job["history"] = history
	})})
	for _, sql := range []string{"SELECT backup FROM devices", "SELECT status FROM backups"} {
		if got := r.ask(t, sql).Get("notes").Raw; !strings.Contains(got, "pending or silent for 7 days") {
			t.Errorf("%s: notes are %s", sql, got)
		}
	}
}

func TestAProtectedJobWhoseHistoryStopsIsNoted(t *testing.T) {
	t.Parallel()
	for daysAgo, want := range map[int]bool{23: true, 2: false} {
		r := startRewritten(t, "UTC", rewrites{"/clients/devices": everyRecord(func(job object) {
			job["history"] = []object{{"date": time.Now().AddDate(0, 0, -daysAgo).Format(time.DateOnly), "sla_status": "In Compliance"}}
		})})
		if got := r.ask(t, "SELECT backup FROM devices").Get("notes").Raw; strings.Contains(got, "silent for 7 days") != want {
			t.Errorf("after %d days, notes are %s", daysAgo, got)
		}
	}
}
