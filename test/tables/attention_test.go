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
	const sql = "SELECT kind, severity, what FROM attention WHERE table_name = 'backups'"
	want := []any{"backup_failing", "critical", "The backup job Nightly image of Microsoft 365 tenant is failing"}
	r.want(t, sql+" AND kind = 'backup_failing' AND client_id = "+quoted(job.Client.ID), want)
	r.want(t, sql, want)
	r.askAfresh(t, "SELECT count(*) FROM devices")
	r.want(t, sql, want)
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
