package tables_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestAMachineThatIsRecordedTwiceLacksNothingThatItsTwinHas(t *testing.T) {
	t.Parallel()
	var devices, jobs []string
	var want [][]any
	for i, device := range []struct{ client, name, serial, job, backup string }{
		{"a", "DC01", "S1", "In Compliance", "protected"},
		{"a", "DC01", "S1", "", "unknown"},
		{"a", "RENAMED", "s-1", "", "unknown"},
		{"a", "dc01.acme.local", "", "", "unknown"},
		{"a", "FS01.acme.local", "Default string", "Out Of Compliance", "failing"},
		{"a", "FS01.acme.local", "", "Out Of Compliance", "failing"},
		{"a", "FS01.other.local", "Default string", "", "none"},
		{"a", "BARE", "S2", "", "none"},
		{"a", "BARE", "S2", "", "none"},
		{"b", "MAIL", "S3", "In Compliance", "protected"},
		{"b", "DC01", "S1", "", "none"},
	} {
		devices = append(devices, fmt.Sprintf(`{"id":"d%02d","type":"SERVER","name":%q,"serial_number":%q,"client":{"id":%q}}`, i, device.name, device.serial, device.client))
		if want = append(want, []any{device.backup}); device.job != "" {
			jobs = append(jobs, fmt.Sprintf(`{"br_device_id":"%d","device_id":"d%02[1]d","client":{"client_id":%q},"history":[{"date":"2026-12-31","sla_status":%q}]}`, i, device.client, device.job))
		}
	}
	r := startRewritten(t, "UTC", rewrites{
		"/core/v1/clients":         only(t, `[{"id":"a","name":"Acme"},{"id":"b","name":"Birch"}]`),
		"/app/v1/clients":          only(t, `[{"client":{"client_id":"a","display_name":"Acme"}},{"client":{"client_id":"b","display_name":"Birch"}}]`),
		"/core/v1/assets/hardware": only(t, "["+strings.Join(devices, ",")+"]"),
		"/clients/devices":         only(t, "["+strings.Join(jobs, ",")+"]"),
		"/app/v1/assets/hardware": only(t, `[{"id":"d01","name":"DC01","serial_number":"S1","client":{"id":"a"}},
			{"id":"d00","name":"DC01","serial_number":"S1","client":{"id":"a"},"latest_initiative":{"id":"i","name":"New server","status":"Approved","count":1}}]`),
	})
	r.want(t, "SELECT backup FROM devices ORDER BY device_id", want...)
	r.want(t, "SELECT record_id FROM attention WHERE kind = 'no_backup' ORDER BY 1", []any{"d06"}, []any{"d07"}, []any{"d08"}, []any{"d10"})
	r.want(t, "SELECT device_id FROM devices WHERE initiative = 'New server' ORDER BY 1", []any{"d00"}, []any{"d01"})
	for _, column := range []string{"backup", "warranty", "antivirus", "last_seen_at"} {
		for client, isNoted := range map[string]bool{"Acme": true, "Birch": false} {
			notes := r.ask(t, "SELECT "+column+" FROM devices WHERE client = "+quoted(client)).Get("notes").Raw
			if strings.Contains(notes, "may count twice") != isNoted {
				t.Errorf("%s at %s: notes are %s", column, client, notes)
			}
		}
	}
}
