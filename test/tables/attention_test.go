package tables_test

import (
	"testing"
	"time"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

func TestAttentionListsAFailingJobThatMatchesNoDevice(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 4, Devices: 80}, nil)
	job := those(r.data.Backups, func(job *msp.Backup) bool { return job.Device == nil })[0]
	r.box.Edit(func(*msp.MSP) { job.LastStatus, job.TroubleDays = "Failure", 9 })
	const sql = "SELECT kind, severity, what FROM attention WHERE table_name = 'backups' AND what LIKE '%Microsoft 365%'"
	want := []any{"backup_failing", "critical", "The backup job Nightly image of Microsoft 365 tenant is failing"}
	r.want(t, sql+" AND kind = 'backup_failing' AND client_id = "+quoted(job.Client.ID), want)
	r.want(t, sql, want)
	r.askAfresh(t, "SELECT count(*) FROM devices")
	r.want(t, sql, want)
}

func TestAttentionListsAFailingJobBesideOneThatWorks(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 4, Devices: 80, Tidy: true}, nil)
	good := those(r.data.Backups, func(job *msp.Backup) bool { return job.Device != nil && job.Device.Type == msp.Server })[0]
	r.box.Edit(func(data *msp.MSP) {
		good.LastStatus, good.LastAt, good.TroubleDays = "Success", data.Today, 0
		bad := *good
		bad.ID, bad.Job, bad.LastStatus, bad.TroubleDays = "br-bad", "Off-site copy", "Failure", 9
		data.Backups = []*msp.Backup{good, &bad}
	})
	const sql = "SELECT what FROM attention WHERE kind = 'backup_failing'"
	r.want(t, sql, []any{"The backup job Off-site copy of " + good.DeviceName + " is failing"})
	r.box.Edit(func(*msp.MSP) { good.LastStatus, good.TroubleDays = "Failure", 9 })
	r.askAfresh(t, sql)
	r.want(t, sql, []any{"The backup of server " + good.Device.Name + " is failing"})
}

func TestAttentionListsAnUrgentTicketThatMayBeOpen(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 4, Devices: 20, Tickets: 100}, nil)
	r.box.Edit(func(data *msp.MSP) {
		data.Tickets = data.Tickets[:4]
		for i, ticket := range data.Tickets {
			ticket.Summary, ticket.Status, ticket.Priority = "Site down", "", "1"
			ticket.OpenedAt, ticket.RespondedAt, ticket.ClosedAt = data.Today.AddDate(0, 0, -2-i), time.Time{}, time.Time{}
		}
		data.Tickets[1].Status, data.Tickets[2].Priority, data.Tickets[3].ClosedAt = "NEW", "3", data.Today
	})
	const sql = "SELECT what FROM attention WHERE kind IN ('urgent_ticket', 'sla_missed')"
	want := [][]any{{"A priority 1 ticket is open: Site down"}, {"A priority 1 ticket has no known status, and may be open: Site down"}}
	r.want(t, sql, want...)
	r.askAfresh(t, "SELECT count(summary) FROM tickets")
	r.want(t, sql, want...)
}
