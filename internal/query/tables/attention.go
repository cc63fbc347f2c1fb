package tables

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"scalepad-mcp/internal/scalepad/catalog"
)

// How near a day must be to need attention.
const (
	quoteExpiryDays = 7
	quietClientDays = 180
	longOverdueDays = 30
	longUnprotected = 3
)

func attentionTable() *Table {
	severity := findingColumn("severity", Text, "How soon to act", func(f *finding) string { return f.severity }).ranked().main()
	severity.Values = []string{critical, high, normal}
	return findingsTable(
		Table{Name: "attention", Row: "thing to act on today, worst first", Note: "Rows come ranked: by severity, then the oldest first. Use LIMIT without ORDER BY."},
		[]survey{serverSurvey(), otherJobSurvey(), antivirusSurvey(), ticketSurvey(), adminSurvey(), riskSurvey(), contractSurvey(), quoteSurvey(), taskSurvey(), meetingSurvey()},
		severity, findingColumn("since", Day, "The day that it began or falls due, if known", func(f *finding) string { return f.since }).nullIs(NotApplicable).main())
}

// when returns a finding if the condition holds.
func when(condition bool, severity, since, format string, args ...any) finding {
	if !condition {
		return finding{}
	}
	return finding{severity: severity, since: since, what: fmt.Sprintf(format, args...)}
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func (c *calendar) dayOf(moment string) string {
	parsed, _ := time.Parse(time.RFC3339, moment) // a blank gives no day
	return dayText(parsed.In(c.zone))
}

func serverSurvey() survey {
	isServer := func(device cells) bool { return allAmong([]string{device.text("type")}, serverTypes()) }
	return survey{
		product: catalog.Core, table: devicesTable,
		request: Request{Columns: []string{"name", "type", "backup", "last_good_backup_on"}, Filters: []Filter{{Column: "type", OneOf: serverTypes()}}},
		checks: []check{
			{kind: "backup_failing", find: func(device cells, days *calendar) finding {
				lastGood := device.text("last_good_backup_on")
				return when(isServer(device) && device.get("backup") == failing, backupSeverity(lastGood, days), lastGood,
					"The backup of server %s is failing", device.text("name"))
			}},
			{kind: "no_backup", find: func(device cells, _ *calendar) finding {
				return when(isServer(device) && device.get("backup") == none, high, "", "Server %s has no backup job", device.text("name"))
			}},
		},
	}
}

func backupSeverity(lastGood string, days *calendar) string {
	return either(lastGood < days.inDays(-longUnprotected), critical, high)
}

// otherJobSurvey finds the failing jobs that no server's row tells of, such as those of Microsoft 365.
func otherJobSurvey() survey {
	return survey{
		product: catalog.BackupRadar, table: withRows(backupsTable, otherJobRows),
		request: Request{Columns: []string{"job", "device", "status", "last_good_on"}},
		checks: []check{{kind: "backup_failing", find: func(job cells, days *calendar) finding {
			lastGood := job.text("last_good_on")
			return when(job.get("status") == failing, backupSeverity(lastGood, days), lastGood,
				"The backup job %s of %s is failing", cmp.Or(job.text("job"), "with no name"), cmp.Or(job.text("device"), "an unnamed device"))
		}}},
	}
}

func antivirusSurvey() survey {
	return survey{
		product: catalog.Core, table: devicesTable,
		request: Request{Columns: []string{"name", "type", "antivirus"}, Filters: []Filter{{Column: "type", OneOf: serverTypes()}}},
		checks: []check{{kind: "antivirus_off", find: func(device cells, _ *calendar) finding {
			return when(allAmong([]string{device.text("type")}, serverTypes()) && device.get("antivirus") == "disabled", high, "", "Antivirus is off on server %s", device.text("name"))
		}}},
	}
}

func ticketSurvey() survey {
	isUrgent := func(ticket cells) bool {
		priority, isSet := ticket.get("priority").(int64)
		return isSet && priority <= urgentTicketRank
	}
	return survey{
		product: catalog.Core, table: withRows(ticketsTable, pressingTicketRows),
		request: Request{Columns: []string{"summary", "is_open", "priority", "opened_at", "response_in_sla", "resolution_in_sla"}, Filters: []Filter{isTrue("is_open")}},
		checks: []check{
			{kind: "urgent_ticket", find: func(ticket cells, days *calendar) finding {
				return when(ticket.get("is_open") != false && isUrgent(ticket), either(ticket.get("priority") == int64(1), critical, high), days.dayOf(ticket.text("opened_at")),
					"A priority %v ticket %s: %s", ticket.get("priority"), either(ticket.get("is_open") == true, "is open", "has no known status, and may be open"), ticket.text("summary"))
			}},
			{kind: "sla_missed", find: func(ticket cells, days *calendar) finding {
				missed := ticket.get("response_in_sla") == false || ticket.get("resolution_in_sla") == false
				return when(ticket.get("is_open") == true && missed && !isUrgent(ticket), normal, days.dayOf(ticket.text("opened_at")),
					"An open ticket has missed its SLA: %s", ticket.text("summary"))
			}},
		},
	}
}

func adminSurvey() survey {
	return survey{
		product: catalog.Core, table: saasUsersTable,
		request: Request{Columns: []string{"product", "is_admin", "has_mfa"}, Filters: []Filter{isTrue("is_admin"), {Column: "has_mfa", OneOf: []string{"false"}}}},
		checks: []check{{kind: "admin_without_mfa", find: func(seat cells, _ *calendar) finding {
			return when(seat.get("is_admin") == true && seat.get("has_mfa") == false, high, "", "An administrator of %s has no multi-factor sign-in", seat.text("product"))
		}}},
	}
}

func isSevere(level string) bool { return slices.Contains(SevereLevels(), level) }

func riskSurvey() survey {
	return survey{
		product: catalog.ControlMap, table: risksTable,
		request: Request{Columns: []string{"name", "level", "is_open", "created_at"}, Filters: []Filter{{Column: "level", OneOf: []string{"severe"}}}},
		checks: []check{{kind: "severe_risk", find: func(risk cells, days *calendar) finding {
			return when(isSevere(risk.text("level")) && risk.get("is_open") != false, high, days.dayOf(risk.text("created_at")),
				"A severe risk %s: %s", either(risk.get("is_open") == true, "is open", "has no status, and may be open"), risk.text("name"))
		}}},
	}
}

func contractSurvey() survey {
	return survey{
		product: catalog.Core, table: contractsTable,
		request: Request{Columns: []string{"name", "status", "ends_on", "auto_renews", "has_successor"}},
		checks: []check{{kind: "contract_ending", find: func(contract cells, days *calendar) finding {
			ends := contract.text("ends_on")
			continues := contract.get("auto_renews") == true || contract.get("has_successor") == true
			lapses := contract.get("status") == "active" && !continues && ends != "" && ends <= days.inDays(lapsingDays)
			return when(lapses, either(ends <= days.inDays(soonLapsingDays), high, normal), ends, "%s %s on %s, and %s",
				contract.text("name"), either(ends < days.today, "ended", "ends"), ends,
				either(contract.get("auto_renews") == false, "is not set to renew", "whether it renews is not known"))
		}}},
	}
}

func quoteSurvey() survey {
	return survey{
		product: catalog.Quoter, table: quotesTable, request: Request{Columns: []string{"name", "is_open", "expires_on"}},
		checks: []check{{kind: "quote_expiring", find: func(quote cells, days *calendar) finding {
			expires := quote.text("expires_on")
			return when(quote.get("is_open") == true && days.today <= expires && expires <= days.inDays(quoteExpiryDays), normal, expires,
				"An open quote expires on %s: %s", expires, quote.text("name"))
		}}},
	}
}

func taskSurvey() survey {
	return survey{
		product: catalog.LifecycleManager, table: tasksTable,
		request: Request{Columns: []string{"title", "due_on", "is_overdue"}},
		checks: []check{{kind: "task_overdue", find: func(task cells, days *calendar) finding {
			due := task.text("due_on")
			return when(task.get("is_overdue") == true, either(due < days.inDays(-longOverdueDays), high, normal), due, "An action item is overdue: %s", task.text("title"))
		}}},
	}
}

func meetingSurvey() survey {
	return survey{
		product: catalog.Core, table: clientsTable, request: Request{Columns: []string{"last_meeting_on", "next_meeting_on"}},
		checks: []check{{kind: "no_recent_meeting", find: func(client cells, days *calendar) finding {
			last := client.text("last_meeting_on")
			return when(last != "" && last < days.inDays(-quietClientDays) && client.get("next_meeting_on") == nil, normal, last,
				"The last meeting was on %s, and none is planned", last)
		}}},
	}
}
