package tables_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/sandbox/msp"
)

// The functions here work each recipe out in plain Go, from the rows that the tables' oracles make of the sandbox's typed data.

type (
	predicate = func(record) bool
	measure   = func([]record) any
	oracle    = func([]record) [][]any
)

func (row record) number(column string) (float64, bool) {
	switch value := row[column].(type) {
	case bool:
		return pick(value, 1.0, 0.0).(float64), true
	default:
		number, isNumber := asJSON(value).(float64)
		return number, isNumber
	}
}

func is(column string, values ...any) predicate {
	return func(row record) bool { return slices.Contains(values, row[column]) }
}

func atLeast(column string, least float64) predicate {
	return func(row record) bool { number, isKnown := row.number(column); return isKnown && number >= least }
}

func allOf(conditions ...predicate) predicate {
	return func(row record) bool {
		return !slices.ContainsFunc(conditions, func(holds predicate) bool { return !holds(row) })
	}
}

func either(a, b predicate) predicate { return func(row record) bool { return a(row) || b(row) } }

// dayIn returns a day as it is, and the local day of a moment.
func (r *rig) dayIn(row record, column string) string {
	text, _ := row[column].(string)
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return r.localDay(at).(string)
	}
	return text
}

// during includes both days.
func (r *rig) during(column string, from, to time.Time) predicate {
	return func(row record) bool {
		on := r.dayIn(row, column)
		return on != "" && on >= from.Format(time.DateOnly) && on <= to.Format(time.DateOnly)
	}
}

func count(conditions ...predicate) measure {
	return func(rows []record) any { return len(those(rows, allOf(conditions...))) }
}

func total(rows []record, column string) (sum float64, known int) {
	for _, row := range rows {
		if number, isKnown := row.number(column); isKnown {
			sum, known = sum+number, known+1
		}
	}
	return sum, known
}

func sum(column string) measure {
	return func(rows []record) any {
		sum, known := total(rows, column)
		return pick(known == 0, nil, near{sum, 0.06})
	}
}

func mean(column string, scale float64) measure {
	return func(rows []record) any {
		sum, known := total(rows, column)
		return pick(known == 0, nil, near{scale * sum / float64(max(known, 1)), 0.06})
	}
}

// share is the percentage that one column is of the sum of others.
func share(part string, whole ...string) measure {
	return func(rows []record) any {
		var of float64
		for _, column := range whole {
			sum, _ := total(rows, column)
			of += sum
		}
		sum, _ := total(rows, part)
		return pick(of == 0, nil, near{100 * sum / of, 0.06})
	}
}

func texts(rows []record, column string) (sorted []string) {
	for _, row := range rows {
		if text, isText := row[column].(string); isText {
			sorted = append(sorted, text)
		}
	}
	slices.SortFunc(sorted, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return sorted
}

func earliest(column string) measure {
	return func(rows []record) any { return texts(rows, column)[0] }
}

// listOf gives a row for each record that is kept. A column is a record's field, or a measure of that one record.
func listOf(keeps predicate, columns ...any) oracle {
	return func(rows []record) (answer [][]any) {
		for _, row := range those(rows, keeps) {
			answer = append(answer, cellsOf([]record{row}, columns))
		}
		return answer
	}
}

// groupsOf groups the records that are kept by the columns that are fields.
func groupsOf(keeps predicate, columns ...any) oracle {
	return func(rows []record) (answer [][]any) {
		groups, fields := map[string][]record{}, those(columns, func(column any) bool { _, isField := column.(string); return isField })
		for _, row := range those(rows, keeps) {
			key := fmt.Sprint(cellsOf([]record{row}, fields))
			groups[key] = append(groups[key], row)
		}
		for _, group := range groups {
			answer = append(answer, cellsOf(group, columns))
		}
		return answer
	}
}

func cellsOf(rows []record, columns []any) (cells []any) {
	for _, column := range columns {
		if field, isField := column.(string); isField {
			cells = append(cells, rows[0][field])
		} else {
			cells = append(cells, column.(measure)(rows))
		}
	}
	return cells
}

// byPeriod adds the fields month and quarter.
func (r *rig) byPeriod(column string, next oracle) oracle {
	return func(rows []record) [][]any {
		for _, row := range rows {
			on, _ := time.Parse(time.DateOnly, r.dayIn(row, column))
			row["month"], row["in_quarter"] = on.Format("2006-01"), fmt.Sprintf("%d-Q%d", on.Year(), (on.Month()+2)/3)
		}
		return next(rows)
	}
}

func (r *rig) recipeOracles() map[string]oracle {
	today, quarter := r.data.Today, msp.QuarterOf(r.data.Today).From
	ahead := func(column string, days int) predicate { return r.during(column, today, today.AddDate(0, 0, days)) }
	olderThan := func(column string, days int) predicate {
		return r.during(column, time.Time{}, today.AddDate(0, 0, -days-1))
	}
	since := func(column string, from time.Time) predicate { return r.during(column, from, today.AddDate(1, 0, 0)) }
	lastQuarter := func(column string) predicate {
		return r.during(column, quarter.AddDate(0, -3, 0), quarter.AddDate(0, 0, -1))
	}
	open, active, shown, urgent := is("is_open", true), is("is_active", true), is("hidden", false), is("priority", 1, 2)
	server, serverOrVirtual := is("type", "server"), is("type", "server", "virtual")
	avOff, avStale := is("antivirus", "disabled"), is("antivirus_definitions", "out_of_date")
	oldest := func(rows []record) any {
		return slices.MaxFunc(rows, func(a, b record) int { return a["age_days"].(int) - b["age_days"].(int) })["age_days"]
	}
	perHour := func(rows []record) any {
		return near{3 * rows[0]["monthly_revenue"].(float64) / rows[0]["hours_90_days"].(float64), 1}
	}
	fiveYearsOld := r.during("purchased_on", time.Time{}, today.AddDate(-5, 0, 0))

	return map[string]oracle{
		"attention":          listOf(allOf(), "severity", "client", "kind", "what", "since"),
		"open-tickets":       groupsOf(open, "client", count(), oldest),
		"workload":           groupsOf(open, "technician", count(), count(urgent)),
		"stale-tickets":      listOf(allOf(open, olderThan("opened_at", 7)), "client", "number", "summary", "technician", "age_days"),
		"missed-slas":        groupsOf(allOf(is("resolution_in_sla", false), lastQuarter("opened_at")), "client", count(), count(urgent)),
		"ticket-categories":  groupsOf(lastQuarter("opened_at"), "category", count(), sum("hours_worked")),
		"technician-results": groupsOf(allOf(lastQuarter("closed_at"), is("status", "completed", "closed", nil)), "technician", count(), mean("hours_to_resolve", 1)),
		"sla-trend": r.byPeriod("opened_at",
			groupsOf(since("opened_at", quarter.AddDate(0, -6, 0)), "month", count(), mean("response_in_sla", 100), mean("resolution_in_sla", 100))),

		"servers-without-backup": listOf(allOf(serverOrVirtual, is("backup", "none")), "client", "name"),
		"backup-status": groupsOf(allOf(serverOrVirtual, is("backup", "failing", "pending", "none", "unknown")), "client", "backup", count(),
			func(rows []record) any { return strings.Join(texts(rows, "name"), " ") }),
		"failing-backups": listOf(is("status", "failing"), "client", "device", "job", "last_good_on"),
		"backup-success":  groupsOf(since("backed_up_on", today.AddDate(0, 0, -29)), "client", share("good_jobs", "good_jobs", "failed_jobs")),
		"antivirus":       groupsOf(either(avOff, avStale), "client", count(avOff), count(avStale)),
		"mfa": groupsOf(is("has_mfa", false), "client",
			func(rows []record) any { return len(slices.Compact(texts(rows, "contact_id"))) }, count(is("is_admin", true))),
		"compliance":          listOf(allOf(), "client", "score", "change_90_days", "controls_percent", "evidence_percent"),
		"risks":               groupsOf(allOf(open, is("level", "severe", "high")), "client", count(is("level", "severe")), count(is("level", "high"))),
		"overdue-remediation": groupsOf(is("is_overdue", true), "client", count(), earliest("due_on")),

		"warranties-ending":  groupsOf(allOf(shown, ahead("warranty_ends_on", 90)), "client", count(), earliest("warranty_ends_on")),
		"warranties-expired": groupsOf(allOf(shown, olderThan("warranty_ends_on", 0)), "client", count(), count(server)),
		"warranties-undated": groupsOf(allOf(shown, is("warranty", "unknown")), "client", count(), count(server)),
		"warranty-prices":    groupsOf(ahead("warranty_ends_on", 90), "client", count(), sum("monthly_price"), "currency"),
		"old-machines":       groupsOf(allOf(shown, is("type", "server", "workstation"), fiveYearsOld, is("initiative", nil)), "client", count(), earliest("purchased_on")),
		"replacement-cost":   listOf(atLeast("devices_due", 1), "client", "devices_due", "replacement_value", "currency"),
		"windows-10":         groupsOf(func(row record) bool { return strings.Contains(fmt.Sprint(row["os"]), "Windows 10") }, "client", count()),
		"full-disks":         listOf(allOf(serverOrVirtual, atLeast("disk_used_percent", 85)), "client", "name", "disk_used_percent"),
		"silent-devices":     groupsOf(olderThan("last_seen_at", 30), "client", count()),
		"data-gaps":          groupsOf(allOf(), "kind", count()),

		"reviews-due": listOf(allOf(is("lifecycle", "customer"), is("next_meeting_on", nil), either(is("last_meeting_on", nil), olderThan("last_meeting_on", 90))),
			"client", "account_owner", "last_meeting_on"),
		"meetings-ahead":    listOf(ahead("starts_at", 30), "client", "title", "starts_at", "owner"),
		"overdue-actions":   groupsOf(is("is_overdue", true), "client", count(), count(is("assignees", nil)), earliest("due_on")),
		"roadmap-budget":    groupsOf(is("is_live", true), "quarter", count(), sum("one_time_budget"), sum("monthly_budget"), "currency"),
		"unquoted-projects": listOf(allOf(is("status", "approved"), is("has_quote", false)), "client", "name", "one_time_budget", "currency"),
		"goals-at-risk":     listOf(is("status", "at_risk", "off_track"), "client", "title", "status"),

		"recurring-revenue": groupsOf(active, "currency", sum("monthly_revenue"), count()),
		"margin":            groupsOf(active, "client", sum("monthly_revenue"), sum("monthly_margin"), "currency", share("monthly_margin", "monthly_revenue")),
		"revenue-per-hour":  listOf(allOf(atLeast("hours_90_days", 0.01), atLeast("monthly_revenue", 0.01)), "client", "monthly_revenue", "hours_90_days", perHour, "currency"),
		"contracts-ending":  listOf(allOf(active, ahead("ends_on", 90)), "client", "name", "ends_on", "auto_renews", "has_successor", "monthly_revenue", "currency"),
		"renewals":          listOf(allOf(active, ahead("ends_on", 90)), "client", "name", "ends_on", "auto_renews", "has_successor", "is_third_party", "monthly_price", "currency"),
		"unused-seats":      groupsOf(atLeast("unused_seats", 1), "client", sum("unused_seats")),
		"pipeline":          groupsOf(open, "stage", count(), sum("one_time_total"), sum("monthly_total"), "currency"),
		"win-rate":          r.byPeriod("created_at", groupsOf(is("is_open", false), "in_quarter", count(), mean("is_won", 100))),
		"quotes-expiring":   listOf(allOf(open, ahead("expires_on", 14)), "client", "name", "expires_on", "one_time_total", "monthly_total", "currency"),
	}
}
